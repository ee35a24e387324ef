local responses = require "spec.support.responses"
local support = require "spec.support"
local varsel = require "varsel"

local coef_prior, search, near, fails = varsel.coef_prior, varsel.search, support.near, support.fails

local FAMILIES = { "binomial", "poisson", "negative_binomial", "cox" }

local function fit_of(family, data, options)
  options = options or {}
  options.data = data
  options.family = family
  options.formula = options.formula or responses.FORMULAS[family]
  return varsel.select(options)
end

-- Row i of the columns, times[i] times over.
local function repeated(columns, times)
  local longer = {}
  for name, values in pairs(columns) do
    longer[name] = {}
    for i, value in ipairs(values) do
      for _ = 1, times[i] do
        table.insert(longer[name], value)
      end
    end
  end
  return longer
end

describe("a test-based Bayes factor", function()
  local n = 200
  local data = responses.columns("binomial", n, 3)

  local function model_under(prior)
    return fit_of("binomial", data, { coef_prior = prior }):model { "x1", "x3" }
  end

  local z = model_under(coef_prior.bic()).deviance

  local function given(g)
    return -math.log(1 + g) + z / 2 * g / (1 + g)
  end

  -- By the midpoint rule in log(g - lower).
  local function mixed(density, lower)
    local step, sum = 0.05, 0
    for t = -60, 60, step do
      local above = math.exp(t)
      sum = sum + step * above * density(lower + above, above) * math.exp(given(lower + above) - z / 2)
    end
    return z / 2 + math.log(sum)
  end

  it("has its closed form under a fixed g, empirical Bayes, BIC and AIC", function()
    near(given(7), model_under(coef_prior.g { g = 7 }).log_bf, 1e-9)
    near(given(z / 2 - 1), model_under(coef_prior.empirical_bayes()).log_bf, 1e-9)
    near(z / 2 - math.log(n), model_under(coef_prior.bic()).log_bf, 1e-9)
    near(z / 2 - 2, model_under(coef_prior.aic()).log_bf, 1e-9)
  end)

  it("is the integral over each mixture's density", function()
    local least = (n + 1) / 3
    local cases = {
      { coef_prior.robust(), least - 1, function(g) return math.sqrt(least) / 2 * (g + 1) ^ -1.5 end },
      { coef_prior.hyper_g(), 0, function(g) return (1 + g) ^ -1.5 / 2 end },
      { coef_prior.hyper_g_n(), 0, function(g) return (1 + g / n) ^ -1.5 / (2 * n) end },
      { coef_prior.zellner_siow(), 0, function(g)
        return math.sqrt(n / (2 * math.pi)) * g ^ -1.5 * math.exp(-n / (2 * g))
      end },
      { coef_prior.intrinsic(), n / 4, function(g, above) return math.sqrt(n / 4 / above) / (math.pi * g) end },
    }
    for _, case in ipairs(cases) do
      near(mixed(case[3], case[2]), model_under(case[1]).log_bf, 1e-8, tostring(case[1]))
    end
  end)

  it("is not FBF's", function()
    fails(function() model_under(coef_prior.fbf()) end, "FBF is for normal errors only")
  end)
end)

describe("the rows of a likelihood", function()
  for _, family in ipairs(FAMILIES) do
    it("count as often as their weights say: " .. family, function()
      local data = responses.columns(family, 60, 4, { ties = 0.1 })
      local times = {}
      for i = 1, 60 do
        times[i] = i % 4
      end
      local weighted = fit_of(family, data, { weights = times })
      near(fit_of(family, repeated(data, times)):inclusion(), weighted:inclusion(), 1e-7)
    end)
  end

  it("may hold several trials, or none, and then a model may have a column for each", function()
    local grouped = { a = { 0, 0, 1, 1, 1 }, b = { 0, 1, 0, 1, 1 }, s = { 3, 9, 10, 4, 0 }, f = { 12, 6, 5, 9, 0 } }
    local single = repeated({ a = { 0, 0, 1, 1, 0, 0, 1, 1 }, b = { 0, 1, 0, 1, 0, 1, 0, 1 },
      y = { 1, 1, 1, 1, 0, 0, 0, 0 } }, { 3, 9, 10, 4, 12, 6, 5, 9 })
    local expected = varsel.select { data = single, formula = "y ~ a * b" }:inclusion()
    near(expected, varsel.select { data = grouped, formula = "cbind(s, f) ~ a * b" }:inclusion(), 1e-7)
    assert.is_true(expected["a:b"] > 0.01)
  end)

  it("take an offset from a linear model's response", function()
    local data = support.example "hald"
    near(varsel.select { data = data, formula = "I(y - 2 * x1) ~ x2 + x3 + x4" }:inclusion(),
      varsel.select { data = data, formula = "y ~ x2 + x3 + x4 + offset(2 * x1)" }:inclusion(), 1e-12)
  end)
end)

