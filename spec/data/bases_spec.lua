-- poly(), ns(), nesting and conditions in whole fits. model_matrix_spec.lua checks their columns.

local saved = require "spec.support.saved"
local support = require "spec.support"
local varsel = require "varsel"
local fails, near = support.fails, support.near

local births = support.example("birthwt", { categorical = { "race" } })

local function fit(formula, options)
  options = options or {}
  options.data = options.data or births
  options.formula = formula
  options.model_prior = varsel.model_prior.uniform()
  options.coef_prior = varsel.coef_prior.g { g = "n" }
  return varsel.select(options)
end

local function refused(formula, ...)
  fails(function()
    fit(formula)
  end, ...)
end

local function means(made, rows)
  return made:predict(rows, { interval = "none" }):column "mean"
end

describe("inclusion", function()
  -- From R's lm.fit on every model.
  it("is right with curves and an offset", function()
    local expected = {
      ["poly(age, 2)"] = 0.1444091055, ["ns(lwt, df = 3)"] = 0.01626848835, smoke = 0.6941265874, ui = 0.995915714,
    }
    near(expected, fit("bwt ~ poly(age, 2) + ns(lwt, df = 3) + smoke + ui + offset(100 * ptl)"):inclusion(), 1e-8)
  end)

  it("is right with nesting", function()
    near({ style = 1, age = 0.2004630495, ["style:area"] = 1 },
      fit("price ~ style/area + age", { data = support.example "houses" }):inclusion(), 1e-8)
  end)
end)

