-- Model priors and simulated data, as they meet varsel.select.

local support = require "spec.support"
local varsel = require "varsel"

local model_prior, coef_prior = varsel.model_prior, varsel.coef_prior
local near = support.near

describe("the hierarchical rows of Villa and Lee's Tables 2 and 3", function()
  local hierarchical = model_prior.generalised_beta()

  local function hald(prior)
    return varsel.select { data = support.example "hald", formula = "y ~ .", model_prior = prior }
  end

  it("are not what eq. 18 gives", function()
    local fit = hald(hierarchical)
    near({ 2.17, 0.63 }, { fit:size().mean, fit:best().probability }, 0.005)
  end)

  it("follow from giving each model the probability of its whole size", function()
    local fit = hald(model_prior.by_size {
      log_weight = function(k, d)
        return math.log(hierarchical:size_pmf(d)[k]) + varsel.special.log_choose(d, k)
      end,
    })
    near({ 2.12, 0.67 }, { fit:size().mean, fit:best().probability }, 0.005)
    near({ x1 = 0.99, x2 = 0.75, x3 = 0.08, x4 = 0.30 }, fit:inclusion(), 0.006)
  end)
end)

-- If the truth is a draw from the prior, then given the data it is a draw from the posterior. So
-- each term's indicator less its inclusion probability has mean zero, under any weight that
-- depends on the data alone. The weight here shows over- or under-confidence.
describe("data simulated from the priors give calibrated inclusion probabilities", function()
  local on_models = model_prior.scott_berger():with_cost { x2 = 1 }
  for _, case in ipairs {
    { n = 12, coef_prior = coef_prior.robust() },
    { n = 4, coef_prior = coef_prior.g { g = 20 } },
    { n = 5, coef_prior = coef_prior.fbf() },
  } do
    it(("under %s with %d rows"):format(case.coef_prior, case.n), function()
      local rng, runs, sum, squares = varsel.rng(1), 600, 0, 0
      for _ = 1, runs do
        local truth = varsel.simulate {
          n = case.n, d = 4, correlation = 0.5, sigma = 3, rng = rng,
          model_prior = on_models, coef_prior = case.coef_prior,
        }
        local inclusion = varsel.select({
          data = truth.data, formula = "y ~ .", model_prior = on_models, coef_prior = case.coef_prior,
        }):inclusion()
        local score = 0
        for j, slope in ipairs(truth.beta) do
          local probability = inclusion["x" .. j]
          score = score + ((slope ~= 0 and 1 or 0) - probability) * (probability - 0.5)
        end
        sum, squares = sum + score, squares + score ^ 2
      end
      near(0, sum / math.sqrt(squares), 3.5)
    end)
  end
end)
