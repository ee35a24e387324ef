-- `varsel.plot`: a chart of the columns of a frame.

local bidi = require "varsel.bidi"
local chart = require "varsel.plot.chart"
local check = require "varsel.check"
local core = require "varsel.core"
local figure = require "varsel.plot.figure"
local frame_column = require "varsel.frame.column"
local frames = require "varsel.frame.class"
local palette = require "varsel.plot.palette"
local text = require "varsel.text"

---@class varsel.PlotOptions: varsel.FigureOptions
---@field data varsel.Frame
---@field x string
---@field y string|string[] a series for each column
---@field group? string a series for each value of this column
---@field panel? string a panel for each value of this column
---@field kind? "lines"|"points"|"bars"
---@field markers? boolean
---@field reference? number|number[] dashed lines at these values of y
---@field log? "x"|"y"|"xy"
---@field x_label? string
---@field y_label? string
---@field x_range? number[]
---@field y_range? number[]
---@field free_y? boolean each panel has its own y axis
---@field columns? integer of panels

local OPTIONS = {
  "data", "x", "y", "group", "panel", "kind", "markers", "reference", "log", "x_label", "y_label", "x_range", "y_range",
  "free_y", "columns",
}
local MOST_SERIES, MOST_PANELS, POLL_ROWS = 3 * palette.COLOURS, 100, 1 << 12

