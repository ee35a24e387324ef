-- Keys to a figure's marks. They sit above the panels, where they can hide nothing.

local font = require "varsel.plot.font"
local palette = require "varsel.plot.palette"

local legend = {}

local LINE_KEY, BOX_KEY, GAP, SPACE, ROW = 28, 11, 5, 14, 17
local RAMP_STEPS, RAMP_STEP = 21, 6

---@class varsel.LegendEntry
---@field label string
---@field style varsel.Style
---@field line? boolean
---@field marker? boolean with neither this nor a line, the key is a box

---@param canvas varsel.Canvas
---@param entry varsel.LegendEntry
---@param x number
---@param y number
---@param width number
local function draw_key(canvas, entry, x, y, width)
  if entry.line then
    canvas:line(x, y, x + width, y, entry.style)
  end
  if entry.marker then
    canvas:fill(canvas.marker(x + width / 2, y, entry.style.marker), entry.style)
  elseif not entry.line then
    canvas:fill(canvas.box(x, y - width / 2, x + width, y + width / 2), entry.style)
  end
end

---The entries side by side, on as many rows as they need.
---@param canvas varsel.Canvas
---@param entries varsel.LegendEntry[]
function legend.draw(canvas, entries)
  local x = canvas.left
  for _, entry in ipairs(entries) do
    local key = entry.line and LINE_KEY or BOX_KEY
    local label = font.fit(entry.label, canvas.right - canvas.left - key - GAP)
    local width = key + GAP + font.width(label)
    if x > canvas.left and x + width > canvas.right then
      x, canvas.used = canvas.left, canvas.used + ROW
    end
    draw_key(canvas, entry, x, canvas.used + ROW / 2, key)
    canvas:text(x + key + GAP, canvas.used + ROW / 2, label)
    x = x + width + SPACE
  end
  canvas.used = canvas.used + (#entries > 0 and ROW + GAP or 0)
end

---The diverging colours from `from` to 1, between the labels of their ends.
---@param canvas varsel.Canvas
---@param from number -1 or 0
---@param low string
---@param high string
function legend.ramp(canvas, from, low, high)
  local x, y = canvas.left + font.width(low) + GAP, canvas.used + ROW / 2
  local width = math.min(RAMP_STEP, (canvas.right - x - GAP - 1 - font.width(high)) / RAMP_STEPS)
  canvas:text(x - GAP, y, low, { anchor = "end" })
  for step = 0, RAMP_STEPS - 1 do
    local colour = palette.diverging(from + (1 - from) * step / (RAMP_STEPS - 1))
    canvas:fill(canvas.box(x, y - BOX_KEY / 2, x + width + 1, y + BOX_KEY / 2), { colour = colour })
    x = x + width
  end
  canvas:text(x + GAP + 1, y, high)
  canvas.used = canvas.used + ROW + GAP
end

return legend
