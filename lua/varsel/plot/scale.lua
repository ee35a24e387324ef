-- Scales: where along an axis each value lies, and which values get a tick.

local font = require "varsel.plot.font"
local text = require "varsel.text"

local scale = {}

---What an axis must show: the numbers from `low` to `high`, or else a band for each of `names`,
---whose middles are at 1, 2, ...
---@class varsel.Axis
---@field title? string
---@field names? string[]
---@field low? number
---@field high? number
---@field log? boolean the values are logarithms to base 10
---@field whole? boolean ticks fall on whole numbers
---@field zero? boolean a linear axis that is fitted to data reaches 0, and may end there
---@field tight? boolean the axis ends at low and high, with no margin

---@class varsel.Tick
---@field value number
---@field label string
---@field power? string

local MARGIN, FAR, SLACK = 0.04, 1000, 1e-9

-- Narrower ranges, absolutely or against their own size, have too few doubles to draw with.
local LEAST_SPAN, LEAST_RELATIVE_SPAN, LARGEST = 1e-290, 1e-13, 1e307

---@param label string
---@return string
function scale.signed(label)
  return (label:gsub("e%+?(%-?)0*", "e%1"):gsub("%-", "−"))
end

---Widens an axis to hold a value, if that is finite.
---@param axis varsel.Axis
---@param value number
function scale.include(axis, value)
  if value - value == 0 then
    axis.low = math.min(axis.low or value, value)
    axis.high = math.max(axis.high or value, value)
  end
end

---The values at the two ends.
---@param axis varsel.Axis
---@return number low
---@return number high
function scale.ends(axis)
  if axis.names then
    return 0.5, math.max(#axis.names, 1) + 0.5
  end
  local low = math.max(math.min(axis.low or 0, LARGEST), -LARGEST) + 0.0
  local high = math.max(math.min(axis.high or 1, LARGEST), -LARGEST) + 0.0
  local size = math.max(math.abs(low), math.abs(high))
  if high - low <= math.max(size * LEAST_RELATIVE_SPAN, LEAST_SPAN) then
    local half = (size <= LEAST_SPAN or axis.log) and 1 or size / 10
    return low - half, high + half
  end
  local margin = axis.tight and 0 or (high - low) * MARGIN
  return low == 0 and axis.zero and not axis.log and 0 or low - margin, high + margin
end

---The function from values to pixels. Values far outside the axis stop at a finite place.
---@param axis varsel.Axis
---@param from number where the low end lies
---@param to number
---@return fun(value: number): number
function scale.place(axis, from, to)
  local low, high = scale.ends(axis)
  return function(value)
    return from + (to - from) * math.max(-FAR, math.min((value - low) / (high - low), FAR))
  end
end

---Multiples of 1, 2 or 5 times a power of ten, with about `most` steps between them at most.
---@param low number
---@param high number
---@param most number
---@param whole? boolean
---@return varsel.Tick[]
local function round_ticks(low, high, most, whole)
  local least = math.max((high - low) / most, whole and 1 or 0)
  local power = math.floor(math.log(least, 10))
  local multiple = least / 10 ^ power - SLACK
  power = multiple > 5 and power + 1 or power
  multiple = multiple > 5 and 1 or multiple > 2 and 5 or multiple > 1 and 2 or 1
  local step, size, ticks = multiple * 10 ^ power, math.max(math.abs(low), math.abs(high)), {}
  local digits = math.min(math.max(math.floor(math.log(size, 10)) - power + 1, 1), 17)
  for index = math.ceil(low / step - SLACK), math.floor(high / step + SLACK) do
    local value = index * step
    local label = (size >= 1e7 or power < -5) and text.number(value, digits)
      or size >= 1e4 and power >= 0 and (value < 0 and "-" or "") .. text.count(math.abs(value))
      or text.fixed(value, math.max(-power, 0))
    ticks[#ticks + 1] = { value = value, label = scale.signed(label) }
  end
  return ticks
end

---Powers of ten, with 2 and 5 between them when they are few.
---@param low number
---@param high number
---@param most number
---@return varsel.Tick[]
local function log_ticks(low, high, most)
  local plain = low > -5 and high < 6
  local ticks = {}
  if high - low < 1 and math.abs(low) < 300 then
    ticks = round_ticks(10 ^ low, 10 ^ high, most * 0.7)
    for _, tick in ipairs(ticks) do
      tick.value = math.log(tick.value, 10)
    end
    return ticks
  end
  local multiples = 3 * (high - low) <= most + 2 and { 1, 2, 5 } or { 1 }
  local powers = #multiples > 1 and round_ticks(low - 1, high, math.huge, true) or round_ticks(low, high, most, true)
  for _, power in ipairs(powers) do
    for _, multiple in ipairs(multiples) do
      local value = power.value + math.log(multiple, 10)
      ticks[#ticks + 1] = value >= low - SLACK and value <= high + SLACK and {
        value = value,
        label = plain and text.number(10 ^ value) or multiple == 1 and "10" or multiple .. "×10",
        power = not plain and power.label or nil,
      } or nil
    end
  end
  return ticks
end

---@param tick varsel.Tick
---@return number pixels
function scale.label_width(tick)
  return font.width(tick.label) + (tick.power and 0.75 * font.width(tick.power) or 0)
end

---@param ticks varsel.Tick[]
---@return number pixels
function scale.widest(ticks)
  local widest = 0
  for _, tick in ipairs(ticks) do
    widest = math.max(widest, scale.label_width(tick))
  end
  return widest
end

---@param axis varsel.Axis
---@param length number
---@param across boolean the labels stand side by side
---@param most number
---@return varsel.Tick[]
local function numeric_ticks(axis, length, across, most)
  local low, high = scale.ends(axis)
  local ticks = axis.log and log_ticks(low, high, most) or round_ticks(low, high, most, axis.whole)
  local needed = across and scale.widest(ticks) + font.SIZE or font.LINE
  for i = 2, #ticks do
    if (ticks[i].value - ticks[i - 1].value) / (high - low) * length < needed then
      return most > 1 and numeric_ticks(axis, length, across, most * 0.7) or { ticks[i] }
    end
  end
  return ticks
end

---As many ticks as have room for their labels. Crowded bands are labelled at intervals.
---@param axis varsel.Axis
---@param length number
---@param across boolean the axis is horizontal
---@return varsel.Tick[]
function scale.ticks(axis, length, across)
  if not axis.names then
    return numeric_ticks(axis, length, across, math.min(math.max(length / (across and 44 or 30), 4.4), 11))
  end
  local ticks = {}
  for index = 1, #axis.names, math.max(math.ceil(#axis.names * (font.SIZE + 1) / length - SLACK), 1) do
    ticks[#ticks + 1] = { value = index, label = axis.names[index] }
  end
  return ticks
end

return scale
