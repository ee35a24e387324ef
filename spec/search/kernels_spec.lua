-- Large stubs have quicker ways to Q and to log B than small ones. Each listed model's log Bayes factor is
-- found anew by QR and quadrature, so their masses, summed, check both.

local support = require "spec.support"
local varsel = require "varsel"

local coef_prior = varsel.coef_prior

local function simulated(n, correlation, factors)
  local beta = { 0.6, -0.4, 0.2 }
  local data = varsel.simulate { n = n, d = 13, correlation = correlation, beta = beta, rng = varsel.rng(n) }.data
  for j = 1, factors or 0 do
    data = data:with("x" .. j, function(row)
      return "l" .. math.floor(3 * row["x" .. j]) % 3
    end)
  end
  return data
end

describe("the kernels for large stubs", function()
  for name, case in pairs {
    ["on well-conditioned columns"] = { data = simulated(200, 0.3) },
    ["on ill-conditioned columns"] = { data = simulated(60, 0.999999) },
    ["on factors"] = { data = simulated(300, 0.3, 13) },
    ["across the kink of empirical Bayes"] = { data = simulated(25, 0), coef_prior = coef_prior.empirical_bayes() },
  } do
    it("give the masses of the models one by one, " .. name, function()
      local options = { formula = "y ~ .", data = case.data, coef_prior = case.coef_prior }
      options.model_prior = varsel.model_prior.uniform()
      local fit = varsel.select(options)
      local models = fit:top(1 << 13)
      local total, inclusion = 0, {}
      for _, model in ipairs(models) do
        local mass = math.exp(model.log_bf - models[1].log_bf)
        total = total + mass
        for _, term in ipairs(model.terms) do
          inclusion[term] = (inclusion[term] or 0) + mass
        end
      end
      for term, mass in pairs(inclusion) do
        inclusion[term] = mass / total
      end
      for _, instruction_set in ipairs(varsel.instruction_sets()) do
        options.instruction_set = instruction_set
        support.near(inclusion, varsel.select(options):inclusion(), 1e-10)
      end
    end)
  end
end)
