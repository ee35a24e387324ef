-- A prior as it was saved: its table at one d, without the functions and parts that made it.

local resolve = require "varsel.model_prior.resolve"
local settings = require "varsel.model_prior.settings"

local tabulated = resolve.new_family "tabulated"

---@param prior varsel.ModelPrior
---@param d integer
---@return table given
function tabulated.capture(prior, d)
  return { d = d, parameters = resolve.parameters(prior, d), log_masses = resolve.log_masses(prior, d) }
end

---@param prior varsel.ModelPrior
---@param d integer
---@return table<string, any>
function tabulated.parameters(prior, d)
  if d ~= prior.given.d then
    settings.fail(prior, "this prior was saved as a table for d = %s; for d = %s, make it again", prior.given.d, d)
  end
  return prior.given.parameters
end

---@param prior varsel.ModelPrior
---@return varsel.Vector
function tabulated.log_masses(prior)
  return prior.given.log_masses
end

return tabulated