describe("a curve", function()
  local formula = "bwt ~ poly(age, 2) + ns(lwt, df = 3) * smoke"

  it("is the same in any units and from any origin", function()
    local expected = means(fit(formula), births)
    for _, change in ipairs { { 1e150, 0 }, { 1e-150, 0 }, { 1, 1e9 }, { -1, 0 } } do
      local moved = births
      for _, name in ipairs { "age", "lwt" } do
        moved = moved:with(name, function(row)
          return row[name] * change[1] + change[2]
        end)
      end
      near(expected, means(fit(formula, { data = moved }), moved), 1e-4)
    end
  end)

  it("learns nothing from a dropped row", function()
    local gapped = births:with("smoke", function(row)
      return row.lwt > 200 and 0 / 0 or row.smoke
    end)
    local complete = births:filter(function(row)
      return row.lwt <= 200
    end)
    near(fit(formula, { data = complete }):inclusion(), fit(formula, { data = gapped }):inclusion(), 1e-12)
  end)

  it("predicts one row as it does among many, and NaN for a missing value", function()
    local made = fit(formula)
    near(means(made, births)[7], means(made, births:row(7))[1], 1e-9)
    for _, row in ipairs { { age = 0 / 0, lwt = 100, smoke = 0 }, { age = 20, lwt = 0 / 0, smoke = 0 } } do
      local mean = means(made, row)[1]
      assert.is_true(mean ~= mean)
    end
  end)

  it("has its own knots in each fold", function()
    local folds, training, held = {}, {}, {}
    for i = 1, #births do
      folds[i] = i % 2 + 1
      table.insert(folds[i] == 1 and held or training, i)
    end
    local by_hand = means(fit(formula, { data = births:take(training) }), births:take(held))
    local loaded = varsel.load_bytes(fit(formula):to_bytes())
    near(by_hand, loaded:cross_validate { folds = folds }.predictions:take(held):column "mean", 1e-8)
  end)

  it("keeps only its curvature beside a straight line in always", function()
    assert.equal(4, #fit("bwt ~ ns(lwt, 3)", { always = "lwt" }):coef())
  end)

  it("does without a knot that ties put on its boundary", function()
    local made = fit "bwt ~ ns(ftv, 3)"
    assert.matches("ns(ftv, 3) has 2 columns", tostring(made), nil, true)
    near(means(fit "bwt ~ ns(ftv, knots = 1)", births), means(made, births), 1e-9)
  end)

  it("is refused from a file whose knots are out of order", function()
    local bytes = fit("bwt ~ ns(lwt, knots = 123.5)"):to_bytes { data = false }
    fails(function()
      varsel.load_bytes(saved.edit(bytes, ("<d"):pack(123.5), ("<d"):pack(1e3)))
    end, "knots")
  end)

  it("names a mistake", function()
    refused("bwt ~ poly(smoke, 2)", "at least 3 different values")
    refused("bwt ~ poly(age, 0)", "whole number")
    refused("bwt ~ poly(age, 26)", "limit of 25")
    refused("bwt ~ ns(age, df = 1e9)", "limit of 200")
    refused("bwt ~ poly(age, lwt, degree = 2)", "one variable")
    refused("bwt ~ poly(age, 2, raw = 2)", "TRUE or FALSE")
    refused("bwt ~ poly(race, 2)", "categorical")
    refused("bwt ~ poly(factor(age), 2)", "numeric variable")
    refused("bwt ~ ns(df = 2)", "numeric variable")
    refused("bwt ~ ns(age, knot = 20)", 'did you mean "knots"')
    refused("bwt ~ ns(age, df = 2, df = 3)", "twice")
    refused("bwt ~ ns(age, knots = 200)", "knot at 200")
    refused("bwt ~ ns(age, knots = lwt)", "finite number")
    refused("bwt ~ ns(age, df = 4, knots = 20)", "df or knots")
    refused("bwt ~ ns(age, 2, Boundary.knots = 1)", "two different numbers")
    refused("bwt ~ ns(0 * age, 2)", "2 different values")
    refused("bwt ~ log(ns(age, 2))", "several columns")
    refused("poly(bwt, 2) ~ age", "several columns")
    refused("bwt ~ age + offset(ns(lwt, 2))", "several columns")
  end)
end)

describe("a condition", function()
  it("is a binary response", function()
    local coded = births:with("small", function(row)
      return row.bwt < 2500
    end)
    local function inclusion(formula)
      return varsel.select { data = coded, formula = formula }:inclusion()
    end
    near(inclusion "small ~ lwt + smoke", inclusion "I(bwt < 2500) ~ lwt + smoke", 1e-12)
  end)

  it("is a status", function()
    local function inclusion(formula)
      return varsel.select { data = support.example "veteran", formula = formula }:inclusion()
    end
    near(inclusion "Surv(time, status) ~ age", inclusion "Surv(event = status > 0, time) ~ age", 1e-12)
  end)

  it("matches a level by its number or its text, in new rows too", function()
    local expected = means(fit "bwt ~ I(race == 1)", { race = { "1", "3" } })
    assert.is_true(expected[1] > expected[2] + 100)
    near(expected, means(fit "bwt ~ I(race == '1')", { race = { 1, 3 } }), 1e-9)
  end)

  it("keeps quotes in its text through a saved fit", function()
    local data = births:with("kind", function(row)
      return row.smoke == 1 and [[a"b\]] or "c"
    end)
    local loaded = varsel.load_bytes(fit([[bwt ~ I(kind == 'a"b\\')]], { data = data }):to_bytes())
    near(means(fit "bwt ~ smoke", births), means(loaded, data), 1e-9)
  end)

  it("names a mistake", function()
    refused("bwt ~ age > 20", "inside I()")
    refused("bwt ~ age + (1 | race)", "random effects")
    refused("bwt ~ I(20 < age < 30)", "chained")
    refused("bwt ~ I(age = 20)", '"=="')
    refused("bwt ~ I(age ~= 20)", '"!="')
    refused("bwt ~ I(race > 1)", "categorical")
    refused("bwt ~ I(age > 'a')", "text can only be compared")
    refused("bwt ~ I(age %in% lwt)", "list of numbers or text")
    refused("bwt ~ I(race == 'a)", "never closed")
    refused("bwt ~ I(age == c(1, 2))", "c() can only")
    refused("bwt ~ 'age'", "backticks")
    refused("bwt ~ I(sqrt(20 - age) > 1 & race == 1)", "must be finite")
    refused("bwt ~ log(age, 2)", "one argument")
    refused("bwt ~ age + offset(lwt, ui)", "one argument")
  end)
end)
