local varsel = require "varsel"
local fails = require("spec.support").fails

local NAN = 0 / 0

describe("a frame", function()
  local frame = varsel.frame { x = { 3, NAN, 1, 3 }, g = { "b", "a", "B", "" }, id = { 1, 2, 3, 4 } }

  it("has its columns in byte order, or as named", function()
    assert.same({ "g", "id", "x" }, frame:names())
    assert.equal(4, frame:rows())
    assert.same({ "b", "a" }, varsel.frame({ a = { 1 }, b = { 2 } }, { names = { "b", "a" } }):names())
    assert.same({ 2, 4 }, varsel.frame(varsel.matrix { { 1, 2 }, { 3, 4 } }, { names = { "a", "b" } }):column "b")
  end)

  it("is made of records too, where an absent field is missing", function()
    assert.equal("g,ok,x\na,1,1\nNA,0,2\nb,NA,NA\n",
      varsel.frame { { x = 1, g = "a", ok = true }, { x = 2, ok = false }, { g = "b" } }:to_csv())
  end)

  it("gives NaN for a missing value, never nil", function()
    local g = frame:column "g"
    assert.is_true(#g == 4 and g[4] ~= g[4] and frame:row(2).x ~= frame:row(2).x)
    assert.same({ g = "b", id = 1, x = 3 }, frame:row(1))
  end)

  it("has levels in byte order, or as given", function()
    assert.same({ "B", "a", "b" }, frame:levels "g")
    assert.is_nil(frame:levels "x")
    assert.same({ "1", "3" }, varsel.frame(frame, { categorical = "x" }):levels "x")
    assert.same({ "3", "1" }, varsel.frame(frame, { levels = { x = { 3, 1 } } }):levels "x")
  end)

  it("gives new frames, and never changes", function()
    local before = frame:to_csv()
    assert.same({ 2, 5, 8, 11 }, frame:with("z", function(row, i)
      return 2 * row.id + i - 1
    end):column "z")
    assert.same({ "g", "id", "x" }, frame:with("g", { 1, 2, 3, 4 }):names())
    assert.same({ 1, 4 }, frame:filter(function(row)
      return row.x > 2
    end):column "id")
    assert.same({ 4, 4, 1 }, frame:take { 4, 4, 1 }:column "id")
    assert.same({ "x", "g" }, frame:select { "x", "g" }:names())
    assert.same({ "id" }, frame:drop { "x", "g" }:names())
    assert.same({ 1, 2 }, frame:head(2):column "id")
    assert.equal(4, frame:head(9):rows())
    frame:names()[1], frame:column("id")[1] = "changed", 9
    assert.equal(before, frame:to_csv())
  end)

  it("renames columns where they stand", function()
    local swapped = frame:rename { x = "id", id = "x" }
    assert.same({ "g", "x", "id" }, swapped:names())
    assert.same({ 1, 2, 3, 4 }, swapped:column "x")
    fails(function() frame:rename { x = "g" } end, "a name of its own")
    fails(function() frame:rename { z = "w" } end, '"z"')
    fails(function() frame:rename { "x" } end, "keyed by the old names")
    fails(function() frame:rename { x = 1 } end, "the new name")
  end)

  it("does not see a later change to the matrix that it was made from", function()
    local source = varsel.matrix { 1, 2 }
    local made = varsel.frame { x = source }
    source:set(1, 1, 9)
    assert.same({ 1, 2 }, made:column "x")
  end)

  it("sorts stably, with missing values last", function()
    assert.same({ 3, 1, 4, 2 }, frame:sort("x"):column "id")
    assert.same({ 1, 4, 3, 2 }, frame:sort("x", { descending = true }):column "id")
    assert.same({ 3, 2, 1, 4 }, frame:sort("g"):column "id")
    local rng, x = varsel.rng(2), {}
    for i = 1, 1001 do
      x[i] = rng:normal()
    end
    local sorted = varsel.frame { x = x }:sort("x"):column "x"
    table.sort(x)
    assert.same(x, sorted)
  end)

  it("hands every row of a long frame to a function, with its levels and gaps", function()
    local numbers, words = {}, {}
    for i = 1, 12000 do
      numbers[i], words[i] = i, i % 7 == 0 and "" or "w" .. i % 5
    end
    local seen = 0
    varsel.frame { number = numbers, word = words }:filter(function(row, i)
      local word = row.word ~= row.word and "" or row.word
      seen = seen + (row.number == i and word == words[i] and 1 or 0)
    end)
    assert.equal(12000, seen)
  end)

  it("names the mistake", function()
    for expected, action in pairs {
      ['did you mean "id"'] = function() frame:column "idd" end,
      ['no column "z"'] = function() frame:filter(function(row) return row.z end) end,
      ["at most 4"] = function() frame:row(5) end,
      ["indices[2] = 0"] = function() frame:take { 1, 0 } end,
      ["1 value, but the frame has 4 rows"] = function() frame:with("z", { 1 }) end,
      ["nil for row 1"] = function() frame:with("z", function() end) end,
      ["a name of its own"] = function() frame:select { "x", "x" } end,
      ['"b" has 1 value, but column "a" has 2'] = function() varsel.frame { a = { 1, 2 }, b = { 1 } } end,
      ['row 2 holds "7.1o"'] = function() varsel.frame { a = { 1, "7.1o", 3 } } end,
      ["row 2 of column"] = function() varsel.frame { a = { 1, {}, 3 } } end,
      ["named fields"] = function() varsel.frame { { 1, 2 } } end,
    } do
      fails(action, expected)
    end
  end)
end)

describe("a printed frame", function()
  it("aligns decimals, and text of any width", function()
    local frame = varsel.frame({ ["都市"] = { "東京都", "Zu\u{308}rich", "Αθήνα" }, x = { 1.5, NAN, -10.25 } },
      { names = { "都市", "x" } })
    assert.equal("都市         x\n東京都    1.50\nZu\u{308}rich      NA\nΑθήνα   -10.25", tostring(frame))
  end)

  it("shows no small number as 0", function()
    assert.equal("    p\n  0.5\n1e-12", tostring(varsel.frame { p = { 0.5, 1e-12 } }))
  end)

  it("elides long and wide output, and says so", function()
    local names = {}
    for j = 1, 500 do
      names[j] = "x" .. j
    end
    local printed = tostring(varsel.frame(varsel.matrix(1000, 500), { names = names }))
    assert.equal(17, select(2, printed:gsub("\n", "")))
    assert.matches("1,000 rows, 500 columns; not shown: x", printed)
    assert.is_true(#printed:match "[^\n]*" <= 160)
    assert.equal("g\n" .. ("語"):rep(34) .. "...", tostring(varsel.frame { g = { ("語"):rep(99) } }))
  end)

  it("passes no control character to the terminal", function()
    assert.equal("g\na [1m b", tostring(varsel.frame { g = { "a\27[1m\nb" } }))
  end)
end)
