-- Which terms stand under which: a and b are the parents of a:b.

local algebra = require "varsel.formula.algebra"
local core = require "varsel.core"

local heredity = {}

---@param term integer[]
---@param position integer
---@return varsel.Term
function heredity.without(term, position)
  local rest = table.move(term, 1, #term, 1, {})
  table.remove(rest, position)
  rest.key = algebra.key(rest)
  return rest
end

---The terms of the formula whose variables are some of this one's, larger ones first, and the
---nearest among them: those that are part of no other.
---@param term varsel.Term
---@param present table<integer|string, varsel.Term> by key
---@return varsel.Term[] all
---@return varsel.Term[] nearest
function heredity.ancestors(term, present)
  local all, nearest, level, covered = {}, {}, { term }, {}
  for _ = 2, #term do
    local below, seen = {}, {}
    for _, above in ipairs(level) do
      for position = #above, 1, -1 do
        local part = heredity.without(above, position)
        below[#below + 1], seen[part.key] = not seen[part.key] and part or nil, true
        covered[part.key] = covered[part.key] or above ~= term and (present[above.key] or covered[above.key])
      end
    end
    for _, part in ipairs(below) do
      all[#all + 1] = present[part.key]
      nearest[#nearest + 1] = not covered[part.key] and present[part.key] or nil
    end
    level = below
    core.poll()
  end
  return all, nearest
end

---The candidates that a term needs: all of them if heredity is strong, or one if it is weak.
---@param kind "strong"|"weak"|"none"
---@param all varsel.Term[]
---@param nearest varsel.Term[]
---@param index_of table<integer|string, integer> of each candidate, by key; the other terms are in `always`
---@return integer[]?
function heredity.parents(kind, all, nearest, index_of)
  local parents = {}
  for _, parent in ipairs(kind == "strong" and all or kind == "weak" and nearest or {}) do
    if kind == "weak" and not index_of[parent.key] then
      return nil
    end
    parents[#parents + 1] = index_of[parent.key]
  end
  table.sort(parents)
  return parents[1] and parents
end

return heredity
