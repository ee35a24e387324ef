-- Which rows a design keeps: those with no missing value and a positive weight.

local check = require "varsel.check"
local core = require "varsel.core"
local matrix = require "varsel.matrix"
local parser = require "varsel.formula.parser"
local text = require "varsel.text"

local rows = {}

local LISTED_ROWS, LISTED_COLUMNS = 8, 6

---What a design reads.
---@class varsel.Inputs
---@field count integer of rows
---@field blocks varsel.Matrix[] the weights among them
---@field weights? varsel.Vector
---@field describe fun(block: integer, column: integer): string
---@field dispensable? table<integer, string> by block, the names of the columns that only candidates read

---@class varsel.KeptRows
---@field count integer
---@field numbers? varsel.Vector nil when all are kept
---@field dropped integer for missing values

---A user's list or one-column matrix, as a vector that will not change.
---@param value any
---@param name string
---@param count integer the length it must have
---@param owner string what has that many rows
---@return varsel.Vector
function rows.vector(value, name, count, owner)
  local vector = core.view(matrix.from(value, name))
  local length, columns = core.shape(vector)
  if columns ~= 1 and length > 0 then
    check.fail("%s is a %s x %s matrix, but it must be one column", name, length, columns)
  elseif length ~= count then
    check.fail("%s has %s, but %s has %s", name, text.counted(length, "value"), owner, text.counted(count, "row"))
  end
  return vector
end

---@param block varsel.Matrix
---@param kept varsel.KeptRows
---@return varsel.Matrix
function rows.take(block, kept)
  return kept.numbers and core.take_rows(block, kept.numbers) or block
end

---The number in the source of kept row i.
---@param kept varsel.KeptRows
---@param i integer
---@return integer
function rows.number(kept, i)
  return kept.numbers and math.tointeger(core.get(kept.numbers, i)) or i
end

---Raises if a kept row holds an infinity.
---@param inputs varsel.Inputs
---@param kept varsel.KeptRows
function rows.refuse_infinities(inputs, kept)
  for b, block in ipairs(core.find_value(inputs.blocks, "infinite") and inputs.blocks or {}) do
    block = rows.take(block, kept)
    local found, i, j = core.find_value({ block }, "infinite")
    if found then
      check.fail("%s is %s in row %s, but it must be finite", inputs.describe(b, j), core.get(block, i, j),
        rows.number(kept, i))
    end
  end
end

---@param weights varsel.Vector
function rows.refuse_negative(weights)
  local found, row = core.find_value({ weights }, "negative")
  if found then
    check.fail("weights cannot be negative, but row %s has %s", row, core.get(weights, row))
  end
end

---@param inputs varsel.Inputs
---@param dropped integer
---@return string
local function dropped_note(inputs, dropped)
  local columns, listed = {}, {}
  for b, block in ipairs(inputs.blocks) do
    for j = 1, select(2, core.shape(block)) do
      if core.find_value({ core.view(block, j) }, "missing") then
        columns[#columns + 1] = inputs.describe(b, j)
      end
    end
  end
  local complete, row = core.complete_rows { rows = inputs.count, blocks = inputs.blocks, weights = {} }, 1
  while #listed < math.min(dropped, LISTED_ROWS) do
    local i = row - #listed
    if i > inputs.count - dropped or core.get(complete, i) ~= row then
      listed[#listed + 1] = tostring(row)
    end
    row = row + 1
  end
  if dropped > LISTED_ROWS then
    listed[#listed + 1] = text.count(dropped - LISTED_ROWS) .. " more"
  end
  return ("Dropped %s with missing values in %s: %s %s."):format(text.counted(dropped, "row"),
    text.list(columns, "or", LISTED_COLUMNS), dropped == 1 and "row" or "rows", text.list(listed))
end

---The dispensable columns that have gaps among the given rows, those with the most first.
---@param inputs varsel.Inputs
---@param numbers varsel.Vector
---@return { name: string, gaps: integer }[]
local function columns_with_gaps(inputs, numbers)
  local found = {}
  for b, name in pairs(inputs.dispensable) do
    local block = core.take_rows(inputs.blocks[b], numbers)
    local _, gaps = core.complete_rows { rows = core.shape(numbers), blocks = { block }, weights = {} }
    if gaps > 0 then
      found[#found + 1] = { name = name, gaps = gaps, block = b }
    end
  end
  table.sort(found, function(a, b)
    return a.gaps > b.gaps or a.gaps == b.gaps and a.block < b.block
  end)
  return found
end

---Raises if gaps in the candidates cost over half of the rows that the null model could use.
---@param inputs varsel.Inputs
---@param kept varsel.KeptRows
local function refuse_heavy_loss(inputs, kept)
  if 2 * kept.count >= inputs.count then
    return
  end
  local essential = {}
  for b, block in ipairs(inputs.blocks) do
    if not inputs.dispensable[b] then
      essential[#essential + 1] = block
    end
  end
  local numbers = core.complete_rows { rows = inputs.count, blocks = essential, weights = { inputs.weights } }
  local usable = core.shape(numbers)
  if 2 * kept.count >= usable then
    return
  end
  local columns, described = columns_with_gaps(inputs, numbers), {}
  for i, column in ipairs(columns) do
    described[i] = ("%s lacks %s"):format(text.show(column.name), text.counted(column.gaps, "value"))
  end
  check.fail('gaps in the candidates would drop %s of %s: %s; leave such columns out, as in "y ~ . - %s", fill '
    .. 'their gaps, or pass missing = "drop" to fit the %s left', text.count(usable - kept.count),
    text.counted(usable, "row"), text.list(described, "and", LISTED_COLUMNS), parser.quote(columns[1].name),
    text.counted(kept.count, "row"))
end

---@param inputs varsel.Inputs
---@param missing? "drop"|"error" by default rows are dropped, unless the dispensable columns cost over half of them
---@param notes string[] added to
---@return varsel.KeptRows
function rows.keep(inputs, missing, notes)
  local weights = { inputs.weights }
  if inputs.weights then
    rows.refuse_negative(inputs.weights)
  end
  if not core.find_value(inputs.blocks, "not finite") and not (weights[1] and core.find_value(weights, "zero")) then
    return { count = inputs.count, dropped = 0 }
  end
  local b, i, j = core.find_value(inputs.blocks, "missing")
  if b and missing == "error" then
    check.fail('%s is missing (NaN) in row %s; missing = "drop" would leave such rows out', inputs.describe(b, j), i)
  end
  local numbers, dropped = core.complete_rows { rows = inputs.count, blocks = inputs.blocks, weights = weights }
  local kept = { count = core.shape(numbers), numbers = numbers, dropped = dropped }
  if not missing then
    refuse_heavy_loss(inputs, kept)
  end
  rows.refuse_infinities(inputs, kept)
  if dropped > 0 then
    notes[#notes + 1] = dropped_note(inputs, dropped)
  end
  if kept.count + dropped < inputs.count then
    notes[#notes + 1] = ("Left out %s of weight 0."):format(text.counted(inputs.count - kept.count - dropped, "row"))
  end
  return kept
end

---Raises unless the rows leave room for the null model, one more column and a residual.
---@param kept varsel.KeptRows
---@param fixed integer columns
---@param notes string[]
function rows.require_enough(kept, fixed, notes)
  if kept.count < fixed + 3 then
    check.fail("too few rows: there %s %s to use, but at least %s are needed%s%s", kept.count == 1 and "is" or "are",
      kept.count, fixed + 3, fixed > 0 and " with " .. text.counted(fixed, "column") .. " in always" or "",
      kept.numbers and ". " .. notes[1] or "")
  end
end

return rows
