-- Series as lines, points or bars, in one panel or several, with a legend.

local axes = require "varsel.plot.axes"
local core = require "varsel.core"
local legend = require "varsel.plot.legend"
local marks = require "varsel.plot.marks"
local scale = require "varsel.plot.scale"

local chart = {}

---@class varsel.ChartPanel
---@field series varsel.Series[] each in order of x, unless they are points
---@field title? string
---@field y? varsel.Axis its own, in place of the chart's

---An axis with no `low` is fitted to the series. Values for a log axis are logarithms already, since
---the mass of one model can be far below the least double.
---@class varsel.Chart
---@field kind "lines"|"points"|"bars"
---@field panels varsel.ChartPanel[]
---@field x varsel.Axis
---@field y varsel.Axis
---@field keys varsel.Series[] the series that the legend names
---@field markers? boolean on lines; by default when their points are few
---@field references? number[] values of y
---@field upright_reference? number a value of x
---@field columns? integer
---@field height? number of a panel
---@field clip? boolean

local FEW_POINTS, BAR_SHARE, LEAST_COLUMN, POLL_POINTS = 16, 0.8, 190, 1 << 12

---@param axis varsel.Axis
---@return varsel.Axis
local function copy(axis)
  local same = {}
  for key, value in pairs(axis) do
    same[key] = value
  end
  return same
end

---Widens the axis to hold one coordinate of each series.
---@param axis varsel.Axis
---@param panel varsel.ChartPanel
---@param coordinate "x"|"y"
local function include_all(axis, panel, coordinate)
  for _, series in ipairs(panel.series) do
    for i, value in ipairs(series[coordinate]) do
      scale.include(axis, value)
      axis.whole = axis.whole and (value ~= value or value // 1 == value)
      if i % POLL_POINTS == 0 then
        core.poll()
      end
    end
  end
end

---The least distance between two values of x, and the most points in a series.
---@param spec varsel.Chart
---@return number
---@return integer
local function spacing(spec)
  local least, most, places = math.huge, 0, {}
  for _, panel in ipairs(spec.panels) do
    for _, series in ipairs(panel.series) do
      most = math.max(most, #series.x)
      table.move(series.x, 1, spec.kind == "bars" and #series.x or 0, #places + 1, places)
    end
  end
  local order = core.values(core.order(core.vector(places)))
  for i = 2, #order do
    local gap = places[order[i]] - places[order[i - 1]]
    least = gap > 0 and math.min(least, gap) or least
    if i % POLL_POINTS == 0 then
      core.poll()
    end
  end
  return least < math.huge and least or 1, most
end

---@param spec varsel.Chart
---@param gap number between bars
---@return varsel.Axis
local function fit_x(spec, gap)
  local x = copy(spec.x)
  if x.low or x.names then
    return x
  end
  x.whole = true
  for _, panel in ipairs(spec.panels) do
    include_all(x, panel, "x")
  end
  if x.low and spec.kind == "bars" then
    x.low, x.high, x.tight = x.low - 0.6 * gap, x.high + 0.6 * gap, true
  end
  return x
end

---@param spec varsel.Chart
---@param given varsel.Axis
---@param panels varsel.ChartPanel[]
---@return varsel.Axis
local function fit_y(spec, given, panels)
  local y = copy(given)
  if y.low then
    return y
  end
  for _, panel in ipairs(panels) do
    include_all(y, panel, "y")
  end
  for _, value in ipairs(spec.references or {}) do
    scale.include(y, value)
  end
  if y.log and spec.kind == "bars" then
    scale.include(y, math.floor((y.low or 0) - 0.3))
  elseif not y.log and (y.zero or spec.kind == "bars") then
    y.zero = true
    scale.include(y, 0)
  end
  return y
end

---@param spec varsel.Chart
---@param panel varsel.ChartPanel
---@param area varsel.Area
---@param look { markers: boolean, slot: number, base: number } a slot holds the bars of one x
local function draw_series(spec, panel, area, look)
  for index, series in ipairs(panel.series) do
    local style = series.style --[[@as varsel.Style]]
    if spec.kind == "bars" then
      local width = look.slot / #panel.series
      marks.bars(area, series, style, { offset = (index - 1) * width - look.slot / 2, width = width, base = look.base })
    elseif spec.kind == "lines" then
      marks.line(area, series, style)
    end
    if look.markers and style.marker then
      marks.points(area, series, style)
    end
  end
  for _, value in ipairs(spec.references or {}) do
    axes.reference(area, { y = value })
  end
  if spec.upright_reference then
    axes.reference(area, { x = spec.upright_reference })
  end
end

---@param spec varsel.Chart
---@return fun(canvas: varsel.Canvas)
function chart.painter(spec)
  local gap, most = spacing(spec)
  local x, shared_y = fit_x(spec, gap), fit_y(spec, spec.y, spec.panels)
  local markers = spec.kind == "points"
    or spec.kind == "lines" and (spec.markers or spec.markers == nil and most <= FEW_POINTS)
  local panels, entries = {}, {}
  for index, panel in ipairs(spec.panels) do
    local y = panel.y and fit_y(spec, panel.y, { panel }) or shared_y
    local function draw(area)
      local low, high = scale.ends(x)
      local slot = BAR_SHARE * math.min(gap / (high - low), 1) * (area.right - area.left)
      local base = y.log and area.bottom or math.max(area.top, math.min(area.y(0), area.bottom))
      draw_series(spec, panel, area, { markers = markers, slot = slot, base = base })
    end
    panels[index] = { x = x, y = y, title = panel.title, clip = spec.clip, draw = draw }
  end
  for index, key in ipairs(spec.keys) do
    entries[index] = { label = key.label, style = key.style, line = spec.kind == "lines",
      marker = markers and key.style.marker ~= nil }
  end
  return function(canvas)
    local room = math.max(canvas.width // LEAST_COLUMN, 1)
    local columns = math.min(spec.columns or math.ceil(math.sqrt(#panels)), room, #panels)
    legend.draw(canvas, entries)
    axes.draw(canvas, panels, { columns = math.tointeger(columns), height = spec.height })
  end
end

return chart
