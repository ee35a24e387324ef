-- A model prior as a value: its methods, and what the rest of varsel asks of it.

local check = require "varsel.check"
local core = require "varsel.core"
local object = require "varsel.object"
local resolve = require "varsel.model_prior.resolve"
local rng = require "varsel.rng"
local tables = require "varsel.tables"
local text = require "varsel.text"

local MOST_TERMS = 10000000
local COSTS = { at_least = -1000, at_most = 1000 }
local MOST_DILUTION = 100
local LONGEST_DESCRIPTION = 1000

---@class varsel.ModelPrior
---@field family string
---@field given table<string, any> the family's settings
---@field parts varsel.ModelPrior[] the priors that it is made of, if any; their costs are not read
---@field costs? table<string, number>
---@field dilution? number the power of a model's determinant; like costs, not read in `parts`
---@field description string
---@field label string
---@field is_default? true nobody named it, so a fit to other terms chooses its default afresh
local Prior = {}

local class = object.class("prior", Prior, "a model prior, such as varsel.model_prior.loss()")

local prior = { Prior = Prior, class = class }

---@param description string
---@return string
local function shorten(description)
  if #description <= LONGEST_DESCRIPTION then
    return description
  end
  return description:sub(1, LONGEST_DESCRIPTION):gsub("[\128-\255]+$", "") .. "..."
end

---The value that users hold. Its texts are cut, since each mixture of mixtures could double them.
---@param fields table
---@return varsel.ModelPrior
function prior.seal(fields)
  fields.description, fields.label = shorten(fields.description), shorten(fields.label)
  return class.seal(fields)
end

---@param d any
---@return integer
function prior.check_d(d)
  return check.integer(d, "d", 0, MOST_TERMS)
end

---The log mass of one model of k terms among d. Under costs, the log of the mean mass of such models.
---@param k integer
---@param d integer
---@return number
function Prior:log_mass(k, d)
  d = prior.check_d(d)
  k = check.integer(k, "k", 0, d)
  return core.get(resolve.mean_masses(self, d), k + 1)
end

---The probability of each size, keyed from 0 to d.
---@param d integer
---@return table<integer, number>
function Prior:size_pmf(d)
  d = prior.check_d(d)
  local pmf = core.values(resolve.sizes(self, d).probability)
  table.move(pmf, 1, d + 2, 0)
  return pmf
end

---A row for each size: `size`, `probability`, `cumulative` and `log_mass`.
---@param d integer
---@return varsel.Frame
function Prior:size_table(d)
  d = prior.check_d(d)
  local sizes = resolve.sizes(self, d)
  return require("varsel.frame.class").from_columns(
    { "size", "probability", "cumulative", "log_mass" },
    { sizes.size, sizes.probability, sizes.cumulative, resolve.mean_masses(self, d) },
    { formats = { size = 0 } }
  )
end

---The expected number of terms.
---@param d integer
---@return number
function Prior:mean(d)
  return (resolve.moments(self, prior.check_d(d)))
end

---The variance of the number of terms.
---@param d integer
---@return number
function Prior:variance(d)
  return (select(2, resolve.moments(self, prior.check_d(d))))
end

---The family's parameters, once calibrated to d terms.
---@param d integer
---@return table<string, any>
function Prior:parameters(d)
  return tables.deep_copy(resolve.parameters(self, prior.check_d(d)))
end

---A random model: the indices of its terms, in increasing order.
---@param d integer
---@param generator varsel.Rng
---@return integer[]
function Prior:draw(d, generator)
  d = prior.check_d(d)
  return core.draw_model(rng.stream(generator), resolve.sizes(self, d).cumulative, resolve.costs(self, d))
end

---This prior, given that the model has at most `max_size` terms.
---@param max_size integer
---@return varsel.ModelPrior
function Prior:truncate(max_size)
  return prior.seal(require("varsel.model_prior.truncated").new(self, check.integer(max_size, "max_size", 0)))
end

---This prior, mixed with a share of `scott_berger()`.
---@param share? number 0.05 by default
---@return varsel.ModelPrior
function Prior:hedged(share)
  return prior.seal(require("varsel.model_prior.hedged").new(self, share))
end

---This prior, with the mass of each model that holds a named term multiplied by e^(-loss).
---@param losses table<string, number>
---@return varsel.ModelPrior
function Prior:with_cost(losses)
  if type(losses) ~= "table" then
    check.reject(losses, "costs", "a table of losses by term, such as { x1 = 2 }")
  end
  local costs = tables.deep_copy(self.costs or {})
  local added = {}
  for term, loss in next, losses do
    if type(term) ~= "string" then
      check.fail("the cost %s has no term; write costs as in { x1 = 2 }", text.show(loss))
    end
    added[term] = check.number(loss, "the cost of " .. term, COSTS)
    costs[term] = check.number((costs[term] or 0) + loss, "the total cost of " .. term, COSTS)
  end
  local shown = text.sorted_keys(added)
  for i, term in ipairs(shown) do
    shown[i] = (term:find "^[A-Za-z_][A-Za-z0-9_]*$" and term or "[" .. text.show(term) .. "]")
      .. " = " .. text.show(added[term])
  end
  return prior.seal {
    family = self.family,
    given = self.given,
    parts = self.parts,
    costs = next(costs) and costs,
    dilution = self.dilution,
    description = self.description .. (#shown > 0 and ":with_cost{ " .. table.concat(shown, ", ") .. " }" or ""),
    label = self.label .. (#shown > 0 and not self.costs and "+costs" or ""),
  }
end

---This prior, with each model's mass multiplied by a power of the determinant of its columns' correlations.
---@param power? number 1 by default
---@return varsel.ModelPrior
function Prior:diluted(power)
  if power == nil then
    power = 1
  end
  check.number(power, "power", { at_least = 0, at_most = MOST_DILUTION })
  local total = check.number((self.dilution or 0) + power, "the total power", { at_most = MOST_DILUTION })
  return prior.seal {
    family = self.family,
    given = self.given,
    parts = self.parts,
    costs = self.costs,
    dilution = total > 0 and total or nil,
    description = self.description .. ":diluted(" .. text.show(power) .. ")",
    label = self.label .. ":diluted(" .. text.number(power) .. ")",
  }
end

---@return string
function Prior:__tostring()
  return self.description
end

---How many of the design's terms have no parents.
---@param design varsel.Design
---@return integer
function prior.count_parentless(design)
  local count = #design.terms
  for _, parents in pairs(design.parents) do
    if parents[1] then
      count = count - 1
    end
  end
  return count
end

---The prior on a design's terms, without its costs, as a search takes it.
---@param fields varsel.ModelPrior
---@param design varsel.Design
---@return varsel.Vector log_prior
---@return varsel.Vector? first_order only if the prior is by order, and some terms have parents
function prior.tables(fields, design)
  local d = #design.terms
  local parentless = prior.count_parentless(design)
  if fields.family == "by_order" and parentless < d then
    return resolve.family("by_order").tables(fields, d, parentless)
  end
  return resolve.log_masses(fields, d)
end

return prior
