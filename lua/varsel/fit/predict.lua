-- Predictions for new rows, and for the fit's own.

local check = require "varsel.check"
local column = require "varsel.frame.column"
local core = require "varsel.core"
local designs = require "varsel.design"
local estimators = require "varsel.fit.estimators"
local fits = require "varsel.fit.class"
local frames = require "varsel.frame.class"
local identified = require "varsel.fit.identified"
local sizes = require "varsel.fit.sizes"

---@class varsel.Fit
local Fit = fits.Fit

local INTERVALS = { "prediction", "mean", "none" }
local UNSEEN_RULES = { "error", "missing" }

-- The same work on rows that are already columns, for the rest of varsel.
local predictions = {}

---@param value any
---@return "error"|"missing"
function predictions.unseen(value)
  return value == nil and "error" or check.choice(value, "unseen", UNSEEN_RULES)
end

---@param design varsel.Design
---@return varsel.Replay
function predictions.own_rows(design)
  return {
    rows = design.rows_used, fixed = design.fixed, columns = design.columns, y = design.y, weights = design.weights,
  }
end

---The labels of the rows that the fit used, if its frame has any.
---@param fit varsel.Fit
---@return varsel.Column?
function predictions.own_labels(fit)
  local data = fits.data(fit)
  local labels = data and data.labels
  local used = fit.design.row_numbers
  return labels and used and column.take(labels, used) or labels
end

---@param count integer
---@return varsel.Vector numbers 1 to count
function predictions.numbers(count)
  return (core.complete_rows { rows = count, blocks = {}, weights = {} })
end

---@param self varsel.Fit
---@param estimator any as the user gave it
---@param request { rows: varsel.Replay, wanted: "none"|"mean"|"prediction"|"density", level?: number }
---@return table<string, varsel.Vector>
function predictions.compute(self, estimator, request)
  local numbers = identified.rows(self, estimators.check(self, estimator), request.rows)
  local found = core.predict(self.problem, estimators.get(self, estimator).ensemble, request, fits.later_run(self))
  if numbers then
    for name, values in pairs(found) do
      found[name] = core.take_rows(values, numbers)
    end
  end
  return found
end

---@class varsel.PredictOptions
---@field estimator? varsel.Estimator
---@field level? number 0.95 by default
---@field interval? "prediction"|"mean"|"none" for a new observation (the default), for its mean, or `mean` alone
---@field unseen? "error"|"missing" what a new level is, or any other row that the fit's rows do not identify

---A row for each row of `new`: `mean`, `sd`, `lower` and `upper`, or NaN where a value is missing.
---@param new varsel.Frame|varsel.Matrix|table a frame, columns, records or one record; after `x` and `y`, also rows
---@param options? varsel.PredictOptions
---@return varsel.Frame
function Fit:predict(new, options)
  local given = check.options(options, { "estimator", "level", "interval", "unseen" })
  local estimator = estimators.check(self, given.estimator)
  local unseen = predictions.unseen(given.unseen)
  local request = {
    wanted = given.interval == nil and "prediction" or check.choice(given.interval, "interval", INTERVALS),
    level = sizes.level { level = given.level },
    rows = designs.replay(self.design, new, { unseen = unseen, unchecked = true }),
  }
  local found = predictions.compute(self, estimator, request)
  -- An infinity in the data shows in the means, so only then are the data read again to name it.
  if core.find_value({ found.mean }, "not finite") then
    designs.replay(self.design, new, { unseen = unseen })
  end
  local look = { labels = request.rows.labels }
  if request.wanted == "none" then
    return frames.from_columns({ "mean" }, { found.mean }, look)
  end
  return frames.from_columns({ "mean", "sd", "lower", "upper" }, { found.mean, found.sd, found.lower, found.upper },
    look)
end

---For each row that the fit used: its `row` in the data, `observed`, `fitted` and `residual`.
---@param options? { estimator?: varsel.Estimator }
---@return varsel.Frame
function Fit:residuals(options)
  fits.require_rows(self, "a residual")
  local design = self.design
  local estimator = check.options(options, { "estimator" }).estimator
  local fitted = predictions.compute(self, estimator, { rows = predictions.own_rows(design), wanted = "none" }).mean
  local numbers = design.row_numbers or predictions.numbers(design.rows_used)
  return frames.from_columns({ "row", "observed", "fitted", "residual" },
    { numbers, core.copy(design.y), fitted, core.elementwise("-", design.y, fitted) },
    { formats = { row = 0 }, labels = predictions.own_labels(self) })
end

return predictions
