local problems = require "spec.support.problems"
local support = require "spec.support"
local varsel = require "varsel"

local coef_prior, near, fails = varsel.coef_prior, support.near, support.fails

local function near_log_bf(expected, actual, where)
  near(expected, actual, 1e-9 * math.max(1, math.abs(expected) / 100), where)
end

local MIXTURES = {
  coef_prior.robust(), coef_prior.robust { a = 2, b = 3, rho = 0.75 }, coef_prior.hyper_g(),
  coef_prior.hyper_g_n(), coef_prior.zellner_siow(), coef_prior.intrinsic(),
}

-- Four of the same, as a user would write them: not normalised.
local WRITTEN = {
  [1] = coef_prior.g_mixture {
    log_density = function(g) return -1.5 * math.log(1 + g) end,
    lower = function(n, k) return (n + 1) / (k + 1) - 1 end,
  },
  [4] = coef_prior.g_mixture { log_density = function(g, n) return -1.5 * math.log(1 + g / n) end },
  [5] = coef_prior.g_mixture { log_density = function(g, n) return -1.5 * math.log(g) - n / (2 * g) end },
  [6] = coef_prior.g_mixture {
    log_density = function(g, n, k) return -math.log(g) - math.log(g - n / (k + 2)) / 2 end,
    lower = function(n, k) return n / (k + 2) end,
  },
}

local function fixed_log_bf(n, k, r2, g)
  return (n - 1 - k) / 2 * math.log(1 + g) - (n - 1) / 2 * math.log(1 + g * (1 - r2))
end

describe("a coefficient prior's Bayes factor", function()
  for _, case in ipairs(require "spec.prior.bayes_factors") do
    local model = { n = case.n, k = case.k, q = case.q }
    it(("matches mpmath at n = %d, k = %d, Q = %g"):format(case.n, case.k, case.q), function()
      for i, prior in ipairs(MIXTURES) do
        near_log_bf(case[i], prior:log_bf(model), tostring(prior))
      end
      for i, prior in pairs(WRITTEN) do
        -- A density that is infinite at its lower end sees g - lower only to a double's rounding.
        near(case[i], prior:log_bf(model), (i == 6 and 1e-8 or 1e-9) * math.max(1, math.abs(case[i]) / 100))
      end
    end)
  end

  it("has the closed forms of fixed g, empirical Bayes, BIC and AIC", function()
    local n, k, r2, d = 700, 4, 0.9, 40
    local model = { n = n, k = k, r2 = r2, d = d }
    for g, value in pairs { n = n, d2 = 1600, benchmark = 1600, [2.5] = 2.5, [math.min] = d } do
      near_log_bf(fixed_log_bf(n, k, r2, value), coef_prior.g { g = g }:log_bf(model))
    end
    local f = (r2 / k) / ((1 - r2) / (n - 1 - k))
    near_log_bf(fixed_log_bf(n, k, r2, f - 1), coef_prior.empirical_bayes():log_bf(model))
    assert.equal(0, coef_prior.empirical_bayes():log_bf { n = n, k = k, r2 = 0.005 })
    near_log_bf(-n / 2 * math.log(1 - r2) - k / 2 * math.log(n), coef_prior.bic():log_bf(model))
    near_log_bf(-n / 2 * math.log(1 - r2) - k, coef_prior.aic():log_bf(model))
  end)

  it("is the incomplete beta function under the robust prior", function()
    local n, k, r2 = 60, 5, 0.55
    local start, a, b = (n + 1) / (k + 1), (k + 1) / 2, (n - 2 - k) / 2
    local closed = math.log(0.5 * start ^ 0.5) - b * math.log(1 - r2) - a * math.log(r2)
      + varsel.special.log_incomplete_beta(r2 / (r2 + start * (1 - r2)), a, b)
    near_log_bf(closed, coef_prior.robust():log_bf { n = n, k = k, r2 = r2 })
  end)

  it("integrates a density with jumps", function()
    local prior = coef_prior.g_mixture { log_density = function(g) return g > 10 and g < 20 and 0 or -math.huge end }
    local sum, steps = 0, 400
    for i = 0, steps do -- Simpson's rule
      local weight = (i == 0 or i == steps) and 1 or i % 2 == 1 and 4 or 2
      sum = sum + weight * math.exp(fixed_log_bf(100, 3, 0.4, 10 + 10 * i / steps)) / (3 * steps)
    end
    near_log_bf(math.log(sum), prior:log_bf { n = 100, k = 3, r2 = 0.4 })
  end)

  it("finds every mode of a density with narrow, distant bumps", function()
    local spread = 1e-4 -- of log g, so each bump is all but a fixed g
    local bumps = coef_prior.g_mixture {
      log_density = function(g)
        return -(math.min(math.abs(math.log(g / 50)), math.abs(math.log(g / 8e4))) / spread) ^ 2 / 2 - math.log(g)
      end,
    }
    for _, model in ipairs { { n = 20, k = 1, q = 0.5 }, { n = 20, k = 2, q = 1e-12 } } do
      local low, high = coef_prior.g { g = 50 }:log_bf(model), coef_prior.g { g = 8e4 }:log_bf(model)
      near(math.log((math.exp(low) + math.exp(high)) / 2), bumps:log_bf(model), 1e-5)
    end
  end)

  it("reaches the mass of a robust prior with a very large b", function()
    -- With k = 1, B(g) tends to Q^(-N/2) / sqrt(g), and g / b has the density (1 + u)^(-3/2) / 2.
    local log_bf = coef_prior.robust { b = 1e40, rho = 1 }:log_bf { n = 20, k = 1, q = 0.5 }
    near(9.5 * math.log(2) - math.log(1e40) / 2, log_bf, 1e-9)
  end)

  it("is the same from the search's tables as from the integral", function()
    local priors = {
      coef_prior.g(), coef_prior.empirical_bayes(), coef_prior.bic(), WRITTEN[6], table.unpack(MIXTURES),
    }
    local rng = varsel.rng(3)
    -- The tables are finer above 5,000 rows.
    for _, n in ipairs { 8, 60, 5000, 5001, 200000 } do
      local beta = { 3 / math.sqrt(n), n == 60 and 1e6 or 0, 1 / math.sqrt(n) }
      local data = varsel.simulate { n = n, d = 6, beta = beta, rng = rng }.data
      for _, prior in ipairs(priors) do
        local fit = varsel.select {
          data = data, formula = "y ~ .", coef_prior = prior, model_prior = varsel.model_prior.uniform(),
        }
        local models = fit:top(64)
        for _, model in ipairs(models) do
          model.log_mass = model.log_bf
        end
        local best = fit:best().probability
        near(problems.normalise(models, 6), fit:inclusion(), n == 60 and 1e-7 or 1e-9, tostring(prior))
        near(models[1].probability, best, n == 60 and 1e-7 or 1e-9)
      end
    end
  end)
end)

