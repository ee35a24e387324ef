-- The columns of one term: products of numeric variables and of indicators of levels.

local absorption = require "varsel.design.absorption"
local algebra = require "varsel.formula.algebra"
local bases = require "varsel.design.bases"
local check = require "varsel.check"
local core = require "varsel.core"
local matrix = require "varsel.matrix"
local rows = require "varsel.design.rows"
local text = require "varsel.text"

local coding = {}

local MAX_TERM_COLUMNS = 2000

---@class varsel.CodedTerm
---@field name string
---@field variables varsel.Matrix[] a vector each, or the columns of a basis
---@field picks integer[][] for each column, the level or basis column of each variable; 0 for one column
---@field dropped_picks? integer[][] likewise, for the columns that were dropped as aliased
---@field column_names string[]
---@field block varsel.Matrix

---@param value varsel.TermVariable
---@return integer pick its last level or basis column; 0 if it is one numeric column
local function last_pick(value)
  if value.levels then
    return #value.levels
  end
  local width = value.basis and bases.width(value.basis) or 1
  return width > 1 and width or 0
end

---The first pick that each variable of a term gives a column: 2 in treatment coding, 1 for a basis and
---0 for one numeric column. As in R, a factor keeps its first level if no other term stands in for it,
---so that x:g without x is a slope for every group.
---@param term varsel.Term
---@param values varsel.TermVariable[] by variable
---@param present table<integer|string, varsel.Term>
---@param name string
---@return integer[] first
---@return integer columns
function coding.plan(term, values, present, name)
  local first, count = {}, 1.0
  for i, number in ipairs(term) do
    local last = last_pick(values[number])
    local has_reference = values[number].levels and (#term == 1 or present[algebra.without(term, i).key])
    first[i] = has_reference and 2 or math.min(last, 1)
    count = count * (last - first[i] + 1)
  end
  if count > MAX_TERM_COLUMNS then
    check.fail("the term %s has %s columns, past the limit of %s; drop it, or merge levels", name, text.count(count),
      text.count(MAX_TERM_COLUMNS))
  end
  return first, math.floor(count)
end

---A term with no columns is one column of zeros, so that it keeps its place.
---@param count integer of rows
---@param variables varsel.Matrix[]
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
---@param values varsel.TermVariable[]
---@param kept varsel.KeptRows
---@return varsel.CodedTerm
function coding.code(name, term, first, formula, values, kept)
  local picks, names, vectors = { {} }, { "" }, {}
  for i, number in ipairs(term) do
    local value = values[number]
    local longer, longer_names = {}, {}
    local prefix = (i > 1 and ":" or "") .. formula.variables[number].name
    for level = first[i], last_pick(value) do
      local suffix = value.levels and value.levels[level] or level > 0 and tostring(level) or ""
      for k, pick in ipairs(picks) do
        longer[#longer + 1] = table.move(pick, 1, i - 1, 1, { [i] = level })
        longer_names[#longer] = names[k] .. prefix .. suffix
      end
    end
    picks, names = longer, longer_names
    vectors[i] = bases.columns(value.basis, value.values)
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
  local reduction = absorption.reduce(design, { y = design.y, weights = design.weights, fixed = given, columns = {} })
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
    local others = (design.fixed[1] or design.absorbed) and "its parents or the `always` terms" or "its parents"
    design.notes[#design.notes + 1] = picks[1]
        and ("Dropped from %s, as empty or aliased with the rest of it or %s: %s."):format(coded.name, others,
          text.list(dropped))
      or ("Dropped all of %s, as empty or aliased with %s."):format(coded.name, others)
  end
end

return coding
