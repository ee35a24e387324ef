-- The model-averaged mean, with its band, as one variable moves and the others are held.

local axes = require "varsel.plot.axes"
local check = require "varsel.check"
local grid = require "varsel.plot.fit.effect_grid"
local labels = require "varsel.fit.labels"
local legend = require "varsel.plot.legend"
local marks = require "varsel.plot.marks"
local palette = require "varsel.plot.palette"
local scale = require "varsel.plot.scale"
local text = require "varsel.text"

local kind = { OPTIONS = { "variable", "by", "at", "level", "estimator", "scale" } }

local BAND_OPACITY, CURVE_THICKNESS = 0.16, 2
local DODGE, MOST_LISTED = 0.5, 8

-- What a prediction is in each family, on each scale.
local QUANTITIES = {
  gaussian = { response = "Mean of %s", link = "Mean of %s" },
  binomial = { response = "Probability of %s", link = "Log odds of %s" },
  poisson = { response = "Mean of %s", link = "Log of the mean of %s" },
  negative_binomial = { response = "Mean of %s", link = "Log of the mean of %s" },
  cox = { response = "Hazard ratio", link = "Log hazard ratio" },
}

---@class varsel.EffectCurve: varsel.Band
---@field y number[]
---@field style varsel.Style

---@param fit varsel.Fit
---@param name string
---@param value varsel.Cell
---@return string
local function setting(fit, name, value)
  return labels.of(fit, name) .. " = " .. (type(value) == "number" and text.number(value) or value)
end

---@param fit varsel.Fit
---@param options table<string, any>
---@return string
local function quantity(fit, options)
  local design = fit.design
  local response = labels.of(fit, design.response)
  if design.trials then
    response = "success"
  elseif design.success then
    response = response .. " = " .. design.success
  end
  return QUANTITIES[design.family or "gaussian"][options.scale or "response"]:format(response)
end

---@param fit varsel.Fit
---@param plan varsel.EffectGrid
---@param index integer of the group
---@param options table<string, any>
---@return varsel.EffectCurve
local function predict_curve(fit, plan, index, options)
  local predicted = fit:predict(grid.rows(plan, plan.groups[index]), {
    interval = "mean",
    unseen = "missing",
    level = options.level,
    estimator = options.estimator,
    scale = options.scale,
  })
  local groups = math.max(#plan.groups, 1)
  local x = {}
  for place, value in ipairs(plan.values) do
    x[place] = plan.is_discrete and place + DODGE * (index - (groups + 1) / 2) / groups or value
  end
  local style = palette.series(index)
  style.thickness = CURVE_THICKNESS
  style.dash = not plan.is_discrete and style.dash
  return {
    x = x,
    y = predicted:column "mean",
    lower = predicted:column "lower",
    upper = predicted:column "upper",
    style = style,
  }
end

---@param area varsel.Area
---@param curves varsel.EffectCurve[]
local function draw_curves(area, curves)
  for _, curve in ipairs(curves) do
    marks.band(area, curve, { colour = curve.style.colour, opacity = BAND_OPACITY })
  end
  for _, curve in ipairs(curves) do
    marks.line(area, curve --[[@as varsel.Series]], curve.style)
  end
end

---@param area varsel.Area
---@param curves varsel.EffectCurve[]
local function draw_intervals(area, curves)
  for _, curve in ipairs(curves) do
    for i, x in ipairs(curve.x) do
      if curve.upper[i] - curve.lower[i] < math.huge then
        area.canvas:line(area.x(x), area.y(curve.lower[i]), area.x(x), area.y(curve.upper[i]), curve.style)
      end
    end
    marks.points(area, curve --[[@as varsel.Series]], curve.style)
  end
end

---@param fit varsel.Fit
---@param plan varsel.EffectGrid
---@return varsel.Axis
local function x_axis(fit, plan)
  local axis = { title = labels.of(fit, plan.variable) }
  if not plan.is_discrete then
    axis.low, axis.high = plan.values[1], plan.values[#plan.values]
    return axis
  end
  axis.names = {}
  for place, value in ipairs(plan.values) do
    axis.names[place] = type(value) == "number" and text.number(value) or value
  end
  return axis
end

---@param title string
---@param curves varsel.EffectCurve[]
---@return varsel.Axis
---@return boolean has_gaps
local function y_axis(title, curves)
  local axis = { title = title }
  local has_gaps = false
  for _, curve in ipairs(curves) do
    for i, mean in ipairs(curve.y) do
      scale.include(axis, mean)
      scale.include(axis, curve.lower[i])
      scale.include(axis, curve.upper[i])
      has_gaps = has_gaps or mean ~= mean
    end
  end
  return axis, has_gaps
end

---@param fit varsel.Fit
---@param plan varsel.EffectGrid
---@param options table<string, any>
---@param has_gaps boolean
---@return string
local function caption(fit, plan, options, has_gaps)
  local sentences = { ("%s are %s%% intervals."):format(plan.is_discrete and "Bars" or "Bands",
    text.number(100 * (options.level or 0.95))) }
  local settings = {}
  for i, held in ipairs(plan.held) do
    settings[i] = setting(fit, held.name, held.value)
  end
  if settings[1] then
    sentences[#sentences + 1] = ("Held at %s."):format(text.list(settings, "and", MOST_LISTED))
  end
  if has_gaps then
    sentences[#sentences + 1] = "Gaps are cases that the rows of the fit do not identify."
  end
  return table.concat(sentences, " ")
end

---@param fit varsel.Fit
---@param options table<string, any>
---@return varsel.Drawing
function kind.prepare(fit, options)
  local plan = grid.plan(fit, options)
  local curves, keys = {}, {}
  for index = 1, math.max(#plan.groups, 1) do
    curves[index] = predict_curve(fit, plan, index, options)
  end
  for index, group in ipairs(plan.groups) do
    local label = setting(fit, plan.by, group)
    keys[index] = { label = label, style = curves[index].style, line = true, marker = plan.is_discrete }
  end
  local y, has_gaps = y_axis(quantity(fit, options), curves)
  if not y.low then
    check.fail("the rows of the fit identify no point of this plot, since it takes a level that they lack or breaks "
      .. "a relation that they all obey; choose other values in at")
  end
  local panel = { x = x_axis(fit, plan), y = y }
  function panel.draw(area)
    (plan.is_discrete and draw_intervals or draw_curves)(area, curves)
  end
  return {
    description = ("%s against %s"):format(y.title, panel.x.title),
    caption = caption(fit, plan, options, has_gaps),
    draw = function(canvas)
      legend.draw(canvas, keys)
      axes.draw(canvas, { panel })
    end,
  }
end

return kind
