-- The best models that a search kept, for where it cannot be passed over again.

local core = require "varsel.core"

local LEAST_PROBABILITY = 1e-5

---@param fit varsel.Fit
---@return integer[][] models those that are not negligible
---@return number[] probabilities
---@return number mass their sum
return function(fit)
  local log_weights = core.values(fit.found.best.weights)
  local models = {}
  local probabilities = {}
  local mass = 0
  for i, terms in ipairs(core.list_models(fit.found.best)) do
    local log_prior = core.get(fit.problem.log_prior, #terms + 1)
    local probability = math.exp(log_weights[i] + log_prior - fit.posterior.log_evidence)
    if probability >= LEAST_PROBABILITY then
      models[#models + 1] = terms
      probabilities[#models] = probability
      mass = mass + probability
    end
  end
  return models, probabilities, mass
end
