-- Each coefficient's mean and interval or, for one term, its whole posterior.

local axes = require "varsel.plot.axes"
local check = require "varsel.check"
local figure = require "varsel.plot.figure"
local fits = require "varsel.fit.class"
local labels = require "varsel.fit.labels"
local legend = require "varsel.plot.legend"
local palette = require "varsel.plot.palette"
local scale = require "varsel.plot.scale"
local tables = require "varsel.tables"
local terms = require "varsel.plot.fit.terms"
local text = require "varsel.text"

local kind = { OPTIONS = { "term", "terms", "count", "estimator", "level", "standardise", "exponentiate" } }

local MOST_ROWS = 120
local RATIOS = { binomial = "Odds ratio", cox = "Hazard ratio" }

local KEYS = {
  { label = "Inclusion ≥ 1/2", style = { colour = palette.BLUE, marker = "circle" }, line = true, marker = true },
  { label = "Below 1/2", style = { colour = palette.ORANGE, marker = "square" }, line = true, marker = true },
}

---The rows of a table of coefficients that belong to the chosen terms, after those of `always`.
---@param fit varsel.Fit
---@param coefficients varsel.Frame
---@param options table<string, any>
---@return integer[] rows
---@return string? caption on those left out
function kind.choose_rows(fit, coefficients, options)
  local rows_of, rows = {}, {}
  local names, hidden
  for row, term in ipairs(coefficients:column "term") do
    rows_of[term] = rows_of[term] or {}
    table.insert(rows_of[term], row)
  end
  if options.terms ~= nil and options.count == nil then
    names = check.names(options.terms, "terms")
    fits.term_indices(fit, names)
  else
    local indices
    indices, hidden = terms.choose(fit, options)
    names = tables.copy_list(fit.design.always)
    table.move(terms.names(fit, indices), 1, #indices, #names + 1, names)
  end
  for _, name in ipairs(names) do
    local own = rows_of[name] or {}
    tables.extend(rows, own)
    rows_of[name] = nil
  end
  local most = options.terms == nil and options.count == nil and MOST_ROWS or terms.MOST
  if #rows > most then
    return table.move(rows, 1, most, 1, {}), ("Not shown: %s."):format(
      text.counted(#fit.design.fixed_names + #fit.design.column_names - most, "more column"))
  end
  return rows, hidden
end

---@param value number
---@return boolean
local function is_finite(value)
  return value - value == 0
end

---@param fit varsel.Fit
---@param standardise boolean
---@param as_ratios boolean
---@return string
local function quantity(fit, standardise, as_ratios)
  if as_ratios then
    return (RATIOS[fit.design.family] or "Rate ratio") .. (standardise and " for one SD" or "")
  end
  return standardise and "Standardised coefficient" or "Coefficient"
end

---@param area varsel.Area
---@param rows table<string, any>[]
---@param on_axis fun(value: number): number
local function draw_intervals(area, rows, on_axis)
  local function x(value)
    return area.x(on_axis(value))
  end
  axes.reference(area, { x = 0 })
  for place, row in ipairs(rows) do
    local canvas = area.canvas
    local y = area.y(place)
    local style = KEYS[row.inclusion < 0.5 and 2 or 1].style
    if is_finite(on_axis(row.upper) - on_axis(row.lower)) then
      canvas:line(x(row.lower), y, x(row.upper), y, style)
    end
    if is_finite(on_axis(row.mean)) then
      canvas:fill(canvas.marker(x(row.mean), y, style.marker), style, ("%s: %s (%s to %s)"):format(
        row.column, text.number(row.mean, 4), text.number(row.lower, 4), text.number(row.upper, 4)))
    end
  end
end

---@param fit varsel.Fit
---@param options table<string, any>
---@return varsel.Drawing
function kind.prepare(fit, options)
  if options.term ~= nil then
    return require "varsel.plot.fit.density"(fit, options)
  end
  local as_ratios = check.flag(options.exponentiate, "exponentiate")
  local standardise = options.standardise == nil and not as_ratios or check.flag(options.standardise, "standardise")
  local coefficients = fit:coef {
    estimator = options.estimator, level = options.level, standardise = standardise, exponentiate = as_ratios,
  }
  local function on_axis(value)
    return as_ratios and math.log(value, 10) or value
  end
  local rows, hidden = kind.choose_rows(fit, coefficients, options)
  if #rows == 0 then
    return figure.notice "There are no coefficients to show."
  end
  local title = ("%s%s and %s%% interval"):format(quantity(fit, standardise, as_ratios), as_ratios and "" or ": mean",
    text.number(100 * (options.level or 0.95)))
  local x, names, records = { title = title, low = 0, high = 0, log = as_ratios }, {}, {}
  for place, row in ipairs(rows) do
    local record = coefficients:row(row) --[[@as table<string, any>]]
    record.column = labels.of(fit, record.column)
    records[place], names[place] = record, record.column
    for _, value in ipairs { record.lower, record.mean, record.upper } do
      scale.include(x, on_axis(value))
    end
  end
  local panel = { x = x, y = { names = names } }
  function panel.draw(area)
    draw_intervals(area, records, on_axis)
  end
  local function draw(canvas)
    legend.draw(canvas, KEYS)
    axes.draw(canvas, { panel })
  end
  return { description = title, caption = hidden, draw = draw }
end

return kind
