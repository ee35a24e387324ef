-- Another prior, mixed with a share of Scott and Berger's, so that no size is all but ruled out.

local check = require "varsel.check"
local core = require "varsel.core"
local generalised_beta = require "varsel.model_prior.generalised_beta"
local resolve = require "varsel.model_prior.resolve"
local settings = require "varsel.model_prior.settings"
local text = require "varsel.text"

local hedged = resolve.new_family "hedged"

local DEFAULT_SHARE = 0.05

---@param main varsel.ModelPrior
---@param share any
---@return table
function hedged.new(main, share)
  settings.refuse_by_order(main, "be hedged")
  if share == nil then
    share = DEFAULT_SHARE
  end
  check.number(share, "share", { at_least = 0, at_most = 1 })
  return {
    family = "hedged",
    given = { share = share },
    parts = { main },
    costs = main.costs,
    dilution = main.dilution,
    description = main.description .. ":hedged(" .. text.show(share) .. ")",
    label = main.label .. ":hedged(" .. text.number(share) .. ")",
  }
end

---`generalised_beta():hedged()`, the default on terms without parents.
---@return table
function hedged.default()
  return hedged.new(generalised_beta.new())
end

---@param prior varsel.ModelPrior
---@param d integer
---@return table<string, any>
function hedged.parameters(prior, d)
  local parameters = resolve.inherited_parameters(prior, d)
  local share = prior.given.share
  parameters.share = share + (1 - share) * (parameters.share or 0)
  if share > 0 then
    parameters.max_size = nil
  end
  return parameters
end

---@param prior varsel.ModelPrior
---@param d integer
---@return varsel.Vector
function hedged.log_masses(prior, d)
  local share = prior.given.share
  local main = resolve.log_masses(prior.parts[1], d)
  if share == 0 then
    return main
  end
  local scott_berger = core.beta_binomial_prior(1, 1, d)
  if share == 1 then
    return scott_berger
  end
  return core.mix_sizes(main, math.log(1 - share), core.mix_sizes(scott_berger, math.log(share)))
end

return hedged
