-- How wide text is on a terminal, where a Chinese character takes two cells and an accent none.

local bidi = require "varsel.bidi"
local core = require "varsel.core"

local width = {}

local ELLIPSIS = "..."

---The cells that each character takes; nil when every byte takes one.
---@param value string
---@return integer[]?
local function character_widths(value)
  if not value:find "[\128-\255]" or not utf8.len(value) then
    return nil
  end
  local widths = {}
  for _, code_point in utf8.codes(value) do
    widths[#widths + 1] = code_point
  end
  core.character_widths(widths)
  return widths
end

---@param value string
---@return integer cells
function width.of(value)
  local widths, total = character_widths(value), 0
  if not widths then
    return #value
  end
  for _, cells in ipairs(widths) do
    total = total + cells
  end
  return total
end

---The text with spaces after it, or before it if `align` is "right", up to `cells`.
---@param value string
---@param cells integer
---@param align? "left"|"right"
---@return string
function width.pad(value, cells, align)
  local spaces = (" "):rep(cells - width.of(value))
  return align == "right" and spaces .. value or value .. spaces
end

---The text on one line, and free of control characters.
---@param value string
---@return string
function width.clean(value)
  return bidi.confine((value:gsub("[\0-\31\127]", " "):gsub("\194[\128-\159]", " ")))
end

---@param value string
---@param cells integer
---@return string
local function cut(value, cells)
  if #value <= cells or width.of(value) <= cells then
    return value
  end
  local widths, room, kept = character_widths(value), cells - #ELLIPSIS, 0
  if not widths then
    return value:sub(1, math.max(room, 0)) .. ELLIPSIS
  end
  while widths[kept + 1] <= room do
    kept, room = kept + 1, room - widths[kept + 1]
  end
  return value:sub(1, utf8.offset(value, kept + 1) - 1) .. ELLIPSIS
end

---The text as a cell of a table: clean, cut short if it is wider than `cells`, and isolated from its
---neighbours if it runs right to left.
---@param value string
---@param cells integer
---@return string
function width.fit(value, cells)
  return bidi.isolate(cut(width.clean(value), cells))
end

return width
