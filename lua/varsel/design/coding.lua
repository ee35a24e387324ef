-- The columns of one term: products of numeric variables and of indicators of levels.

local algebra = require "varsel.formula.algebra"
local check = require "varsel.check"
local core = require "varsel.core"
local matrix = require "varsel.matrix"
local rows = require "varsel.design.rows"
local text = require "varsel.text"

local coding = {}

local MAX_TERM_COLUMNS = 2000

---@class varsel.CodedTerm
---@field name string
---@field variables varsel.Vector[]
---@field picks integer[][] for each column, the level of each variable; 0 for a numeric one
---@field dropped_picks? integer[][] likewise, for the columns that were dropped as aliased
---@field column_names string[]
---@field block varsel.Matrix

---The first level that each variable of a term gives a column: 2 in treatment coding, and 0 if it
---is numeric. As in R, a factor keeps its first level if no other term stands in for it, so that
---x:g without x is a slope for every group.
---@param term varsel.Term
---@param values varsel.Column[] by variable
---@param present table<integer|string, varsel.Term>
---@param name string
---@return integer[] first
---@return integer columns
function coding.plan(term, values, present, name)
  local first, count = {}, 1.0
  for i, number in ipairs(term) do
    local levels = values[number].levels
    first[i] = not levels and 0 or (#term == 1 or present[algebra.without(term, i).key]) and 2 or 1
    count = count * (levels and #levels - first[i] + 1 or 1)
  end
  if count > MAX_TERM_COLUMNS then
    check.fail("the term %s has %s columns, past the limit of %s; drop it, or merge levels", name, text.count(count),
      text.count(MAX_TERM_COLUMNS))
  end
  return first, math.floor(count)
end

---A term with no columns is one column of zeros, so that it keeps its place.
---@param count integer of rows
---@param variables varsel.Vector[]
---@param picks integer[][]
---@return varsel.Matrix
function coding.expand(count, variables, picks)
  if #picks == 0 then
    return core.zeros(count, 1)
  end
  return core.expand { rows = count, variables = variables, picks = matrix.from(picks, "picks") }
end

---@param name string
---@param block varsel.Matrix
---@param kept varsel.KeptRows
function coding.refuse_overflow(name, block, kept)
  local found, i = core.find_value({ block }, "infinite")
  if found then
    check.fail("%s is too large to hold in row %s; rescale its variables", name, rows.number(kept, i))
  end
end

---Columns are named and ordered as in R, the first variable's level changing fastest.
---@param name string
---@param term varsel.Term
---@param first integer[] from `plan`
---@param formula varsel.Formula
---@param values varsel.Column[]
---@param kept varsel.KeptRows
---@return varsel.CodedTerm
function coding.code(name, term, first, formula, values, kept)
  local picks, names, vectors = { {} }, { "" }, {}
  for i, number in ipairs(term) do
    local levels, longer, longer_names = values[number].levels, {}, {}
    local prefix = (i > 1 and ":" or "") .. formula.variables[number].name
    for level = first[i], levels and #levels or 0 do
      for k, pick in ipairs(picks) do
        longer[#longer + 1] = table.move(pick, 1, i - 1, 1, { [i] = level })
        longer_names[#longer] = names[k] .. prefix .. (levels and levels[level] or "")
      end
    end
    picks, names, vectors[i] = longer, longer_names, values[number].values
  end
  local block = coding.expand(kept.count, vectors, picks)
  coding.refuse_overflow(name, block, kept)
  return { name = name, variables = vectors, picks = picks, column_names = names, block = block }
end

---Drops the columns that are combinations of the intercept, the given blocks and earlier columns.
---@param coded varsel.CodedTerm
---@param given varsel.Matrix[] added to
---@param design varsel.Design
function coding.drop_aliased(coded, given, design)
  local before = 0
  for _, block in ipairs(given) do
    before = before + select(2, core.shape(block))
  end
  given[#given + 1] = coded.block
  local reduction = core.reduce { y = design.y, weights = design.weights, fixed = given, columns = {} }
  local independent, picks, names, dropped_picks, dropped = {}, {}, {}, {}, {}
  for _, j in ipairs(reduction.kept_fixed) do
    independent[j - before] = true
  end
  for j, name in ipairs(coded.column_names) do
    table.insert(independent[j] and picks or dropped_picks, coded.picks[j])
    table.insert(independent[j] and names or dropped, name)
  end
  -- Once the rows run out every column is a combination of others, which says nothing about it.
  if #dropped > 0 and reduction.k0 < design.rows_used then
    coded.picks = picks
    coded.dropped_picks = dropped_picks
    coded.column_names = names
    coded.block = coding.expand(design.rows_used, coded.variables, picks)
    local others = design.fixed[1] and "its parents or the `always` terms" or "its parents"
    design.notes[#design.notes + 1] = picks[1]
        and ("Dropped from %s, as empty or aliased with the rest of it or %s: %s."):format(coded.name, others,
          text.list(dropped))
      or ("Dropped all of %s, as empty or aliased with %s."):format(coded.name, others)
  end
end

return coding
