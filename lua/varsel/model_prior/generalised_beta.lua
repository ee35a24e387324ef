-- The hierarchical loss-based prior: twice the inclusion probability is Beta(p, q).

local check = require "varsel.check"
local core = require "varsel.core"
local resolve = require "varsel.model_prior.resolve"
local settings = require "varsel.model_prior.settings"

local generalised_beta = resolve.new_family "generalised_beta"

local OPTIONS = { "mean", "variance", "sd", "p", "q" }

---@param options any
---@return table
function generalised_beta.new(options)
  local given = check.options(options, OPTIONS)
  settings.check_shapes(given, "p", "q")
  return settings.fields("generalised_beta", "generalised_beta", given, OPTIONS)
end

---@param prior varsel.ModelPrior
---@param d integer
---@return { p: number, q: number }
function generalised_beta.parameters(prior, d)
  local given, mean = prior.given, prior.given.mean
  if not mean then
    return { p = given.p, q = given.q }
  elseif mean >= d / 2 then
    settings.fail(prior, "mean = %s, but it must be above 0 and below d / 2 = %s", mean, d / 2)
  end
  -- The variance falls from `high` to the Binomial's as p + q grows.
  local low, high = mean * (1 - mean / d), mean * ((d + 1) / 2 - mean)
  local variance = settings.variance(prior, d, low, high)
  local p = variance and 2 * mean / d * (high - variance) / (variance - low) or given.p
  local parameters = {}
  parameters.p, parameters.q = settings.shapes_with_odds(mean / (d / 2 - mean), p, given.q)
  return parameters
end

---@param d integer
---@param parameters { p: number, q: number }
---@return varsel.Vector
function generalised_beta.log_masses(_, d, parameters)
  return core.generalised_beta_prior(parameters.p, parameters.q, d)
end

---@param parameters { p: number, q: number }
---@param d integer
---@return number mean
---@return number variance
function generalised_beta.moments(parameters, d)
  local total = parameters.p + 0.0 + parameters.q
  local omega = parameters.p / (2 * total)
  local omega_variance = omega * parameters.q / (2 * total) / (total + 1)
  return d * omega, d * omega * (1 - omega) + d * (d - 1) * omega_variance
end

return generalised_beta
