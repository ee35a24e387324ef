-- Sets of columns that span fewer dimensions than their number, as a total and its parts do.

local core = require "varsel.core"

local dependent_sets = {}

---@class varsel.DependentSet
---@field columns integer[]
---@field rank integer

---@param set_of table<integer, varsel.DependentSet> by column
---@param set varsel.DependentSet
---@param other varsel.DependentSet
local function absorb(set_of, set, other)
  set.rank = set.rank + other.rank
  for _, column in ipairs(other.columns) do
    table.insert(set.columns, column)
    set_of[column] = set
  end
end

---The columns that chains of dependencies link. None are known with more columns than rows.
---@param reduction varsel.Reduction
---@return table<integer, varsel.DependentSet> by column
local function link_columns(reduction)
  local set_of = {}
  for _, dependency in ipairs(reduction.dependencies) do
    local set = { columns = { dependency.column }, rank = 0 }
    set_of[dependency.column] = set
    for _, partner in ipairs(dependency.partners) do
      if set_of[partner] ~= set then
        absorb(set_of, set, set_of[partner] or { columns = { partner }, rank = 1 })
      end
    end
    core.poll()
  end
  return set_of
end

---The terms of one column in sets whose whole span the model holds with at least that probability.
---A model holds at most `rank` terms of a set, so the chance that it holds fewer is at most the rank
---less the sum of their probabilities. Copies are the case of rank 1.
---@param problem varsel.Problem
---@param inclusion number[] by term
---@param least number
---@return table<integer, boolean> by term
function dependent_sets.probably_spanned(problem, inclusion, least)
  local set_of = link_columns(problem.reduction)
  local set_of_term, expected_size, column = {}, {}, 1
  for term, width in ipairs(problem.widths) do
    local set = width == 1 and set_of[column]
    if set then
      set_of_term[term] = set
      expected_size[set] = (expected_size[set] or 0) + inclusion[term]
    end
    column = column + width
  end
  local is_spanned = {}
  for term, set in pairs(set_of_term) do
    is_spanned[term] = 1 - (set.rank - expected_size[set]) >= least
  end
  return is_spanned
end

---@param problem varsel.Problem
---@param terms integer[]
---@return integer[] those that have a column in some dependency, for all that the reduction knows
function dependent_sets.suspects(problem, terms)
  local is_suspect, before = {}, 0
  for term, width in ipairs(problem.widths) do
    for column = before + 1, before + width do
      is_suspect[term] = is_suspect[term] or core.get(problem.reduction.min_pivot, column) > 0
    end
    before = before + width
  end
  local suspects = {}
  for _, term in ipairs(terms) do
    if is_suspect[term] then
      suspects[#suspects + 1] = term
    end
  end
  return suspects
end

return dependent_sets
