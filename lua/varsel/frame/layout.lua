-- A frame as an aligned table of text.

local column = require "varsel.frame.column"
local remarks = require "varsel.remarks"
local text = require "varsel.text"
local width = require "varsel.width"

local layout = {}

local MOST_ROWS, HEAD_ROWS, TAIL_ROWS = 60, 10, 5
local LINE_WIDTH, CELL_WIDTH = 160, 72
local DIGITS, MOST_DECIMALS = 6, 8
local GAP = "  "

---The rows to show, with `false` where some are left out.
---@param count integer
---@param most integer
---@return (integer|false)[]
local function shown_rows(count, most)
  local rows = {}
  local is_cut = count > most
  for i = 1, is_cut and HEAD_ROWS or count do
    rows[i] = i
  end
  if is_cut then
    rows[#rows + 1] = false
    for i = count - TAIL_ROWS + 1, count do
      rows[#rows + 1] = i
    end
  end
  return rows
end

---The fewest decimals that show the largest number to DIGITS digits and the smallest to three;
---nil when they need powers of ten.
---@param cells (number|string)[]
---@return integer?
local function common_decimals(cells)
  local needed, largest, smallest = 0, 0, math.huge
  for _, cell in ipairs(cells) do
    local size = type(cell) == "number" and math.abs(cell) or 0
    if size > 0 and size < math.huge then
      needed = math.max(needed, text.exact_decimals(size))
      largest, smallest = math.max(largest, size), math.min(smallest, size)
    end
  end
  if largest == 0 then
    return 0
  end
  local enough = math.max(DIGITS - 1 - math.floor(math.log(largest, 10)), 2 - math.floor(math.log(smallest, 10)), 1)
  local decimals = math.min(needed, enough)
  return largest < 1e15 and decimals <= MOST_DECIMALS and decimals or nil
end

---One column's heading and cells, all of one width.
---@param name string
---@param source varsel.Column
---@param rows (integer|false)[]
---@return string[]
local function lay_out_column(name, source, rows)
  local cells = {}
  for i, row in ipairs(rows) do
    cells[i] = row and column.cell(source, row) or "..."
  end
  local decimals = source.decimals or common_decimals(cells)
  local lines, widest = { name }, 0
  for i, cell in ipairs(cells) do
    lines[i + 1] = type(cell) == "string" and column.shown(source, cell)
      or cell ~= cell and "NA"
      or decimals and text.fixed(cell, decimals)
      or text.number(cell, DIGITS)
  end
  for i, line in ipairs(lines) do
    lines[i] = width.fit(line, CELL_WIDTH)
    widest = math.max(widest, width.of(lines[i]))
  end
  for i, line in ipairs(lines) do
    lines[i] = width.pad(line, widest, source.levels and "left" or "right")
  end
  return lines
end

---@param frame varsel.Frame
---@param shown integer columns
---@return string
local function footer(frame, shown)
  local hidden = {}
  for j = shown + 1, #frame.headings do
    hidden[#hidden + 1] = j <= shown + 5 and width.fit(frame.headings[j], 20) or ""
  end
  return text.counted(frame.count, "row") .. ", " .. text.counted(#frame.headings, "column")
    .. (#hidden > 0 and "; not shown: " .. text.list(hidden, "and", 5) or "")
end

---@param frame varsel.Frame its fields
---@param most_rows? integer above which the middle ones are left out; at least 15
---@return string
function layout.render(frame, most_rows)
  local rows = shown_rows(frame.count, most_rows or MOST_ROWS)
  local lines = {}
  local shown, used = 0, 0
  for j = frame.labels and 0 or 1, #frame.headings do
    local name = frame.headings[j]
    local cells = lay_out_column(name or "", name and frame.columns[name] or frame.labels, rows)
    used = used + width.of(cells[1]) + #GAP
    if used > LINE_WIDTH + #GAP then
      break
    end
    for i, cell in ipairs(cells) do
      lines[i] = lines[i] and lines[i] .. GAP .. cell or cell
    end
    shown = j
  end
  for i, line in ipairs(lines) do
    lines[i] = line:match "^.*[^ ]" or ""
  end
  if #rows < frame.count or shown < #frame.headings or frame.count == 0 or shown == 0 then
    lines[#lines + 1] = footer(frame, shown)
  end
  remarks.append(lines, frame:doubts())
  return table.concat(lines, "\n")
end

return layout
