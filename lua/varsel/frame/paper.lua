-- A frame's cells as a paper shows them: rounded, and with labels in place of names.

local check = require "varsel.check"
local column = require "varsel.frame.column"
local core = require "varsel.core"
local text = require "varsel.text"
local width = require "varsel.width"

local paper = {}

local DIGITS, MOST_DIGITS = 3, 15
local POLL_CELLS = 1 << 12

-- One long cell does not widen the source of all the others.
local MOST_PADDED = 60

-- A column whose numbers are within this factor of each other has one count of decimals, so that it lines up.
local NARROW_RANGE = 100

---@class varsel.PaperOptions
---@field digits? integer significant ones, or decimals of a probability; 3 by default
---@field doubts? boolean false leaves out the doubts about the fit behind the frame

---How one language writes cells.
---@class varsel.Notation
---@field text fun(value: string): string
---@field number fun(written: string): string from digits as `text.number` writes them

---@class varsel.PaperColumn
---@field heading string
---@field cells string[]
---@field is_numeric boolean

---The decimals for all of a column's numbers, or nil if each needs its own.
---@param cells (number|string)[]
---@param digits integer
---@return integer?
local function shared_decimals(cells, digits)
  local smallest, largest = math.huge, 0
  local needed = 0
  for i, cell in ipairs(cells) do
    local size = type(cell) == "number" and math.abs(cell) or 0
    if size > 0 and size < math.huge then
      smallest = math.min(smallest, size)
      largest = math.max(largest, size)
      needed = math.max(needed, text.exact_decimals(size))
    end
    if i % POLL_CELLS == 0 then
      core.poll()
    end
  end
  if largest == 0 then
    return 0
  elseif not text.is_plain(smallest) or not text.is_plain(largest) then
    return nil
  end
  local enough = text.decimals_for(smallest, digits)
  if needed <= enough and needed < digits then -- counts, and measurements that were rounded already
    return needed
  end
  return largest <= NARROW_RANGE * smallest and math.min(needed, enough) or nil
end

---@param heading string
---@param source varsel.Column
---@param digits integer
---@param notation varsel.Notation
---@return varsel.PaperColumn
local function write_column(heading, source, digits, notation)
  local cells = column.cells(source)
  local decimals = source.decimals and (source.decimals > 0 and digits or 0) or shared_decimals(cells, digits)
  local written = {}
  for i, cell in ipairs(cells) do
    if type(cell) == "string" then
      written[i] = notation.text(column.shown(source, cell))
    elseif cell ~= cell then
      written[i] = "NA"
    else
      written[i] = notation.number(decimals and text.fixed(cell, decimals) or text.rounded(cell, digits))
    end
    if i % POLL_CELLS == 0 then
      core.poll()
    end
  end
  return { heading = notation.text(heading), cells = written, is_numeric = not source.levels }
end

---@param frame varsel.Frame
---@param options? varsel.PaperOptions
---@param notation varsel.Notation
---@return varsel.PaperColumn[] columns the row labels first, if there are any
---@return string[] notes to stand below the table
function paper.prepare(frame, options, notation)
  local given = check.options(options, { "digits", "doubts" })
  local digits = given.digits == nil and DIGITS or check.integer(given.digits, "digits", 1, MOST_DIGITS)
  local with_doubts = given.doubts == nil or check.type(given.doubts, "doubts", "boolean")
  if #frame.headings == 0 then
    check.fail "this frame has no columns, so it makes no table"
  end
  local columns = {}
  if frame.labels then
    columns[1] = write_column("", frame.labels, MOST_DIGITS, notation)
  end
  for _, heading in ipairs(frame.headings) do
    columns[#columns + 1] = write_column(heading, frame.columns[heading], digits, notation)
  end
  local notes = {}
  for i, doubt in ipairs(with_doubts and frame:doubts() or {}) do
    notes[i] = "Note: " .. notation.text(doubt)
  end
  return columns, notes
end

---The headings and then each row, as lists of cells padded so that the source lines up too.
---@param columns varsel.PaperColumn[]
---@param least_width integer
---@return string[][] rows
---@return integer[] widths
function paper.aligned_rows(columns, least_width)
  local rows = {}
  local widths = {}
  for j, own in ipairs(columns) do
    local cells = table.move(own.cells, 1, #own.cells, 2, { own.heading })
    widths[j] = least_width
    for _, cell in ipairs(cells) do
      widths[j] = math.max(widths[j], math.min(width.of(cell), MOST_PADDED))
    end
    for i, cell in ipairs(cells) do
      rows[i] = rows[i] or {}
      rows[i][j] = width.pad(cell, widths[j], own.is_numeric and "right" or "left")
      if i % POLL_CELLS == 0 then
        core.poll()
      end
    end
  end
  return rows, widths
end

return paper
