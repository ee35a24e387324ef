-- A row of totals under a table is no observation. It is kept, as every row is, but its numbers are
-- strays: an error to use until the row has been filtered out.

local column = require "varsel.frame.column"
local core = require "varsel.core"

local totals = {}

local WORDS = { total = true, totals = true, ["grand total"] = true, sum = true }
local ROUNDING = 1e-3 -- of the cells as a spreadsheet shows them

---@param columns varsel.Column[]
---@param last integer
---@return string? cell of the last row that calls it a total
local function find_word(columns, last)
  for _, source in ipairs(columns) do
    local cell = (source.levels or source.strays) and column.cell(source, last)
    if type(cell) == "string" and WORDS[cell:lower():match "^(.-):?$"] then
      return cell
    end
  end
end

---@param values number[]
---@return boolean
local function ends_in_sum(values)
  local last = table.remove(values)
  local sum = 0
  for _, value in ipairs(values) do
    if value == value then
      sum = sum + value
    end
  end
  return math.abs(last - sum) < ROUNDING * math.abs(sum)
end

---Marks the last row if it says "Total", and in some column holds the sum of the rows above.
---@param columns varsel.Column[] that no frame holds yet
---@param file string
---@param line integer of the last row
function totals.mark(columns, file, line)
  local rows = column.rows(columns[1])
  local word = rows > 2 and find_word(columns, rows)
  if not word then
    return
  end
  local numeric = {}
  local adds_up = false
  for _, source in ipairs(columns) do
    if not source.levels and not source.strays then
      numeric[#numeric + 1] = source
      adds_up = adds_up or ends_in_sum(core.values(source.values))
      core.poll()
    end
  end
  if not adds_up then
    return
  end
  local codes = core.values(core.elementwise("+", core.zeros(rows, 1), math.abs(0 / 0)))
  codes[rows] = 1
  local strays = {
    cells = { values = core.vector(codes), levels = { word } },
    lines = core.elementwise("+", core.zeros(rows, 1), line),
    source = file,
    are_totals = true,
  }
  for _, source in ipairs(numeric) do
    local total = core.get(source.values, rows)
    source.strays = total == total and strays or nil
  end
end

return totals
