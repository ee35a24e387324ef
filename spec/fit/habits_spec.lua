-- What someone who comes from R will write.

local support = require "spec.support"
local varsel = require "varsel"

local fails = support.fails

describe("an R user's habits", function()
  local hald = support.example "hald"
  local fit = varsel.select { data = hald, formula = "y ~ ." }
  local logical = varsel.parse_csv "y,x,on\n1,0,FALSE\n2,1,FALSE\n1,3,FALSE\n7,0,TRUE\n9,2,TRUE\n8,1,TRUE\n"

  it("never lose a name that is outside braces", function()
    fails(function() hald:select("x1", "x2") end, "in braces", '"x2"')
    fails(function() hald:drop("x1", "x2") end, "in braces")
    fails(function() fit:model("x1", "x2") end, "in braces")
    assert.same({ "x1" }, hald:select(("z1"):gsub("z", "x")):names())
  end)

  it("never keep a row for a value that only Lua takes as true", function()
    fails(function() logical:filter(function(row) return row.x end) end, "gave 0", "row 1")
    fails(function() logical:filter(function(row) return row.on end) end, 'gave "FALSE"')
    fails(function() logical:filter(function() return 0 / 0 end) end, "true in Lua")
    assert.equal(3, logical:filter(function(row) return row.on:match "T" end):rows())
  end)

  it("predict for a boolean where the file had TRUE and FALSE", function()
    local switched = varsel.select { data = logical, formula = "y ~ on" }
    local expected = switched:predict { on = { "TRUE", "FALSE" } }:to_csv()
    assert.equal(expected, switched:predict { on = { true, false } }:to_csv())
  end)

  it("predict along one column, with the others held at a value", function()
    local whole = { x1 = { 5, 10 }, x2 = { 50, 50 }, x3 = { 12, 12 }, x4 = { 25, 25 } }
    assert.equal(fit:predict(whole):to_csv(), fit:predict { x1 = { 5, 10 }, x2 = 50, x3 = 12, x4 = 25 }:to_csv())
    fails(function() fit:predict { x1 = { 5, 10 }, x2 = { 1 }, x3 = 12, x4 = 25 } end, '"x2" has 1 value')
  end)

  it("compare fits that are already made", function()
    local smaller = varsel.select { data = hald, formula = "y ~ x2 + x4" }
    local row = fit:compare { all = fit, two = smaller }:row(2)
    assert.same({ term = "x2", all = fit:inclusion().x2, two = smaller:inclusion().x2 }, row)
  end)

  it("get an exact answer with a factor of hundreds of levels", function()
    local data = varsel.simulate { n = 600, d = 3, beta = { 1 } }.data:with("firm", function(_, i) return i % 260 end)
    assert.equal("exact", varsel.select { data = data, formula = "y ~ x1 + factor(firm)" }:diagnostics().method)
  end)

  it("are told what a formula lacks", function()
    fails(function() varsel.select { data = hald, formula = "y ~ (1 | x1)" } end, "factor(a)")
  end)

  it("get no HTML under the name of a PDF", function()
    fails(function() fit:report "no such folder/hald.PDF" end, "an HTML file")
  end)
end)
