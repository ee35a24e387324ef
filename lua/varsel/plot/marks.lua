-- Lines, points and bars from series of any length. What the eye could not tell apart is drawn once,
-- so the size of a figure is bounded by its pixels, not by its data.

local core = require "varsel.core"

local marks = {}

local POLL_POINTS = 1 << 12

-- Above this many, points become dots.
local MANY_POINTS = 2000

---Values that are not finite are gaps.
---@class varsel.Series
---@field x number[]
---@field y number[]
---@field label? string
---@field style? varsel.Style

---Calls `visit` with the place of each point, and with nothing for each gap.
---@param area varsel.Area
---@param series varsel.Series
---@param visit fun(x?: number, y?: number)
local function each_point(area, series, visit)
  for i, x in ipairs(series.x) do
    local y = series.y[i]
    if x - x == 0 and y - y == 0 then
      visit(area.x(x), area.y(y))
    else
      visit()
    end
    if i % POLL_POINTS == 0 then
      core.poll()
    end
  end
end

---A line through points in order of x. Of those in one column of pixels it keeps the first, the last
---and the extremes. A point with no neighbour is a dot.
---@param area varsel.Area
---@param series varsel.Series
---@param style varsel.Style
function marks.line(area, series, style)
  local canvas, steps, dots = area.canvas, {}, {}
  local joined, held, first_x, last_x, last_y, low, high = 0, 0, 0, 0, 0, 0, 0
  local function end_column()
    if held > 2 then
      steps[#steps + 1] = canvas.step("L", first_x, low) .. canvas.step("L", last_x, high)
    end
    if held > 1 then
      steps[#steps + 1] = canvas.step("L", last_x, last_y)
    end
    held = 0
  end
  local function visit(x, y)
    if not x then
      end_column()
      if joined == 1 then
        dots[#dots + 1] = canvas.marker(last_x, last_y, "dot")
      end
      joined = 0
      return
    elseif held == 0 or x // 1 ~= first_x // 1 then
      end_column()
      steps[#steps + 1] = canvas.step(joined == 0 and "M" or "L", x, y)
      first_x, low, high = x, y, y
    end
    joined, held, last_x, last_y, low, high = joined + 1, held + 1, x, y, math.min(low, y), math.max(high, y)
  end
  each_point(area, series, visit)
  visit()
  canvas:stroke(table.concat(steps), style)
  canvas:fill(table.concat(dots), style)
end

---@param area varsel.Area
---@param series varsel.Series
---@param style varsel.Style
function marks.points(area, series, style)
  local canvas, many, outlines, taken = area.canvas, #series.x > MANY_POINTS, {}, {}
  local cell = many and 2 or 0.25
  each_point(area, series, function(x, y)
    local inside = x and x >= area.left - 1 and x <= area.right + 1 and y >= area.top - 1 and y <= area.bottom + 1
    local key = inside and x // cell * 2 ^ 24 + y // cell
    if x and y and key and not taken[key] then
      outlines[#outlines + 1] = canvas.marker(x, y, many and "dot" or style.marker)
      taken[key] = true
    end
  end)
  canvas:fill(table.concat(outlines), style)
end

---Values that are not finite are gaps.
---@class varsel.Band
---@field x number[] rising
---@field lower number[]
---@field upper number[]

---The region between two curves of a few hundred points.
---@param area varsel.Area
---@param band varsel.Band
---@param style varsel.Style
function marks.band(area, band, style)
  local canvas, steps = area.canvas, {}
  local first = 1
  for after = 1, #band.x + 1 do
    local is_finite = after <= #band.x and band.upper[after] - band.lower[after] < math.huge
    if not is_finite then
      for i = first, after - 1 do
        steps[#steps + 1] = canvas.step(i == first and "M" or "L", area.x(band.x[i]), area.y(band.upper[i]))
      end
      for i = after - 1, first, -1 do
        steps[#steps + 1] = canvas.step("L", area.x(band.x[i]), area.y(band.lower[i]))
      end
      first = after + 1
    end
  end
  canvas:fill(table.concat(steps), style)
end

---Upright bars, in order of x. Where several start in one column of pixels, one covers them all.
---@param area varsel.Area
---@param series varsel.Series
---@param style varsel.Style
---@param bar { offset: number, width: number, base: number } in pixels: its left edge from x, and its foot
function marks.bars(area, series, style, bar)
  local boxes, left, low, high = {}, -math.huge, 0, 0
  local function end_column()
    if high - low >= 0.01 then
      boxes[#boxes + 1] = area.canvas.box(left, low, left + math.max(bar.width, 1), high)
    end
  end
  each_point(area, series, function(x, y)
    if x and y then
      if (x + bar.offset) // 1 ~= left // 1 then
        end_column()
        left, low, high = x + bar.offset, bar.base, bar.base
      end
      low, high = math.min(low, y), math.max(high, y)
    end
  end)
  end_column()
  area.canvas:fill(table.concat(boxes), style)
end

return marks
