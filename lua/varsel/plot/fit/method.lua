-- `fit:plot`.

local check = require "varsel.check"
local doubts = require "varsel.fit.doubts"
local figure = require "varsel.plot.figure"
local fits = require "varsel.fit.class"
local kinds = require "varsel.plot.fit"

---@class varsel.Fit
local Fit = fits.Fit

---@alias varsel.PlotName
---| "inclusion"|"credible_sets"|"size"|"models"|"coef"|"effect"|"jointness"|"sensitivity"|"residuals"|"convergence"
---| "calibration"|"survival"

---@class varsel.FitPlotOptions: varsel.FigureOptions
---@field terms? string|string[] the terms to show
---@field count? integer or how many of the most probable ones
---@field sort? boolean "inclusion": false keeps the order of the formula
---@field coverage? number "credible_sets"
---@field purity? number "credible_sets"
---@field max_size? integer "size"
---@field models? integer "models": how many
---@field term? string "coef": the density of this term, in place of intervals
---@field estimator? "average"|"best"|"median"|"predictive" "coef", "effect", "residuals", "calibration", "survival"
---@field level? number "coef", "effect", "survival"
---@field exponentiate? boolean "coef": ratios, on a log scale
---@field variable? string "effect": the column that varies
---@field by? string|false "effect": a curve for each of a few values of this column
---@field at? table<string, number|string|number[]|string[]> "effect": values for any of the columns
---@field scale? "response"|"link" "effect"
---@field standardise? boolean "coef": true by default for intervals
---@field measure? "doppelhofer_weeks"|"ley_steel"|"joint" "jointness"
---@field c? number[] "sensitivity"
---@field data? boolean "residuals": false shows groups in place of rows
---@field score? varsel.Score "calibration": its rows, in place of the fit's own
---@field groups? integer "calibration": how many
---@field new? varsel.Frame|table "survival": a curve for each of these rows
---@field names? string[] "survival": of the curves
---@field times? number[] "survival"

---@param kind? varsel.PlotName "inclusion" by default
---@param options? varsel.FitPlotOptions
---@return varsel.Figure
function Fit:plot(kind, options)
  local plot = kinds.get(kind == nil and "inclusion" or check.choice(kind, "kind", kinds.ALL_NAMES))
  local given = figure.options(options, plot.OPTIONS)
  fits.posterior(self)
  local drawing = plot.prepare(self, given)
  drawing.doubts = drawing.doubts or doubts.of(self)
  drawing.data_file = fits.data_file(self)
  return figure.new(drawing, given)
end

return Fit
