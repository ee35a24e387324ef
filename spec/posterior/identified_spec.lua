local support = require "spec.support"
local varsel = require "varsel"

local fails, near = support.fails, support.near

-- A frame from a function of the row's number and a seeded generator.
local function generate(count, make_row)
  local rng, records = varsel.rng(3), {}
  for i = 1, count do
    records[i] = make_row(i, rng)
  end
  return varsel.frame(records)
end

local function cycle(levels, i)
  return levels[(i - 1) % #levels + 1]
end

-- For each new row, whether the fit predicts it. A row has all of its answers or none.
local function predicted(fit, new, estimator)
  local answers, flags = fit:predict(new, { unseen = "missing", estimator = estimator }), {}
  for i, mean in ipairs(answers:column "mean") do
    flags[i] = mean == mean
    for _, value in pairs(answers:row(i)) do
      assert.equal(flags[i], value == value)
    end
  end
  return flags
end

local function predicts_own_rows(fit, data)
  near(fit:residuals():column "fitted", fit:predict(data):column "mean", 1e-6)
end

describe("a cell that no row fills", function()
  local CELLS = { { a = "p", b = "u" }, { a = "p", b = "v" }, { a = "q", b = "u" }, { a = "q", b = "v" } }

  local function without_cell(empty)
    return generate(32, function(i, rng)
      local cell = cycle(CELLS, i)
      return { a = cell.a, b = cell.b, cell = (i - 1) % 4 + 1, x = rng:normal(), y = i % 4 + rng:normal() }
    end):filter(function(row)
      return row.cell ~= empty
    end)
  end

  it("is not predicted, whichever cell it is and however it is coded", function()
    local new = varsel.frame(CELLS):with("x", { 1, 2, 3, 4 })
    for empty = 1, 4 do
      local data, expected = without_cell(empty), { true, true, true, true }
      expected[empty] = false
      for _, formula in ipairs { "y ~ a:b", "y ~ a * b", "y ~ a + a:b", "y ~ x * a * b", "y ~ x:a:b" } do
        assert.same(expected, predicted(varsel.select { data = data, formula = formula }, new))
      end
      assert.same(expected, predicted(varsel.select { data = data, formula = "y ~ x", always = "a * b" }, new))
      assert.same({ true, true, true, true }, predicted(varsel.select { data = data, formula = "y ~ a + b" }, new))
    end
  end)

  it("is not predicted where one factor settles the other", function()
    for _, filled in ipairs { { 1, 4 }, { 2, 3 } } do
      local data = without_cell(0):filter(function(row)
        return row.cell == filled[1] or row.cell == filled[2]
      end)
      local expected = { false, false, false, false }
      expected[filled[1]], expected[filled[2]] = true, true
      assert.same(expected, predicted(varsel.select { data = data, formula = "y ~ a * b" }, CELLS))
    end
  end)

  it("is named in an error, by every estimator and by score", function()
    local fit, new = varsel.select { data = without_cell(4), formula = "y ~ a:b" }, varsel.frame(CELLS)
    for _, estimator in ipairs { "average", "best", "median", "predictive" } do
      fails(function()
        fit:predict(new, { estimator = estimator, interval = "none" })
      end, 'row 4 has a = "q" and b = "v"', 'unseen = "missing"')
    end
    new = new:with("y", { 1, 2, 3, 4 })
    fails(function() fit:score(new) end, "fit:score", 'a = "q" and b = "v"')
    assert.equal(1, fit:score(new, { unseen = "missing" }).unscored)
    assert.same(fit:predict(new:head(3)):row(3), fit:predict(new, { unseen = "missing" }):row(3))
  end)

  it("is still known to a fit saved without its rows", function()
    local fit = varsel.select { data = without_cell(1), formula = "y ~ a * b" }
    assert.same({ false, true, true, true }, predicted(varsel.load_bytes(fit:to_bytes { data = false }), CELLS))
  end)

  it("may be one of two indicators, and goes unscored in the fold that empties it", function()
    local data = generate(31, function(i, rng)
      return { a = i % 3 == 0 or i == 31, b = i % 3 == 1, y = rng:normal() }
    end)
    local new = { a = { 0, 1, 1 }, b = { 1, 0, 1 } }
    assert.same({ true, true, false }, predicted(varsel.select { data = data:head(30), formula = "y ~ a * b" }, new))
    local score = varsel.select({ data = data, formula = "y ~ a * b" }):cross_validate { folds = 3 }
    assert.equal(1, score.unscored)
    assert.not_equal(score.pointwise[31], score.pointwise[31])
  end)
end)

describe("a level with too few rows for its curve", function()
  it("is predicted only where it was seen, wherever x has its zero and in any units", function()
    for _, lone in ipairs { "a", "z" } do
      for _, case in ipairs { { 0, 1 }, { 1.7e9, 3600 }, { 0, 1e-150 }, { -1e153, 1e150 } } do
        local function x(value)
          return case[1] + case[2] * value
        end
        local data = generate(25, function(i, rng)
          local level = i == 1 and lone or cycle({ "m", "n" }, i)
          return { g = level, x = x(i == 1 and 0.5 or rng:normal()), y = rng:normal() }
        end)
        local fit = varsel.select { data = data, formula = "y ~ x * g" }
        local new = { g = { lone, lone, "m" }, x = { x(0.5), x(0.51), x(1e6) } }
        assert.same({ true, false, true }, predicted(fit, new))
        predicts_own_rows(fit, data)
      end
    end
  end)

  it("has a line from two rows, but no parabola", function()
    local data = generate(30, function(i, rng)
      return { g = i <= 2 and "few" or cycle({ "m", "n" }, i), year = 2000 + i, y = rng:normal() }
    end)
    local new = { g = { "few", "few", "few", "m" }, year = { 2001, 2002, 2003, 0 } }
    assert.same({ true, true, true, true }, predicted(varsel.select { data = data, formula = "y ~ year * g" }, new))
    local fit = varsel.select { data = data, formula = "y ~ (I(year^2) + year) * g" }
    assert.same({ true, true, false, true }, predicted(fit, new))
  end)
end)

describe("collinear always columns", function()
  local data = generate(20, function(i, rng)
    local start, duration = 1e6 + 10 * rng:normal(), rng:normal()
    return { start = start, stop = start + duration, duration = duration, x = rng:normal(), y = rng:normal(), w = i }
  end)

  it("must be so in a new row", function()
    local fit = varsel.select { data = data, formula = "y ~ x", always = "start + stop + duration", weights = "w" }
    local new = { start = { 5, 5, 1e12 }, stop = { 7, 8, 1e12 + 2 }, duration = 2, x = 0 }
    assert.same({ true, false, true }, predicted(fit, new))
    fails(function() fit:predict(new) end, "row 2 has start = 5, stop = 8 and duration = 2,")
    predicts_own_rows(fit, data)
  end)

  it("include a constant, after x and y too and in a fold", function()
    local x, y = {}, data:column "y"
    for i, value in ipairs(data:column "x") do
      x[i] = { i == 20 and 0 or 1, value }
    end
    local fit = varsel.select { x = { table.unpack(x, 1, 19) }, y = { table.unpack(y, 1, 19) }, always = "x1" }
    assert.same({ true, false }, predicted(fit, { { 1, 3 }, { 0, 3 } }))
    assert.equal(1, varsel.select({ x = x, y = y, always = "x1" }):cross_validate({ folds = 4 }).unscored)
  end)

  it("may hold a candidate factor, or a parent", function()
    local nested = data:with("unit", function(_, i)
      return cycle({ "a", "b", "c", "d" }, i)
    end):with("region", function(_, i)
      return cycle({ "east", "west" }, i)
    end)
    local fit = varsel.select { data = nested, formula = "y ~ region + x", always = "unit" }
    assert.same({ true, false }, predicted(fit, { unit = "c", region = { "east", "west" }, x = 0 }))
    local treated = nested:with("treated", function(row)
      return row.region == "east"
    end)
    fit = varsel.select { data = treated, formula = "y ~ treated * x", always = "unit" }
    assert.same({ true, false }, predicted(fit, { unit = "c", treated = { 1, 0 }, x = 2 }))
  end)
end)

describe("terms that overlap", function()
  local function houses(none, count)
    return generate(count or 60, function(i, rng)
      local has_garage = i % 5 > 0
      local garage = has_garage and cycle({ "attached", "detached" }, i) or none
      local finish = has_garage and cycle({ "bare", "fine", "rough" }, i) or none
      local price = (garage == "attached" and 6 or 0) + (finish == "fine" and 6 or 0) + rng:normal()
      return { garage = garage, finish = finish, both = garage .. finish, area = rng:normal(), price = price }
    end)
  end

  local function new_houses(none)
    return varsel.frame {
      garage = { none, "attached", none, "detached" },
      finish = { none, "fine", "fine", none },
      area = { 1, 2, 3, 4 },
    }
  end

  it("identify only rows that share what they share, whichever level is the reference", function()
    for _, none in ipairs { "none", "absent", "b" } do
      local data, new = houses(none), new_houses(none)
      for _, options in ipairs {
        { formula = "price ~ garage + finish + area" },
        { formula = "price ~ area:garage + area:finish" },
        { formula = "price ~ finish + area", always = "garage" },
        { formula = "price ~ area", always = { "garage", "finish" } },
      } do
        options.data = data
        local fit = varsel.select(options)
        assert.same({ true, true, false, false }, predicted(fit, new))
        assert.same({ true, true, false, false }, predicted(varsel.load_bytes(fit:to_bytes { data = false }), new))
        predicts_own_rows(fit, data)
      end
    end
    local fit = varsel.select { data = houses "none", formula = "price ~ garage + finish" }
    fails(function() fit:predict(new_houses "none") end, 'row 3 has garage = "none" and finish = "fine"')
  end)

  it("may take in a parent of one column, under either heredity", function()
    -- "a" is the first level of g and "z" the last of f, so x is a sum of its children's columns.
    local slopes = generate(60, function(i, rng)
      local x, has = rng:normal(), i % 5 > 0
      local y = rng:normal() + (has and x * (1 + i % 2 + i % 3) or 0)
      return { y = y, x = x, g = has and "g" .. i % 2 or "a", f = has and "f" .. i % 3 or "z" }
    end)
    local new = { { x = 1, g = "a", f = "f1" }, { x = 0, g = "a", f = "f1" }, { x = 1, g = "a", f = "z" } }
    for _, heredity in ipairs { "strong", "weak" } do
      local fit = varsel.select { data = slopes, formula = "y ~ x + x:g + x:f", heredity = heredity }
      assert.same({ false, true, true }, predicted(fit, new))
      assert.matches("A model with x, x:g and x:f is scored by its rank", table.concat(fit:diagnostics().notes))
    end
  end)

  it("are found behind a copy, or a factor that holds them both", function()
    local data = houses("none"):with("copy", houses("none"):column "garage"):with("lacks", function(row)
      return row.garage == "none"
    end)
    local new = new_houses("none"):with("both", { "nonenone", "nonenone", "nonenone", "nonenone" })
      :with("lacks", { 1, 1, 1, 1 })
      :with("copy", { "none", "detached", "attached", "none" })
    for _, formula in ipairs { "both + garage + finish", "lacks + garage + finish", "copy + garage + finish" } do
      local fit = varsel.select { data = data, formula = "price ~ " .. formula }
      assert.same({ true, true, false, false }, predicted(fit, new))
    end
    for _, formula in ipairs { "both + garage", "lacks + garage", "copy + garage" } do
      local fit = varsel.select { data = data, formula = "price ~ " .. formula }
      assert.same({ true, true, true, true }, predicted(fit, new))
    end
  end)

  it("are found among more columns than rows, where chance dependencies refuse nothing", function()
    for _, kind in ipairs { "numbers", "factors" } do
      local data, new, rng = houses("none", 20):drop "both", new_houses "none", varsel.rng(8)
      local function draw(_, i)
        return kind == "numbers" and rng:normal() or cycle({ "a", "b", "c" }, i + rng:integer(0, 1))
      end
      for j = 1, kind == "numbers" and 16 or 8 do
        data = data:with("noise" .. j, draw)
        new = new:with("noise" .. j, draw)
      end
      local small_models = varsel.model_prior.uniform():truncate(3)
      local fit = varsel.select { data = data, formula = "price ~ .", model_prior = small_models }
      assert.same({ true, true, false, false }, predicted(fit, new))
      assert.same({ true, true, false, false }, predicted(fit, new, "best"))
    end
  end)
end)

describe("a fit's own rows", function()
  it("are identified in small, ill-conditioned designs too", function()
    for seed = 1, 40 do
      local rng, rows = varsel.rng(seed), {}
      for i = 1, 12 do
        local g = cycle({ "a", "a", "b", "b", "c", "d" }, rng:integer(1, 6))
        local h = g == "d" and "n" or cycle({ "p", "q", "r" }, rng:integer(1, 3))
        rows[i] = { g = g, h = h, time = 1.7e9 + rng:integer(0, 1000), x = 2000 + rng:normal(), y = rng:normal() }
        rows[i].w = 10 ^ rng:uniform(-4, 4)
      end
      for _, formula in ipairs { "y ~ time * g + g * h", "y ~ I(x^2) * g + x * h" } do
        local fit = varsel.select { data = rows, formula = formula, weights = seed % 2 == 0 and "w" or nil }
        assert.equal(0, fit:score(rows, { unseen = "missing" }).unscored)
      end
    end
  end)
end)

describe("copies of a column, and a constant candidate", function()
  it("refuse no row, since no model holds them", function()
    local data = generate(20, function(_, rng)
      local x = rng:normal()
      return { x = x, copy = x, constant = 1, y = x + rng:normal() }
    end)
    local fit = varsel.select { data = data, formula = "y ~ ." }
    assert.same({ true }, predicted(fit, { x = 1, copy = 2, constant = 3 }))
  end)
end)
