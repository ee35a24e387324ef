-- Equivalent terms: those that span the same space once the null model is projected out, as copies,
-- multiples, shifted copies and relabelled factors do. The data cannot tell them apart, so they share
-- the probability that one of them would have alone.

local core = require "varsel.core"
local model_average = require "varsel.fit.average"
local tables = require "varsel.tables"

local equivalence = {}

---@alias varsel.Groups table<integer, integer[]> for each term that has equivalents, one list of them all

---@param groups varsel.Groups
---@param first integer
---@param second integer
local function join(groups, first, second)
  local larger = groups[first] or { first }
  local smaller = groups[second] or { second }
  if larger == smaller then
    return
  end
  groups[first] = larger
  groups[second] = smaller
  if #larger < #smaller then
    larger, smaller = smaller, larger
  end
  for _, term in ipairs(smaller) do
    larger[#larger + 1] = term
    groups[term] = larger
  end
end

---@param groups varsel.Groups
---@param problem varsel.Problem
---@param lists integer[][] each ends with the term that it stands for
local function join_equal_spans(groups, problem, lists)
  if #lists < 2 then
    return
  end
  for place, leader in ipairs(core.equal_spans(problem, lists)) do
    if leader ~= place then
      local own, other = lists[place], lists[leader]
      join(groups, other[#other], own[#own])
    end
  end
end

---Under strong heredity a term never comes without its parents, so the span that counts includes theirs:
---with u = x + 1, the terms x:w and u:w differ only by w.
---@param problem varsel.Problem
---@return varsel.Groups
function equivalence.groups(problem)
  local alone, with_parents = {}, {}
  for term = 1, #problem.widths do
    alone[term] = { term }
    local parents = problem.heredity == "strong" and problem.parents[term]
    if parents then
      with_parents[#with_parents + 1] = tables.joined(parents, { term })
    end
  end
  local groups = {}
  join_equal_spans(groups, problem, alone)
  join_equal_spans(groups, problem, with_parents)
  return groups
end

---@param fit varsel.Fit
---@param members integer[]
---@return number
local function share_of_models(fit, members)
  local is_member = tables.set_of(members)
  local average = model_average(fit)
  local models = core.list_models(average.sample)
  local holding, total = 0, 0
  for i, weight in ipairs(core.values(average.sample.weights)) do
    total = total + weight
    for _, term in ipairs(models[i]) do
      if is_member[term] then
        holding = holding + weight
        break
      end
    end
  end
  return holding / total
end

---The probability that the model holds any of some equivalent terms, or a bound on the same side of 1/2.
---@param fit varsel.Fit
---@param members integer[]
---@param inclusion number[] by term
---@return number
function equivalence.probability(fit, members, inclusion)
  local sum, largest = 0, 0
  for _, term in ipairs(members) do
    sum = sum + inclusion[term]
    largest = math.max(largest, inclusion[term])
  end
  -- Only FBF gives mass to a model with two of them, and only if it has more columns than rows.
  local reduction = fit.problem.reduction
  local may_meet = fit.problem.coef_prior.max_columns > reduction.n - reduction.k0
  if may_meet and largest < 0.5 and sum >= 0.5 then
    return share_of_models(fit, members)
  end
  return sum
end

return equivalence
