local varsel = require "varsel"
local support = require "spec.support"
local fails, near = support.fails, support.near

local NAN = 0 / 0
local birthwt = support.example("birthwt", { categorical = "race" })

local function fit(formula, options)
  local settings = { coef_prior = varsel.coef_prior.g { g = "n" }, model_prior = varsel.model_prior.uniform() }
  settings.data, settings.formula = formula and birthwt, formula
  for key, value in pairs(options or {}) do
    settings[key] = value
  end
  return (varsel.select(settings))
end

local function refused(formula, options, ...)
  fails(function()
    fit(formula, options)
  end, ...)
end

local function prints(result, ...)
  local printed = tostring(result):gsub("%s+", " ")
  for _, words in ipairs { ... } do
    assert.matches(words, printed, nil, true)
  end
end

-- birthwt with some cells of one column changed.
local function changed(name, cells)
  return birthwt:with(name, function(row, i)
    return cells[i] or row[name]
  end)
end

local function rows_but(left_out)
  return birthwt:filter(function(_, i)
    return not left_out[i]
  end)
end

describe("on birthwt", function()
  for name, case in pairs(require "spec.data.birthwt_posteriors") do
    it("the case " .. name .. " has its exact posterior", function()
      local result = fit(case.formula, { always = case.always, heredity = case.heredity })
      assert.same(case.terms, result:terms())
      assert.equal(case.rows_used, result:diagnostics().rows_used)
      near(case.inclusion, result:inclusion(), 1e-8)
      near(case.mean_size, result:size().mean, 1e-8)
      assert.same(case.best.terms, result:best().terms)
      near(case.best.probability, result:best().probability, 1e-8)
      near(case.best.log_bf, result:best().log_bf, 1e-8)
    end)
  end
end)

