-- A weighted average of model priors.

local check = require "varsel.check"
local core = require "varsel.core"
local prior_class = require("varsel.model_prior.prior").class
local resolve = require "varsel.model_prior.resolve"
local settings = require "varsel.model_prior.settings"
local text = require "varsel.text"

local mixture = resolve.new_family "mixture"

---@param entry any `{ weight, prior }`, by position or by name
---@param name string
---@return number weight
---@return varsel.ModelPrior
local function read_part(entry, name)
  if type(entry) ~= "table" then
    check.reject(entry, name, "a pair { weight, prior }")
  end
  local weight, prior
  if rawlen(entry) == 0 then
    local named = check.options(entry, { "weight", "prior" })
    weight, prior = named.weight, named.prior
  else
    local pair = check.sequence(entry, name)
    if #pair > 2 then
      check.fail("%s has %s items, but it must be a pair { weight, prior }", name, #pair)
    end
    weight, prior = pair[1], pair[2]
  end
  check.number(weight, "the weight of " .. name, { at_least = 0, at_most = 1e100 })
  local part = prior_class.open(prior, "the prior of " .. name)
  settings.refuse_by_order(part, "be part of a mixture")
  if part.costs then
    check.fail("%s has costs; put them on the mixture instead, as in mixture{ ... }:with_cost{ ... }", name)
  end
  if part.dilution then
    check.fail("%s is diluted; dilute the mixture instead, as in mixture{ ... }:diluted()", name)
  end
  return weight, part
end

---@param entries any
---@return table
function mixture.new(entries)
  local weights, parts, shown, labels, total = {}, {}, {}, {}, 0.0
  for i, entry in ipairs(check.sequence(entries, "the list of parts")) do
    weights[i], parts[i] = read_part(entry, "part " .. i)
    shown[i] = "{ " .. text.show(weights[i]) .. ", " .. parts[i].description .. " }"
    labels[i] = text.number(weights[i]) .. "*" .. parts[i].label
    total = total + weights[i]
  end
  if total == 0 then
    check.fail "a mixture needs at least one part { weight, prior } with a weight above 0"
  end
  for i, weight in ipairs(weights) do
    weights[i] = weight / total
  end
  local label = "mixture(" .. table.concat(labels, "+") .. ")"
  return {
    family = "mixture",
    given = { weights = weights },
    parts = parts,
    description = "mixture{ " .. table.concat(shown, ", ") .. " }",
    label = #label <= 48 and label or "mixture",
  }
end

---@param prior varsel.ModelPrior
---@return { weights: number[] }
function mixture.parameters(prior)
  return { weights = prior.given.weights }
end

---@param prior varsel.ModelPrior
---@param d integer
---@return varsel.Vector
function mixture.log_masses(prior, d)
  local sum
  for i, weight in ipairs(prior.given.weights) do
    if weight > 0 then
      sum = core.mix_sizes(resolve.log_masses(prior.parts[i], d), math.log(weight), sum)
    end
  end
  return sum
end

return mixture
