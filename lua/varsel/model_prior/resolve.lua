-- A prior is a recipe until it meets a number of terms, d. This file follows the recipe.

local check = require "varsel.check"
local core = require "varsel.core"
local tables = require "varsel.tables"
local text = require "varsel.text"

---What a kind of prior must be able to do. Only `log_masses` is required.
---@class varsel.PriorFamily
---@field parameters? fun(prior: varsel.ModelPrior, d: integer): table<string, any>
---@field log_masses fun(prior: varsel.ModelPrior, d: integer, parameters: table<string, any>): varsel.Vector
---@field moments? fun(parameters: table<string, any>, d: integer): number, number the size's mean and variance

---What is known so far of one prior at one d.
---@class varsel.ResolvedPrior
---@field d integer
---@field parameters table<string, any>
---@field log_masses? varsel.Vector without costs
---@field costs? varsel.Vector
---@field mean_masses? varsel.Vector with costs
---@field sizes? varsel.SizeDistribution with costs

local resolve = {}

---Whoever makes a prior has loaded the module of its family.
---@type table<string, any>
local families = {}

---The table for a family's module to fill.
---@param name string
---@return table
function resolve.new_family(name)
  families[name] = {}
  return families[name]
end

---@param name string
---@return any
function resolve.family(name)
  return families[name]
end

---Each prior remembers its latest d, so that a loop over sizes or draws builds one table.
---@type table<varsel.ModelPrior, varsel.ResolvedPrior>
local latest = setmetatable({}, { __mode = "k" })

---@param prior varsel.ModelPrior
---@param d integer
---@return varsel.ResolvedPrior
local function at(prior, d)
  local resolved = latest[prior]
  if not resolved or resolved.d ~= d then
    local parameters = resolve.family(prior.family).parameters
    resolved = { d = d, parameters = parameters and parameters(prior, d) or {} }
    latest[prior] = resolved
  end
  return resolved
end

---@param prior varsel.ModelPrior
---@param d integer
---@return table<string, any>
function resolve.parameters(prior, d)
  return at(prior, d).parameters
end

---A copy of the parameters of the one prior that this one is made from.
---@param prior varsel.ModelPrior
---@param d integer
---@return table<string, any>
function resolve.inherited_parameters(prior, d)
  return tables.copy(resolve.parameters(prior.parts[1], d))
end

---The log mass of one model of each size from 0 to d, without costs.
---@param prior varsel.ModelPrior
---@param d integer
---@return varsel.Vector
function resolve.log_masses(prior, d)
  local resolved = at(prior, d)
  resolved.log_masses = resolved.log_masses or resolve.family(prior.family).log_masses(prior, d, resolved.parameters)
  return resolved.log_masses
end

---j for a name from x1 to xd, as simulated columns have.
---@param name string
---@param d integer
---@return number?
function resolve.position(name, d)
  local j = tonumber(name:match "^x([1-9]%d*)$" or "")
  return j and j <= d and j or nil
end

---The cost of each of d terms that have no names. A cost named like a simulated column, x3 say,
---falls on that term; the rest fall on the first free terms, in the byte order of their names.
---@param costs table<string, number>
---@param d integer
---@return varsel.Vector
local function place_costs(costs, d)
  local names, placed, others = text.sorted_keys(costs), {}, {}
  if #names > d then
    check.fail("the prior has costs for %s (%s), but d = %s", text.counted(#names, "term"), text.list(names), d)
  end
  for _, name in ipairs(names) do
    local position = resolve.position(name, d)
    if position then
      placed[position] = costs[name]
    else
      others[#others + 1] = costs[name]
    end
  end
  local all, used = {}, 0
  for j = 1, d do
    used = placed[j] and used or used + 1
    all[j] = placed[j] or others[used] or 0
    if j % 65536 == 0 then
      core.poll()
    end
  end
  return core.vector(all)
end

---@param prior varsel.ModelPrior
---@param d integer
---@return varsel.Vector?
function resolve.costs(prior, d)
  local resolved = at(prior, d)
  resolved.costs = resolved.costs or prior.costs and place_costs(prior.costs, d)
  return resolved.costs
end

---The log of the mean mass of the models of each size, with costs.
---@param prior varsel.ModelPrior
---@param d integer
---@return varsel.Vector
function resolve.mean_masses(prior, d)
  local resolved, log_masses, costs = at(prior, d), resolve.log_masses(prior, d), resolve.costs(prior, d)
  resolved.mean_masses = resolved.mean_masses or costs and core.apply_costs(log_masses, costs) or log_masses
  return resolved.mean_masses
end

---@param prior varsel.ModelPrior
---@param d integer
---@return varsel.SizeDistribution
function resolve.sizes(prior, d)
  local resolved = at(prior, d)
  resolved.sizes = resolved.sizes or core.size_distribution(resolve.mean_masses(prior, d))
  return resolved.sizes
end

---@param prior varsel.ModelPrior
---@param d integer
---@return number mean
---@return number variance
function resolve.moments(prior, d)
  local closed_form = not prior.costs and resolve.family(prior.family).moments
  if closed_form then
    return closed_form(resolve.parameters(prior, d), d)
  end
  local sizes = resolve.sizes(prior, d)
  return sizes.mean, sizes.variance
end

return resolve