describe("a factor", function()
  it("gives the same posterior however its levels are coded", function()
    local renamed = birthwt:with("race", function(row)
      return ({ ["1"] = "white", ["2"] = "black", ["3"] = "other" })[row.race]
    end)
    local reordered = varsel.frame(birthwt, { levels = { race = { 3, 9, 1, 2 } } })
    for _, formula in ipairs { "bwt ~ race * (lwt + smoke) + ui", "bwt ~ race:lwt + ht", "bwt ~ race * factor(ptl)" } do
      near(fit(formula):inclusion(), fit(formula, { data = renamed }):inclusion(), 1e-10)
      near(fit(formula):inclusion(), fit(formula, { data = reordered }):inclusion(), 1e-10)
    end
  end)

  it("may be declared in the formula", function()
    near(fit("bwt ~ race + ui"):inclusion().race,
      fit("bwt ~ factor(race) + ui", { data = support.example "birthwt" }):inclusion()["factor(race)"], 1e-12)
  end)

  it("loses its empty levels, and says so", function()
    local result = fit("bwt ~ race", { data = birthwt:filter(function(row)
      return row.race ~= "1"
    end) })
    prints(result, "Dropped 1 empty level of race.")
    local model, n = result:model { "race" }, result:diagnostics().rows_used
    near((n - 2) / 2 * math.log(1 + n) - (n - 1) / 2 * math.log(1 + n * (1 - model.r2)), model.log_bf, 1e-9)
  end)

  it("does not name the levels that no used row has", function()
    local with_gap = changed("lwt", { [2] = NAN }):column "lwt"
    local withdrawn = changed("race", { "Ann Other", "Bea Other" }):with("lwt", with_gap)
    local result = fit("bwt ~ race * lwt", { data = withdrawn:filter(function(_, i)
      return i > 1
    end) })
    prints(result, "Dropped 2 empty levels of race.")
    assert.not_matches("Other", tostring(result))
  end)

  it("loses the columns of an interaction's empty cells", function()
    local cells = birthwt:with("cell", function(row)
      return row.race .. "/" .. row.ptl
    end)
    local crossed = fit "bwt ~ race * factor(ptl)"
    near(fit("bwt ~ cell", { data = cells }):model({ "cell" }).log_bf, crossed:model(crossed:terms()).log_bf, 1e-9)
    prints(crossed, "Dropped from race:factor(ptl)", "race2:factor(ptl)3")
  end)

  it("loses the columns that the always terms hold", function()
    local data = birthwt:with("second", function(row)
      return row.race == "2"
    end):with("third", function(row)
      return row.race == "3"
    end)
    near(fit("bwt ~ third", { data = data, always = "second" }):inclusion().third,
      fit("bwt ~ race", { data = data, always = "second" }):inclusion().race, 1e-10)
  end)

  it("with one level never enters", function()
    local result = fit("bwt ~ g + ui", { data = birthwt:with("g", function()
      return "same"
    end) })
    assert.equal(0, result:inclusion().g)
    prints(result, "only one level")
  end)

  it("is reported when two levels look like one", function()
    prints(fit("bwt ~ race", { data = changed("race", { "White", "white.", "white." }) }), '"White" and "white."')
  end)

  it("is not made of names, nor of numbers with a slip", function()
    local named = birthwt:with("name", function(_, i)
      return "mother " .. i
    end)
    refused("bwt ~ .", { data = named }, '"name"', "drop it")
    assert.equal(9, #fit("bwt ~ . - name", { data = named }):terms())
    local slipped = varsel.parse_csv "y,x,z\n1,7,1\n3,7.1o,5\n2,7.2,2\n5,7,9\n4,7.2,3\n"
    refused("y ~ .", { data = slipped }, "text:3:", '"7.1o"', "categorical")
    assert.same({ "z", "factor(x)" }, fit("y ~ z + factor(x)", { data = slipped }):terms())
  end)

  it("cannot stand for a number", function()
    refused("race ~ age", nil, '"race" is "2" in row 1, but a categorical response must have two levels', "response")
    refused("bwt ~ log(race)", nil, '"race" is categorical', "log(race)")
  end)

  it("is refused past a limit", function()
    refused("bwt ~ factor(lwt):factor(age):race", nil, "limit of 2,000")
  end)
end)

describe("always", function()
  it("leaves the prior on the other terms alone", function()
    local prior = varsel.model_prior.loss { c = "log_d" }
    local with = fit("bwt ~ age + race + lwt + smoke + ui", { always = { "age", "race" }, model_prior = prior })
    -- c = log 3 gives each of three terms the probability 1 / (1 + 3).
    near({ lwt = 0.25, smoke = 0.25, ui = 0.25 }, with:prior().inclusion, 1e-12)
  end)

  it("takes terms in any spelling, and ones that the formula lacks", function()
    near(fit("bwt ~ ui + age * lwt", { always = { "age", "lwt", "age:lwt" } }):inclusion(),
      fit("bwt ~ ui", { always = "lwt*age" }):inclusion(), 1e-12)
    refused("bwt ~ ui", { always = "agee" }, "always[1]", 'did you mean "age"')
    refused("bwt ~ ui", { always = "bwt" }, "response")
  end)
end)

describe("heredity", function()
  local function legal_models(options)
    local count = 0
    for _, model in ipairs(fit("bwt ~ age * lwt", options):top(8)) do
      count = count + (model.probability > 0 and 1 or 0)
    end
    return count
  end

  it("leaves 5, 7 or 8 of the models of a * b", function()
    for heredity, count in pairs { strong = 5, weak = 7, none = 8 } do
      assert.equal(count, legal_models { heredity = heredity })
    end
  end)

  it("is satisfied by always terms", function()
    assert.equal(3, legal_models { always = "age" })
    assert.equal(4, legal_models { always = "age", heredity = "weak" })
  end)

  it("reaches past terms that the formula lacks", function()
    local formula = "bwt ~ age + ui + age:lwt + age:lwt:ui"
    assert.equal(0, fit(formula):model({ "age", "age:lwt", "age:ui:lwt" }).probability)
    local weak = fit(formula, { heredity = "weak" })
    assert.equal(0, weak:model({ "age", "age:ui:lwt" }).probability)
    assert.is_true(weak:model({ "ui", "age:ui:lwt" }).probability > 0)
  end)
end)

describe("weights", function()
  local formula = "bwt ~ race * smoke + lwt"

  it("change no probability when all are scaled", function()
    for _, scale in ipairs { 1e-30, 7, 1e30 } do
      local scaled = varsel.matrix(birthwt:column "age") * scale
      near(fit(formula, { weights = "age" }):inclusion(), fit(formula, { weights = scaled }):inclusion(), 1e-10)
    end
  end)

  it("give the R2 of weighted least squares", function()
    -- By hand: the weighted means are 1.25 and 2.75, and Sxx = 2.75, Sxy = 3.25, Syy = 6.75.
    local result = fit(nil, { x = { 0, 1, 2 }, y = { 2, 1, 4 }, weights = { 1, 1, 2 } })
    near(3.25 ^ 2 / 2.75 / 6.75, result:model({ "x1" }).r2, 1e-12)
  end)

  it("of 0 leave a row out, and their column is not a predictor", function()
    local data = birthwt:select { "bwt", "lwt", "ui" }:with("w", function(_, i)
      return i > 2
    end)
    local result = fit("bwt ~ .", { data = data, weights = "w" })
    near(fit("bwt ~ lwt + ui", { data = rows_but { true, true } }):inclusion(), result:inclusion(), 1e-12)
    prints(result, "2 rows of weight 0")
  end)

  it("are checked", function()
    refused(formula, { data = changed("age", { [4] = -1 }), weights = "age" }, "negative", "row 4")
    refused(formula, { weights = { 1, 2 } }, "2 values", "189 rows")
    refused(formula, { weights = "w" }, 'no column "w"')
  end)
end)

describe("missing values", function()
  local gaps = changed("lwt", { [3] = NAN, [7] = NAN }):with("age", changed("age", { NAN }):column "age")

  it("drop a row only if they are in a column that is used", function()
    local formula = "bwt ~ log(lwt) + race + age - age"
    local result = fit(formula, { data = gaps })
    near(fit(formula, { data = rows_but { [3] = true, [7] = true } }):inclusion(), result:inclusion(), 1e-12)
    prints(result, "Dropped 2 rows", '"lwt"', "rows 3 and 7")
  end)

  it("are an error on request", function()
    refused("bwt ~ lwt", { data = gaps, missing = "error" }, '"lwt"', "row 3")
  end)

  it("do not include infinities", function()
    local data = gaps:with("bwt", changed("bwt", { [9] = 1 / 0 }):column "bwt")
    refused("bwt ~ age + lwt", { data = data }, '"bwt"', "row 9")
  end)

  -- birthwt with gaps in one column, from row `first` to row `last`.
  local function with_gaps(data, name, first, last)
    return data:with(name, function(row, i)
      return i >= first and i <= last and NAN or row[name]
    end)
  end

  it("in the candidates may cost half of the rows, but no more", function()
    local even = birthwt:head(100)
    assert.equal(50, fit("bwt ~ age + lwt", { data = with_gaps(even, "lwt", 1, 50) }):diagnostics().rows_used)
    local sparse = with_gaps(even, "lwt", 1, 51)
    refused("bwt ~ age + log(lwt)", { data = sparse }, "51 of 100 rows", '"lwt" lacks 51', "- lwt", 'missing = "drop"')
    assert.equal(49, fit("bwt ~ age + lwt", { data = sparse, missing = "drop" }):diagnostics().rows_used)
    assert.equal(100, fit("bwt ~ . - lwt", { data = sparse }):diagnostics().rows_used)
  end)

  it("are summed over the candidates, and the worst is named first", function()
    local data = with_gaps(with_gaps(birthwt, "age", 1, 40), "lwt", 41, 100)
    refused("bwt ~ .", { data = data }, '100 of 189 rows: "lwt" lacks 60 values and "age" lacks 40 values;')
  end)

  it("that no model could do without do not count against the candidates", function()
    assert.equal(39, fit("bwt ~ age", { data = with_gaps(birthwt, "bwt", 1, 150) }):diagnostics().rows_used)
    local data = with_gaps(birthwt, "lwt", 1, 150)
    assert.equal(39, fit("bwt ~ age * lwt", { data = data, always = "lwt" }):diagnostics().rows_used)
    assert.equal(39, fit("bwt ~ age", { data = data, weights = "lwt" }):diagnostics().rows_used)
    refused("bwt ~ age", { data = with_gaps(data, "age", 141, 170), always = "lwt" }, '20 of 39 rows: "age" lacks 20')
  end)

  it("that fill a column take it out of the dot", function()
    local data = with_gaps(birthwt:select { "bwt", "race", "age", "lwt" }, "age", 1, 189)
    local result = fit("bwt ~ .", { data = data })
    near(fit("bwt ~ race + lwt"):inclusion(), result:inclusion(), 1e-12)
    prints(result, 'no values: "age"')
    refused("bwt ~ age + lwt", { data = data }, '"age" lacks 189')
    local loaded = varsel.load_bytes(result:to_bytes())
    assert.equal(result:cross_validate({ folds = 2 }).rmse, loaded:cross_validate({ folds = 2 }).rmse)
  end)

  it("may leave too few rows", function()
    refused("bwt ~ age + lwt", { data = gaps:head(4) }, "too few rows", "Dropped 2 rows")
  end)
end)

describe("x and y", function()
  local x, y = { { 1, 2 }, { 2, 1 }, { 3, 7 }, { 4, 3 }, { 6, 5 } }, { 1, 3, 2, 5, 7 }

  it("give what a frame gives", function()
    local data = varsel.frame(varsel.matrix(x), { names = { "a", "b" } }):with("y", y)
    for _, always in ipairs { {}, { "a" } } do
      near(fit("y ~ .", { data = data, always = always }):inclusion(),
        fit(nil, { x = x, y = varsel.matrix(y), names = { "a", "b" }, always = always }):inclusion(), 1e-12)
    end
  end)

  it("lose rows only on request", function()
    local more, longer = { { 1, NAN }, table.unpack(x) }, { 0, table.unpack(y) }
    refused(nil, { x = more, y = longer }, "x (column 2", "NaN", "row 1")
    local dropped = fit(nil, { x = more, y = longer, missing = "drop" })
    near(fit(nil, { x = x, y = y }):inclusion(), dropped:inclusion(), 1e-12)
  end)

  it("are checked", function()
    refused(nil, { x = x, y = { 1, 2, 1 / 0, 4, 5 } }, "y is Inf in row 3")
    refused(nil, { x = x, y = { 1, 2 } }, "y has 2 values", "5 rows")
    refused(nil, { x = x, y = x }, "5 x 2")
    refused(nil, { x = x }, "y is missing")
    refused(nil, { x = x, y = y, names = { "a" } }, "1 name", "2 columns")
    refused(nil, { x = x, y = y, names = { "a", "a" } }, "names[2]")
    refused(nil, { x = x, y = y, always = "x3" }, '"x3"')
    refused(nil, { x = { 1, 2 }, y = { 1, 2 } }, "too few rows")
    refused("bwt ~ .", { x = x }, "not both")
  end)
end)