describe("the exact search of a likelihood", function()
  for _, family in ipairs(FAMILIES) do
    local data = varsel.frame(responses.columns(family, 300, 12))

    it("leaves out no more than its bound: " .. family, function()
      local whole = fit_of(family, data, { search = search.exact { tolerance = 0 } })
      local pruned = fit_of(family, data, { search = search.exact { tolerance = 1e-3 } })
      assert.is_true(pruned:diagnostics().models < whole:diagnostics().models)
      near(whole:inclusion(), pruned:inclusion(), pruned:diagnostics().error_bound + 1e-7)
    end)

    it("gives the same bits on any number of threads, as do the samplers: " .. family, function()
      for _, how in ipairs { search.exact(), search.tempered { iterations = 100 } } do
        assert.same(fit_of(family, data, { search = how, threads = 1 }):inclusion(),
          fit_of(family, data, { search = how, threads = 3 }):inclusion())
      end
    end)
  end
end)

describe("a sampler that screens many terms", function()
  for _, family in ipairs { "binomial", "cox" } do
    it("finds a pair of columns of which only the difference matters: " .. family, function()
      local data = responses.columns(family, 600, 70)
      for i, x in ipairs(data.x1) do
        data.x1[i] = data.x70[i] + x / 10
      end
      local fit = fit_of(family, data, { search = search.tempered { iterations = 20, chains = 2 } })
      near({ 1, 1 }, { fit:inclusion().x1, fit:inclusion().x70 }, 0.1)
    end)
  end
end)

describe("a response", function()
  local x = { 1, 3, 2, 5, 4, 7 }

  local function refused(formula, family, y, ...)
    fails(function()
      varsel.select { data = { x = x, y = y, t = { 6, 5, 4, 3, 2, 1 } }, formula = formula, family = family }
    end, ...)
  end

  it("is binomial by default if it has two values, and the second level is the success", function()
    local as_numbers = fit_of(nil, { x = x, y = { 0, 1, 0, 1, 0, 1 } }, { formula = "y ~ x" })
    local as_words = fit_of(nil, { x = x, y = { "no", "yes", "no", "yes", "no", "yes" } }, { formula = "y ~ x" })
    assert.matches('binomial; a success is "yes"', tostring(as_words), nil, true)
    assert.same(as_numbers:inclusion(), as_words:inclusion())
    assert.is_nil(as_numbers:with { family = "gaussian" }:best().deviance)
  end)

  it("is refused, at its row, if the family cannot have it", function()
    refused("y ~ x", "poisson", { 0, 1, -2, 1, 0, 1 }, "is -2 in row 3", "whole number")
    refused("y ~ x", "negative_binomial", { 0, 1, 2, 1.5, 0, 1 }, "is 1.5 in row 4", "whole number")
    refused("y ~ x", "binomial", { 0, 1, 0, 1, 2, 1 }, "is 2 in row 5", "0 or 1")
    refused("y ~ x", nil, { "a", "b", "c", "a", "b", "a" }, 'is "c" in row 3', "two levels")
    refused("y ~ x", "binomial", { 1, 1, 1, 1, 1, 1 }, "same in every other row")
    refused("cbind(y, t) ~ x", nil, { 0, 1, 0, -1, 2, 1 }, "is -1 in row 4")
    refused("Surv(t, y) ~ x", nil, { 0, 1, 0, 1, 2, 1 }, "is 2 in row 5", "a status must be")
    refused("Surv(t, y) ~ x", nil, { 0, 0, 0, 0, 0, 0 }, "no event")
  end)

  it("must suit the family and the formula", function()
    local y = { 0, 1, 0, 1, 1, 1 }
    refused("y ~ x", "cox", y, "Surv(time, status)")
    refused("Surv(t, y) ~ x", "poisson", y, 'is for family = "cox"')
    refused("y ~ x + strata(t)", nil, y, "strata() is for Cox models")
    refused("y ~ x:offset(t)", nil, y, "offset() is no term")
  end)

  it("may code its status as 1 and 2, or as false and true", function()
    local function under(status)
      return fit_of("cox", { x = x, y = status, time = { 6, 5, 4, 3, 2, 1 } }):inclusion()
    end
    assert.same(under { 1, 0, 1, 1, 0, 1 }, under { 2, 1, 2, 2, 1, 2 })
    assert.same(under { 1, 0, 1, 1, 0, 1 }, under { "TRUE", "FALSE", "TRUE", "TRUE", "FALSE", "TRUE" })
  end)
end)