describe("a mistaken coefficient prior", function()
  local function under(log_density)
    return function()
      coef_prior.g_mixture { log_density = log_density }:log_bf { n = 20, k = 2, r2 = 0.5 }
    end
  end

  it("is refused with the feasible range", function()
    fails(function() coef_prior.hyper_g { a = 2 } end, "varsel.coef_prior.hyper_g: a = 2", "above 2")
    fails(function() coef_prior.g { g = "N" } end, 'g = "N"', '"benchmark"')
    fails(function() coef_prior.bic { penalty = 3 } end, "no options")
    fails(function() coef_prior.robust { rho = 0.01 }:log_bf { n = 19, k = 1, r2 = 0.5 } end, "b / (b + n) = 0.05")
    fails(function() coef_prior.g { g = "d2" }:log_bf { n = 9, k = 1, r2 = 0.5 } end, "d is missing")
    fails(function() coef_prior.robust():log_bf { n = 9, k = 8, r2 = 0.5 } end, "k = 8", "at most 7")
    fails(function() coef_prior.fbf():log_bf { n = 9, k = 1, r2 = 0.5 } end, "not on r2 alone")
  end)

  it("is refused if its density does not integrate, raises or is not a number", function()
    fails(under(function(g) return -math.log(1 + g) end), "does not integrate", "large arguments")
    fails(under(function(g) return -math.log(g) - g end), "does not integrate", "lower end")
    fails(under(function() return -math.huge end), "does not integrate", "zero")
    fails(under(function() return 0 / 0 end), "log_density(", "NaN")
    fails(under(function() error "my own mistake" end), "my own mistake")
  end)
end)
