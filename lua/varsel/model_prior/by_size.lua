-- Any distribution of the model's size, spread evenly over the models of each size.

local check = require "varsel.check"
local core = require "varsel.core"
local resolve = require "varsel.model_prior.resolve"
local settings = require "varsel.model_prior.settings"

local by_size = resolve.new_family "by_size"

local OPTIONS = { "log_weight" }

---@param options any
---@return table
function by_size.new(options)
  local given = check.options(options, OPTIONS)
  check.type(given.log_weight, "log_weight", "function")
  local fields = settings.fields("by_size", "by_size", given, OPTIONS)
  fields.label = "by_size"
  return fields
end

---@param prior varsel.ModelPrior
---@param d integer
---@return varsel.Vector
function by_size.log_masses(prior, d)
  local log_weights, any = {}, false
  for k = 0, d do
    log_weights[k + 1] = settings.call(prior, "log_weight", -math.huge, k, d)
    any = any or log_weights[k + 1] > -math.huge
    if k % 1024 == 1023 then
      core.poll()
    end
  end
  if not any then
    settings.fail(prior, "log_weight is -math.huge at every size from 0 to d = %s; some size must have mass", d)
  end
  return core.spread_sizes(core.vector(log_weights))
end

return by_size
