-- The posterior of one term's coefficients: a density, and a stem for the mass at zero.

local axes = require "varsel.plot.axes"
local check = require "varsel.check"
local labels = require "varsel.fit.labels"
local legend = require "varsel.plot.legend"
local marks = require "varsel.plot.marks"
local palette = require "varsel.plot.palette"
local scale = require "varsel.plot.scale"
local text = require "varsel.text"

local CURVE, STEM = { colour = palette.BLUE }, { colour = palette.VERMILION, thickness = 2.4 }
local GUTTER, HEIGHT, MOST_PANELS, POINTS = 46, 140, 24, 501

---A term's columns. Any other name is taken for a column's own.
---@param design varsel.Design
---@param name string
---@return string[]
local function columns_of(design, name)
  local names, first = {}, 1
  for column, term in ipairs(design.fixed_terms) do
    if term == name then
      names[#names + 1] = design.fixed_names[column]
    end
  end
  for index, width in ipairs(design.widths) do
    if design.terms[index] == name then
      table.move(design.column_names, first, first + width - 1, 1, names)
    end
    first = first + width
  end
  return #names > 0 and names or { name }
end

---A probability is no density, so the stem has its own axis, on the right.
---@param area varsel.Area
---@param mass number
local function draw_stem(area, mass)
  local axis = { title = "Probability of 0", low = 0, high = 1, tight = true }
  local canvas, x, y = area.canvas, area.x(0), scale.place(axis, area.bottom, area.top)(mass)
  axes.right_axis(area, axis)
  canvas:line(x, area.bottom, x, y, STEM)
  canvas:fill(canvas.marker(x, y), STEM)
end

---@param posterior { zero: number, x: number[], density: number[] }
---@param title string
---@return varsel.Panel
local function panel_of(posterior, title)
  local x, y = { title = title }, { title = "Density", low = 0, high = 0, zero = true }
  local curve = { x = posterior.x, y = posterior.density }
  for i, value in ipairs(curve.x) do
    scale.include(x, value)
    scale.include(y, curve.y[i])
  end
  if posterior.zero > 0 then
    scale.include(x, 0)
  end
  y.high = y.high > 0 and y.high or 1
  local function draw(area)
    marks.line(area, curve, CURVE)
    if posterior.zero > 0 then
      draw_stem(area, posterior.zero)
    end
  end
  return { x = x, y = y, draw = draw }
end

---@param fit varsel.Fit
---@param options table<string, any>
---@return varsel.Drawing
return function(fit, options)
  for _, name in ipairs { "terms", "count", "level", "exponentiate" } do
    if options[name] ~= nil then
      check.fail("%s is an option of the plot of intervals, so it cannot go with term", name)
    end
  end
  local term, panels, zero = check.type(options.term, "term", "string"), {}, 0
  local columns = columns_of(fit.design, term)
  local prefix = options.standardise and "Standardised coefficient of " or "Coefficient of "
  local settings = { points = POINTS, estimator = options.estimator, standardise = options.standardise }
  for i = 1, math.min(#columns, MOST_PANELS) do
    local posterior = fit:density(columns[i], settings)
    panels[i], zero = panel_of(posterior, prefix .. labels.of(fit, columns[i])), posterior.zero
  end
  local keys = {
    { label = "Density, of mass " .. text.fixed(1 - zero, 3), style = CURVE, line = true },
    zero > 0 and { label = "Mass at 0: " .. text.fixed(zero, 3), style = STEM, marker = true } or nil,
  }
  return {
    description = "Posterior of the coefficient of " .. labels.of(fit, term),
    caption = #columns > #panels and ("Not shown: %s."):format(text.counted(#columns - #panels, "more column")) or nil,
    draw = function(canvas)
      legend.draw(canvas, keys)
      axes.draw(canvas, panels, { gutter = zero > 0 and GUTTER or nil, height = #panels > 1 and HEIGHT or nil })
    end,
  }
end
