-- Survival curves with their intervals: of new rows, or of the fit's own rows at low, middle and high risk.

local axes = require "varsel.plot.axes"
local check = require "varsel.check"
local core = require "varsel.core"
local designs = require "varsel.design"
local fits = require "varsel.fit.class"
local labels = require "varsel.fit.labels"
local legend = require "varsel.plot.legend"
local marks = require "varsel.plot.marks"
local open_frame = require("varsel.frame").open
local palette = require "varsel.plot.palette"
local predictions = require "varsel.fit.predict"
local ranking = require "varsel.fit.ranking"
local tables = require "varsel.tables"
local text = require "varsel.text"

local kind = { OPTIONS = { "new", "names", "times", "level", "estimator" } }

local MOST_PANELS = 6
local SIDE_BY_SIDE, HEIGHT = 480, 170
local BAND_OPACITY = 0.15

local RISKS = {
  { share = 0.1, label = "Low risk (10th percentile)" },
  { share = 0.5, label = "Median risk" },
  { share = 0.9, label = "High risk (90th percentile)" },
}

---The curves of these rows share a panel.
---@class varsel.CurveSet
---@field new any
---@field title? string
---@field last_time? number

---@param design varsel.Design
---@param row varsel.Frame one of the fit's data
---@return string
local function stratum_title(design, row)
  local key = core.get(designs.replay(design, row, { strata = true }).stratum, 1) - 1
  local settings = {}
  for i = #design.recipe.strata, 1, -1 do
    local variable = design.recipe.strata[i]
    table.insert(settings, 1, variable.name .. " = " .. variable.levels[key % #variable.levels + 1])
    key = key // #variable.levels
  end
  return table.concat(settings, ", ")
end

---@param design varsel.Design
---@param by_risk integer[] all its rows
---@return integer[][] strata each one's rows in the same order
local function split_strata(design, by_risk)
  if not design.stratum then
    return { by_risk }
  end
  local strata = {}
  ranking.each_tie(by_risk, core.values(design.stratum), function(rows)
    strata[#strata + 1] = rows
  end)
  return strata
end

---@param fit varsel.Fit
---@param estimator any as the user gave it
---@return varsel.CurveSet[] sets one for each of the first few strata
---@return integer hidden strata
local function typical_rows(fit, estimator)
  local design = fit.design
  local request = { rows = predictions.own_rows(design), wanted = "none", scale = "link" }
  local strata = split_strata(design, core.values(core.order(predictions.compute(fit, estimator, request).mean)))
  local data = open_frame(fit.source.data, "data")
  local sets = {}
  for s = 1, math.min(#strata, MOST_PANELS) do
    local numbers = {}
    for i, risk in ipairs(RISKS) do
      local row = strata[s][math.ceil(risk.share * #strata[s])]
      numbers[i] = design.row_numbers and core.get(design.row_numbers, row) or row
    end
    sets[s] = {
      new = data:take(numbers),
      title = design.stratum and stratum_title(design, data:take { numbers[1] }),
      last_time = select(2, core.extremes(core.take_rows(design.time, core.vector(strata[s])))),
    }
  end
  return sets, #strata - #sets
end

---Each row's three step functions, which start from 1.
---@param found varsel.Frame from fit:survival
---@param start number
---@param last_time number
---@return table<"mean"|"lower"|"upper", varsel.Series>[]
local function steps_of(found, start, last_time)
  local rows, times = found:column "row", found:column "time"
  local order = core.values(core.order(core.vector(times)))
  local curves = {}
  for _, name in ipairs { "mean", "lower", "upper" } do
    local values = found:column(name)
    for _, i in ipairs(order) do
      curves[rows[i]] = curves[rows[i]] or {}
      local series = curves[rows[i]][name] or { x = { start }, y = { 1 } }
      curves[rows[i]][name] = series
      if times[i] <= last_time then
        tables.extend(series.x, { times[i], times[i] })
        tables.extend(series.y, { series.y[#series.y], values[i] })
      end
    end
  end
  return curves
end

---@param area varsel.Area
---@param curve table<"mean"|"lower"|"upper", varsel.Series>
---@param colour string
local function draw_band(area, curve, colour)
  local outline = {}
  local function visit(series, i)
    if series.y[i] == series.y[i] then
      outline[#outline + 1] = area.canvas.step(#outline == 0 and "M" or "L", area.x(series.x[i]), area.y(series.y[i]))
    end
  end
  for i = 1, #curve.upper.x do
    visit(curve.upper, i)
  end
  for i = #curve.lower.x, 1, -1 do
    visit(curve.lower, i)
  end
  area.canvas:fill(table.concat(outline) .. "Z", { colour = colour, opacity = BAND_OPACITY })
end

---@param fit varsel.Fit
---@param set varsel.CurveSet
---@param options table<string, any>
---@return varsel.Panel
local function panel_of(fit, set, options)
  local found = fit:survival(set.new, options.times, { estimator = options.estimator, level = options.level })
  if found:rows() == 0 then
    check.fail "there is nothing to draw without rows and times"
  end
  local first, last = core.extremes(core.vector(found:column "time" --[[@as number[] ]]))
  local start = math.min(first, 0)
  local curves = steps_of(found, start, set.last_time or math.huge)
  local panel = {
    title = set.title,
    x = { title = labels.of(fit, fit.design.recipe.response.name), low = start, high = last },
    y = { title = "Survival", low = 0, high = 1, tight = true },
  }
  function panel.draw(area)
    for i, curve in ipairs(curves) do
      draw_band(area, curve, palette.series(i).colour)
    end
    for i, curve in ipairs(curves) do
      marks.line(area, curve.mean, palette.series(i))
    end
  end
  return panel
end

---@param fit varsel.Fit
---@param options table<string, any>
---@return string[]
local function name_curves(fit, options)
  local names = {}
  if options.new == nil then
    for i, risk in ipairs(RISKS) do
      names[i] = risk.label
    end
  else
    local rows = fit:predict(options.new, { interval = "none", scale = "link", estimator = options.estimator })
    if rows:rows() > palette.COLOURS then
      check.fail("new has %s, but a plot holds at most %s curves", text.counted(rows:rows(), "row"), palette.COLOURS)
    end
    local row_labels = rows:row_labels()
    for i = 1, rows:rows() do
      names[i] = row_labels and row_labels[i] or "Row " .. i
    end
  end
  local given = options.names ~= nil and check.names(options.names, "names") or names
  if #given ~= #names then
    check.fail("names has %s, but there are %s", text.counted(#given, "value"), text.counted(#names, "curve"))
  end
  return given
end

---@param fit varsel.Fit
---@param options table<string, any>
---@return varsel.Drawing
function kind.prepare(fit, options)
  if fit.design.family ~= "cox" then
    check.fail "a survival plot needs a fit of the cox family"
  end
  fits.require_rows(fit, "a survival curve")
  local keys = {}
  for i, name in ipairs(name_curves(fit, options)) do
    keys[i] = { label = name, style = palette.series(i), line = true }
  end
  local sets, hidden = { { new = options.new } }, 0
  if options.new == nil then
    sets, hidden = typical_rows(fit, options.estimator)
  end
  local panels = {}
  for i, set in ipairs(sets) do
    panels[i] = panel_of(fit, set, options)
  end
  local caption = ("The bands are pointwise %s%% intervals."):format(text.number(100 * (options.level or 0.95)))
  return {
    description = "Survival curves",
    caption = hidden > 0 and ("%s Strata not shown: %s."):format(caption, text.count(hidden)) or caption,
    draw = function(canvas)
      local is_grid = #panels > 1
      legend.draw(canvas, keys)
      axes.draw(canvas, panels,
        { columns = is_grid and canvas.width >= SIDE_BY_SIDE and 2 or 1, height = is_grid and HEIGHT or nil })
    end,
  }
end

return kind
