-- Each term enters by itself, with probability omega.

local check = require "varsel.check"
local core = require "varsel.core"
local resolve = require "varsel.model_prior.resolve"
local settings = require "varsel.model_prior.settings"

local bernoulli = resolve.new_family "bernoulli"

local OPTIONS = { "omega" }

---@param options any
---@return table
function bernoulli.new(options)
  local given = check.options(options, OPTIONS)
  check.number(given.omega, "omega", { above = 0, below = 1 })
  return settings.fields("bernoulli", "bernoulli", given, OPTIONS)
end

---@param prior varsel.ModelPrior
---@return { omega: number }
function bernoulli.parameters(prior)
  return { omega = prior.given.omega }
end

---@param d integer
---@param parameters { omega: number }
---@return varsel.Vector
function bernoulli.log_masses(_, d, parameters)
  return core.loss_prior(math.log(1 - parameters.omega) - math.log(parameters.omega), d)
end

---@param parameters { omega: number }
---@param d integer
---@return number mean
---@return number variance
function bernoulli.moments(parameters, d)
  return d * parameters.omega, d * parameters.omega * (1 - parameters.omega)
end

return bernoulli