---Each row's place among the distinct values of a column, which come in the order of their first rows.
---@param data varsel.Frame
---@param name? string without it, all rows are alike
---@return integer[] places with none for a missing value
---@return string[] labels
local function distinct(data, name)
  local places, labels, known = {}, {}, {}
  for row, value in ipairs(name and data:column(name) or {}) do
    if value == value and not known[value] then
      labels[#labels + 1] = type(value) == "string" and frame_column.shown(data.columns[name], value)
        or name .. " = " .. text.show(value)
      known[value] = #labels
    end
    places[row] = known[value]
    if row % POLL_ROWS == 0 then
      core.poll()
    end
  end
  return places, labels
end

---@param value number
---@param name string
---@param log boolean
---@return number
local function scaled(value, name, log)
  if log and value < 0 then
    check.fail("%s holds %s, which a log scale cannot show", name, value)
  end
  return log and math.log(value, 10) or value
end

---@param data varsel.Frame
---@param name string
---@param log boolean
---@return number[]
local function numbers_of(data, name, log)
  if data:levels(name) then
    check.fail("column %s is categorical, but it must be numeric to go on this axis", text.show(name))
  end
  local values, shown = data:column(name) --[[@as number[] ]], "column " .. text.show(name)
  for row = 1, log and #values or 0 do
    values[row] = scaled(values[row], shown, true)
    if row % POLL_ROWS == 0 then
      core.poll()
    end
  end
  return values
end

---@param given table<string, any>
---@param which "x"|"y"
---@param title? string
---@return varsel.Axis
local function axis_of(given, which, title)
  local label, range, name = given[which .. "_label"], given[which .. "_range"], which .. "_range"
  local axis = {
    title = label == nil and title or label ~= nil and check.type(label, which .. "_label", "string") or nil,
    log = given.log ~= nil and check.choice(given.log, "log", { "x", "y", "xy" }):find(which) ~= nil,
  }
  if range ~= nil then
    if type(range) ~= "table" or #check.sequence(range, name) ~= 2 then
      check.reject(range, name, "a pair { low, high }")
    end
    local low = check.number(range[1], name .. "[1]", { above = axis.log and 0 or nil })
    local high = check.number(range[2], name .. "[2]", { above = low })
    axis.low, axis.high, axis.tight = scaled(low, name, axis.log), scaled(high, name, axis.log), true
  end
  return axis
end

---@param given table<string, any>
---@param log boolean
---@return number[]
local function references_of(given, log)
  local reference = given.reference
  local values = type(reference) == "table" and check.sequence(reference, "reference") or { reference }
  for i, value in ipairs(values) do
    values[i] = scaled(check.number(value, "reference", { above = log and 0 or nil }), "reference", log)
  end
  return values
end

---The label and style of each series: one for each column of y within each group.
---@param names string[]
---@param groups string[]
---@return varsel.Series[]
local function keys_of(names, groups)
  local keys, count = {}, math.max(#groups, 1) * #names
  if count == 0 or count > MOST_SERIES then
    check.fail("y and group make %s series, but a chart holds 1 to %s", count, MOST_SERIES)
  end
  for group = 1, math.max(#groups, 1) do
    for _, name in ipairs(names) do
      local label = not groups[group] and name
        or #names == 1 and groups[group]
        or bidi.isolate(groups[group]) .. ": " .. bidi.isolate(name)
      keys[#keys + 1] = { label = label, style = palette.series(#keys + 1) }
    end
  end
  return keys
end

---@param titles string[]
---@param keys varsel.Series[]
---@param y? varsel.Axis
---@return varsel.ChartPanel[]
local function empty_panels(titles, keys, y)
  if #titles > MOST_PANELS then
    check.fail("panel makes %s panels, but a chart holds at most %s", #titles, MOST_PANELS)
  end
  local panels = {}
  for index = 1, math.max(#titles, 1) do
    panels[index] = { title = titles[index], series = {}, y = y }
    for place, key in ipairs(keys) do
      panels[index].series[place] = { x = {}, y = {}, style = key.style }
    end
  end
  return panels
end

---@param data varsel.Frame
---@param name string
---@param axis varsel.Axis gains the names of a categorical column
---@return number[]
local function x_values(data, name, axis)
  if not data:levels(name) or axis.log or axis.low then
    return numbers_of(data, name, axis.log)
  end
  local places, names = distinct(data, name)
  for row = 1, data.count do
    places[row] = places[row] or (0 / 0)
  end
  axis.names = names
  return places
end

---Deals the rows out to their panels and series, in order of x.
---@param spec varsel.Chart
---@param given table<string, any>
---@param data varsel.Frame
---@param names string[]
local function deal(spec, given, data, names)
  local group_of, groups = distinct(data, given.group)
  local panel_of, titles = distinct(data, given.panel)
  local keys, xs, ys = keys_of(names, groups), x_values(data, given.x, spec.x), {}
  spec.keys = #keys + #groups > 1 and keys or {}
  spec.panels = empty_panels(titles, keys, given.free_y and spec.y or nil)
  for column, name in ipairs(names) do
    ys[column] = numbers_of(data, name, spec.y.log)
  end
  for done, row in ipairs(core.values(core.order(core.vector(xs)))) do
    local group = not given.group and 1 or group_of[row]
    local panel = not given.panel and 1 or panel_of[row]
    for column = 1, group and panel and #names or 0 do
      local series = spec.panels[panel].series[(group - 1) * #names + column]
      if spec.kind == "bars" and series.x[#series.x] == xs[row] then
        check.fail("row %s repeats a value of %s, so one bar would hide another; tell such rows apart with group "
          .. "or panel", row, text.show(given.x))
      end
      series.x[#series.x + 1] = xs[row]
      series.y[#series.y + 1] = ys[column][row]
    end
    if done % POLL_ROWS == 0 then
      core.poll()
    end
  end
end

---@param options varsel.PlotOptions
---@return varsel.Figure
return function(options)
  local given = figure.options(options, OPTIONS)
  local data = frames.class.open(given.data, "data")
  check.type(given.x, "x", "string")
  local names = check.names(given.y or check.reject(given.y, "y", "a column's name, or a list of them"), "y")
  for option, wanted in pairs { group = "string", panel = "string", markers = "boolean", free_y = "boolean" } do
    if given[option] ~= nil then
      check.type(given[option], option, wanted)
    end
  end
  local y = axis_of(given, "y", #names == 1 and names[1] or nil)
  local spec = {
    kind = given.kind == nil and "lines" or check.choice(given.kind, "kind", { "lines", "points", "bars" }),
    x = axis_of(given, "x", given.x), y = y, markers = given.markers, references = references_of(given, y.log),
    columns = given.columns ~= nil and check.integer(given.columns, "columns", 1) or nil,
    clip = given.x_range ~= nil or given.y_range ~= nil, panels = {}, keys = {},
  }
  deal(spec, given, data, names)
  return figure.new({
    description = text.list(names) .. " against " .. given.x,
    doubts = data:doubts(),
    data_file = data.file or data.spared_file,
    draw = chart.painter(spec),
  }, given)
end
