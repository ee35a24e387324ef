-- A prior on the terms without parents, and then one on each order of interactions given those before.
-- Only the first is a choice, so this file holds that; the rest is in csrc/prior/model/by_order.h.

local check = require "varsel.check"
local core = require "varsel.core"
local hedged = require "varsel.model_prior.hedged"
local prior_class = require("varsel.model_prior.prior").class
local resolve = require "varsel.model_prior.resolve"
local settings = require "varsel.model_prior.settings"
local truncated = require "varsel.model_prior.truncated"

local by_order = resolve.new_family "by_order"

---@param options any
---@return table
function by_order.new(options)
  local given = check.options(options, { "first" }).first
  local first = given == nil and prior_class.new(hedged.default()) or prior_class.open(given, "first")
  settings.refuse_by_order(first, "be the first of another")
  return {
    family = "by_order",
    given = {},
    parts = { first },
    costs = first.costs,
    dilution = first.dilution,
    description = "by_order{ first = " .. first.description .. " }",
    label = given == nil and "by_order" or "by_order(" .. first.label .. ")",
  }
end

---@param prior varsel.ModelPrior
---@param d integer
---@return table<string, any>
function by_order.parameters(prior, d)
  if prior.given.max_size then
    return truncated.parameters(prior, d)
  end
  return resolve.parameters(prior.parts[1], d)
end

---Where no term has parents, the prior is its `first`.
---@param prior varsel.ModelPrior
---@param d integer
---@return varsel.Vector
function by_order.log_masses(prior, d)
  if prior.given.max_size then
    return truncated.log_masses(prior, d)
  end
  return resolve.log_masses(prior.parts[1], d)
end

---What a search is given where some terms have parents.
---@param prior varsel.ModelPrior
---@param d integer
---@param parentless integer
---@return varsel.Vector log_prior by total size: 0, or minus infinity past a truncation
---@return varsel.Vector first_order the log mass of one set of terms without parents, by its size
function by_order.tables(prior, d, parentless)
  local first_order = resolve.log_masses(prior.parts[1], parentless)
  local max_size = prior.given.max_size
  if not max_size then
    return core.zeros(d + 1, 1), first_order
  end
  resolve.log_masses(prior, parentless) -- raises if the truncation leaves no mass
  local log_prior = {}
  for k = 0, d do
    log_prior[k + 1] = k <= max_size and 0 or -math.huge
  end
  return core.vector(log_prior), first_order
end

return by_order
