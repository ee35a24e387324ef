-- A model prior as the plain data of a saved fit, and back.

local prior = require "varsel.model_prior.prior"
local resolve = require "varsel.model_prior.resolve"
local tables = require "varsel.tables"
local tabulated = require "varsel.model_prior.tabulated"

-- A file may name any of these families.
require "varsel.model_prior.bernoulli"
require "varsel.model_prior.beta_binomial"
require "varsel.model_prior.by_order"
require "varsel.model_prior.by_size"
require "varsel.model_prior.generalised_beta"
require "varsel.model_prior.hedged"
require "varsel.model_prior.hierarchical"
require "varsel.model_prior.loss"
require "varsel.model_prior.truncated"

local saved = {}

---The families that are made from one other prior. A file nests only so many of them.
local WRAPPERS = { by_order = true, hedged = true, truncated = true }
local MOST_SAVED_WRAPPERS = 4

---Whether the prior is saved as a recipe, which serves any d, or else as its table.
---@param fields varsel.ModelPrior
---@param depth integer how many priors wrap it
---@return boolean
local function keeps_recipe(fields, depth)
  if fields.parts then
    return WRAPPERS[fields.family] and depth < MOST_SAVED_WRAPPERS
  end
  for _, value in pairs(fields.given) do
    if type(value) == "function" then
      return false
    end
  end
  return true
end

---@param fields varsel.ModelPrior
---@param d integer
---@param depth integer
---@return table
local function freeze(fields, d, depth)
  local frozen = { description = fields.description, label = fields.label }
  if keeps_recipe(fields, depth) then
    frozen.family = fields.family
    frozen.given = tables.deep_copy(fields.given)
    frozen.parts = fields.parts and { freeze(fields.parts[1], d, depth + 1) }
  else
    frozen.family = "tabulated"
    frozen.given = tables.deep_copy(tabulated.capture(fields, d))
  end
  return frozen
end

---The fields, as plain data, of a prior that is the same on this design.
---@param fields varsel.ModelPrior
---@param design varsel.Design
---@return table
function saved.freeze(fields, design)
  local d = fields.family == "by_order" and prior.count_parentless(design) or #design.terms
  local frozen = freeze(fields, d, 0)
  frozen.costs = tables.deep_copy(fields.costs)
  frozen.dilution = fields.dilution
  frozen.is_default = fields.is_default
  return frozen
end

---Settings from a file go through the constructor that users' settings go through.
---@param frozen table that agrees with the schema
---@return varsel.ModelPrior
function saved.thaw(frozen)
  local fields = tables.deep_copy(frozen)
  if fields.parts then
    fields.parts = { saved.thaw(fields.parts[1]) }
  elseif fields.family ~= "tabulated" and not fields.given.density then
    fields.given = resolve.family(fields.family).new(fields.given).given
  end
  return prior.class.new(fields)
end

return saved
