-- Another prior, given that the model has at most `max_size` terms.

local core = require "varsel.core"
local resolve = require "varsel.model_prior.resolve"
local settings = require "varsel.model_prior.settings"

local truncated = resolve.new_family "truncated"

---@param whole varsel.ModelPrior
---@param max_size integer
---@return table
function truncated.new(whole, max_size)
  local fields = {
    family = "truncated",
    given = { max_size = max_size },
    parts = { whole },
    costs = whole.costs,
    dilution = whole.dilution,
    description = whole.description .. ":truncate(" .. max_size .. ")",
    label = whole.label .. ":truncate(" .. max_size .. ")",
  }
  -- A prior by order has no table by size to cut, so it keeps the limit itself.
  if whole.family == "by_order" then
    fields.family = whole.family
    fields.parts = whole.parts
    fields.given.max_size = math.min(max_size, whole.given.max_size or max_size)
  end
  return fields
end

---@param prior varsel.ModelPrior
---@param d integer
---@return table<string, any>
function truncated.parameters(prior, d)
  local parameters = resolve.inherited_parameters(prior, d)
  parameters.max_size = math.min(prior.given.max_size, parameters.max_size or math.maxinteger)
  return parameters
end

---@param prior varsel.ModelPrior
---@param d integer
---@return varsel.Vector
function truncated.log_masses(prior, d)
  local max_size = prior.given.max_size
  return core.truncate_sizes(resolve.log_masses(prior.parts[1], d), max_size)
    or settings.fail(prior, "with d = %s no model of size %s or less has any mass; raise max_size", d, max_size)
end

return truncated
