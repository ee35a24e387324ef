local problems = require "spec.support.problems"
local support = require "spec.support"
local varsel = require "varsel"

local coef_prior, model_prior = varsel.coef_prior, varsel.model_prior
local near, fails = support.near, support.fails

local hald = support.example "hald"
local fit = varsel.select { data = hald, formula = "y ~ ." }

local function says(value, ...)
  local printed = tostring(value):gsub("%s+", " ")
  for _, words in ipairs { ... } do
    assert.matches(words, printed, nil, true)
  end
end

describe("varsel.select", function()
  it("defaults to the robust prior and the hedged Generalised Beta with p = q = 1", function()
    local spelt_out = varsel.select {
      data = hald, formula = "y ~ x1 + x2 + x3 + x4", coef_prior = coef_prior.robust { a = 0.5, b = 1 },
      model_prior = model_prior.generalised_beta { p = 1, q = 1 }:hedged(0.05), search = varsel.search.exact(),
    }
    assert.same(spelt_out:inclusion(), fit:inclusion())
  end)

  it("works with no candidates", function()
    local empty = varsel.select { data = hald, formula = "y ~ x1", always = "x1" }
    near({ terms = {}, probability = 1, log_bf = 0, r2 = 0 }, empty:best(), 1e-12)
    says(empty, "0 candidate terms", "(no terms)")
  end)

  it("names the cause of bad input, at the caller's line", function()
    local x, y = { { 1, 2 }, { 2, 1 }, { 3, 5 }, { 4, 4 } }, { 1, 2, 4, 3 }
    fails(function() varsel.select { x = x, y = { 2, 2, 2, 2 } } end, "varsel.select: ", "is constant")
    fails(function() varsel.select { x = x, y = { 1, 2, 3, 4 }, always = "x1" } end, "fitted exactly")
    fails(function() varsel.select { x = x, y = y, modelprior = 1 } end, 'did you mean "model_prior"')
    fails(function() varsel.select { x = x, y = y, model_prior = coef_prior.g() } end, "must be a model prior")
    fails(function() varsel.select { x = x, y = y, threads = 0 } end, "threads = 0")
    fails(function() varsel.select { x = x, y = y, model_prior = model_prior.loss():with_cost { X1 = 1 } } end,
      'no term "X1"', 'did you mean "x1"')
    local only_full = model_prior.by_size { log_weight = function(k, d) return k == d and 0 or -math.huge end }
    fails(function() varsel.select { data = hald:head(5), formula = "y ~ .", model_prior = only_full } end,
      "no model has any mass")
  end)

  it("reports progress that rises to 1, and passes on the function's error", function()
    local data, shares = problems.frame(varsel.rng(1), 50, 22, 0.3), {}
    local options = { data = data, formula = "y ~ .", search = varsel.search.exact { tolerance = 0 } }
    function options.progress(share)
      assert.is_true(share >= (shares[#shares] or 0))
      shares[#shares + 1] = share
    end
    varsel.select(options)
    assert.equal(1, shares[#shares])
    function options.progress()
      error "enough"
    end
    fails(function() varsel.select(options) end, "enough")
  end)
end)

describe("a fit", function()
  it("cannot be changed, directly or through what it returns", function()
    fails(function() fit.seed = 2 end, "cannot be changed")
    fit:terms()[1], fit:best().terms[1] = "z", "z"
    assert.same({ "x1", "x2", "x3", "x4" }, fit:terms())
    assert.same({ "x1", "x2" }, fit:best().terms)
    fails(function() fit.inclusion() end, "with a colon")
  end)

  it("has sizes that agree with its models", function()
    local pmf = { [0] = 0, 0, 0, 0, 0 }
    for _, model in ipairs(fit:top(100)) do
      pmf[#model.terms] = pmf[#model.terms] + model.probability
    end
    near(pmf, fit:size().pmf, 1e-10)
    near(table.move(pmf, 0, 4, 1, {}), fit:size_table():column "probability", 1e-10)
    assert.same({ 2, 2 }, { fit:size { level = 0.5 }.lower, fit:size { level = 0.5 }.upper })
    assert.same({ x1 = 0, x2 = 0, x3 = 0, x4 = 0 }, fit:inclusion_error())
  end)

  it("scores any model, whatever the order of its terms", function()
    local model = fit:model { "x4", "x1" }
    assert.same({ "x1", "x4" }, model.terms)
    near(0.9725, model.r2, 5e-5) -- from R's lm
    near(coef_prior.robust():log_bf { n = 13, k = 2, r2 = model.r2 }, model.log_bf, 1e-10)
    fails(function() fit:model { "x5" } end, 'fit:model: there is no term "x5"')
  end)

  it("gives the same under other settings as a new selection would", function()
    local truncated = fit:with { model_prior = model_prior.uniform():truncate(1) }
    for _, settings in ipairs {
      { model_prior = model_prior.scott_berger() },
      { model_prior = model_prior.uniform():with_cost { x2 = 2 } },
      { model_prior = model_prior.loss(), coef_prior = coef_prior.bic() },
      { model_prior = model_prior.loss(), always = "x3" },
      { model_prior = model_prior.loss(), formula = "y ~ x1 * x2" },
    } do
      local changed, from_truncated = fit:with(settings), truncated:with(settings)
      settings.data, settings.formula = hald, settings.formula or "y ~ ."
      near(varsel.select(settings):inclusion(), changed:inclusion(), 1e-12)
      near(changed:inclusion(), from_truncated:inclusion(), 1e-12)
    end
  end)

  it("keeps the data it was given, though their table changes afterwards", function()
    local data = { y = hald:column "y", x1 = hald:column "x1", x3 = hald:column "x3" }
    local first = varsel.select { data = data, formula = "y ~ ." }
    data.y[1] = 1000
    near(varsel.select { data = hald, formula = "y ~ x3" }:inclusion(), first:with { formula = "y ~ x3" }:inclusion(),
      1e-12)
  end)

  it("keeps its names and controls for new x and y, and never drops its weights unasked", function()
    local x, y = problems.rows(varsel.rng(3), 20, 3, 0.2)
    local named = varsel.select { x = x, y = y, names = { "a", "b", "c" }, always = "b" }
    assert.same({ "a", "c" }, named:with { x = x, y = y }:terms())
    local weights = {}
    for i = 1, 20 do
      weights[i] = i
    end
    local weighted = named:with { x = x, y = y, weights = weights }
    fails(function() weighted:with { x = x, y = y } end, "give weights")
  end)

  it("does not give new rows the weights that were listed for the old", function()
    local weights, reversed = {}, {}
    for i = 1, 13 do
      weights[i], reversed[i] = i, 14 - i
    end
    local other = hald:take(reversed)
    for _, listed in ipairs { weights, varsel.matrix(weights) } do
      local weighted = fit:with { weights = listed }
      for _, each in ipairs { weighted, varsel.load_bytes(weighted:to_bytes()) } do
        fails(function() each:with { data = other } end, "belongs to its old rows", "give weights")
        near(weighted:inclusion(), each:with { data = other, weights = reversed }:inclusion(), 1e-10)
      end
      near(weighted:inclusion(), weighted:with { data = hald, formula = "y ~ ." }:inclusion(), 1e-12)
    end
    local by_column = fit:with { data = hald:with("w", weights), weights = "w" }
    near(by_column:inclusion(), by_column:with { data = other:with("w", reversed) }:inclusion(), 1e-10)
  end)

  it("sets priors and labelled settings side by side", function()
    local compared = fit:compare {
      model_prior.uniform(), model_prior.uniform(), bic = { coef_prior = coef_prior.bic() },
    }
    assert.same({ "term", "uniform", "uniform (2)", "bic" }, compared:names())
    local uniform = fit:with { model_prior = model_prior.uniform() }
    assert.same({ "x3", uniform:inclusion().x3 }, { compared:row(3).term, compared:row(3).uniform })
    assert.same({ "(mean size)", uniform:size().mean }, { compared:row(5).term, compared:row(5).uniform })
    assert.equal(fit:with { coef_prior = coef_prior.bic() }:inclusion().x4, compared:row(4).bic)
    local fewer = fit:compare { a = {}, b = { always = "x1" } }:row(1).b
    assert.is_true(fewer ~= fewer)
    fails(function() fit:compare { 3 } end, "settings[1] = 3")
  end)

  it("shows inclusion as a function of c", function()
    local curve = fit:sensitivity { c = { 0, 2 } }
    near(fit:with { model_prior = model_prior.uniform() }:inclusion().x3, curve:row(1).x3, 1e-12)
    near(fit:with { model_prior = model_prior.loss { c = 2 } }:size().mean, curve:row(2).mean_size, 1e-12)
    assert.equal(21, fit:sensitivity():rows())
  end)
end)

describe("a printed fit", function()
  local function hard(name)
    return varsel.select { data = varsel.read_csv("spec/search/hard/" .. name .. ".csv"), formula = "y ~ ." }
  end

  it("shows the settings, the terms, the prior size beside the posterior, and the best models", function()
    says(fit:with { model_prior = model_prior.generalised_beta() }, "13 rows, 4 candidate terms", "robust",
      "exact, 16 models", "x1 0.985", "prior 1.00", "posterior 2.17", "best 0.627", "x1 + x2")
    says(fit, "generalised_beta{ p = 1, q = 1 }:hedged(0.05)", "prior 1.05")
  end)

  it("names constant and collinear columns, models too large, and a perfect fit", function()
    says(hard "constant_column", "Constant, and so in no model: x2")
    says(hard "exact_collinearity", "x3 is exactly collinear with x1 and x2")
    says(hard "more_columns_than_rows", "no mass to models of more than 4 columns")
    local perfect = fit:with { data = hald:with("y", function(row) return row.x1 - row.x4 / 3 end) }
    says(perfect, "perfect fit")
    assert.same({ "x1", "x4" }, perfect:best().terms)
  end)

  it("does not say that a constant column is in no model where FBF gives it mass", function()
    local wide = fit:with { data = hald:head(4):with("flat", { 1, 1, 1, 1 }), coef_prior = coef_prior.fbf() }
    assert.is_true(wide:inclusion().flat > 0)
    says(wide, "in no model of at most 3 columns: flat")
  end)

  it("says when the data sit in the prior's far tail", function()
    local data = varsel.simulate { n = 200, d = 8, beta = { 1, 1, 1, 1, 1, 1, 1 }, rng = varsel.rng(2) }.data
    says(fit:with { data = data, model_prior = model_prior.loss() }, "far tail", "7 terms or more")
    assert.is_nil(tostring(fit):find "far tail")
  end)
end)
