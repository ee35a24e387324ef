-- Under BIC and AIC each model has its own degrees of freedom.

local agreement = require "spec.posterior.agreement"
local helpers = require "spec.posterior.helpers"
local oracle = require "spec.posterior.oracle"
local support = require "spec.support"
local varsel = require "varsel"

local bic, aic, near = varsel.coef_prior.bic(), varsel.coef_prior.aic(), support.near
local model_prior = varsel.model_prior

local function simulate(n, d)
  local data = varsel.simulate({ n = n, d = d, beta = { 1.5, -1, 0.5 }, correlation = 0.4, rng = varsel.rng(2) }).data
  local terms = {}
  for j = 1, d do
    terms[j] = { data:column("x" .. j) }
  end
  return data, terms
end

local function select(data, options)
  options.data = data
  options.formula = "y ~ ."
  options.coef_prior = options.coef_prior or bic
  options.model_prior = options.model_prior or model_prior.uniform()
  return varsel.select(options)
end

describe("one model under BIC or AIC", function()
  -- y ~ x1 + x2 on Hald, as textbooks print it, and Student's quantiles on its 10 degrees.
  local LEAST_SQUARES = {
    ["(intercept)"] = { estimate = 52.57734888, error = 2.286174335 },
    x1 = { estimate = 1.468305742, error = 0.121300924 },
    x2 = { estimate = 0.662250491, error = 0.045854721 },
  }
  local QUANTILES = { [0.5] = 0.699812061, [0.95] = 2.228138852, [0.999] = 4.586893859 }

  for name, options in pairs {
    BIC = { coef_prior = bic },
    AIC = { coef_prior = aic },
    ["BIC, with a term in every model"] = { coef_prior = bic, always = "x2" },
  } do
    it("has the intervals of least squares: " .. name, function()
      options.formula = "y ~ x1 + x2"
      local fit = helpers.fit("hald", options)
      for level, quantile in pairs(QUANTILES) do
        local rows = helpers.by_column(fit:coef { estimator = "best", level = level })
        for column, expected in pairs(LEAST_SQUARES) do
          local row, half = rows[column], quantile * expected.error
          near({ expected.estimate, expected.error * math.sqrt(10 / 8), expected.estimate - half,
            expected.estimate + half }, { row.mean, row.sd, row.lower, row.upper }, 1e-5 * expected.error, column)
        end
      end
    end)
  end

  for _, degrees in ipairs { 1, 2, 3, 400 } do
    it(("predicts as least squares does on %d degrees"):format(degrees), function()
      local function only_full(size)
        return size == 3 and 0 or -math.huge
      end
      local data, terms = simulate(degrees + 4, 3)
      local fit = select(data, { model_prior = model_prior.by_size { log_weight = only_full } })
      local average = oracle.average(data:column "y", terms, { penalty = 0, log_prior = only_full })
      agreement.coefficients(average, fit, agreement.EXACT)
      agreement.predictions(average, fit, data, terms, agreement.EXACT)
      assert.equal(degrees <= 2, fit:coef():row(2).sd == math.huge)
    end)
  end
end)

describe("an average under BIC or AIC", function()
  local data, terms = simulate(11, 6)
  local average = oracle.average(data:column "y", terms, { penalty = math.log(11) })
  local fit = select(data, {})

  it("mixes Student's t of each model's own degrees", function()
    agreement.coefficients(average, fit, agreement.EXACT)
    agreement.predictions(average, fit, data, terms, agreement.EXACT)
    local by_aic = oracle.average(data:column "y", terms, { penalty = 2 })
    agreement.coefficients(by_aic, select(data, { coef_prior = aic }), agreement.EXACT)
  end)

  it("has that mixture's density", function()
    local found, mixture = fit:density("x3", { points = 9 }), oracle.slope(average, 3)
    for i, x in ipairs(found.x) do
      near(oracle.density(mixture, x), found.density[i], 1e-9)
    end
  end)

  it("draws from that mixture", function()
    agreement.draws(average, fit)
  end)

  it("is the same after sampling", function()
    local sampled = select(data, { search = varsel.search.tempered() })
    agreement.coefficients(average, sampled, agreement.SAMPLED)
    agreement.predictions(average, sampled, data, terms, agreement.SAMPLED)
  end)

  for _, n in ipairs { 16, 60 } do
    it(("keeps the degrees where predictions take shortcuts, on %d rows"):format(n), function()
      local many, many_terms = simulate(n, 9)
      local expected = oracle.average(many:column "y", many_terms, { penalty = math.log(n) })
      agreement.predictions(expected, select(many, {}), many, many_terms, agreement.EXACT_MOMENTS)
    end)
  end
end)

describe("models of 1 or 2 degrees in an average", function()
  local data, terms = simulate(8, 6)

  -- Models of 5 and 6 terms have 2 degrees and 1.
  local function with_large_models_at(log_weight)
    local function log_prior(size)
      return size >= 5 and log_weight or 0
    end
    local function log_size_weight(size, d)
      local models = 1
      for i = 1, size do
        models = models * (d - i + 1) / i
      end
      return math.log(models) + log_prior(size)
    end
    local fit = select(data, { model_prior = model_prior.by_size { log_weight = log_size_weight } })
    local average = oracle.average(data:column "y", terms, { penalty = math.log(8), log_prior = log_prior })
    agreement.coefficients(average, fit, agreement.EXACT)
    agreement.predictions(average, fit, data, terms, agreement.EXACT)
    return { fit:coef():row(1).sd, fit:coef():row(2).conditional_sd, fit:predict(data:head(1)):row(1).sd }
  end

  it("make SDs infinite, but not intervals", function()
    assert.same({ math.huge, math.huge, math.huge }, with_large_models_at(0))
  end)

  it("leave SDs finite when they are improbable", function()
    for _, sd in ipairs(with_large_models_at(-20)) do
      assert.is_true(0 < sd and sd < 10)
    end
  end)
end)
