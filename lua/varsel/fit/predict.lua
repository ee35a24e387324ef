-- Predictions for new rows, and for the fit's own.

local centres = require "varsel.fit.centres"
local check = require "varsel.check"
local column = require "varsel.frame.column"
local core = require "varsel.core"
local designs = require "varsel.design"
local estimators = require "varsel.fit.estimators"
local fits = require "varsel.fit.class"
local fixed_effects = require "varsel.fit.fixed_effects"
local frames = require "varsel.frame.class"
local identified = require "varsel.fit.identified"
local sizes = require "varsel.fit.sizes"

---@class varsel.Fit
local Fit = fits.Fit

local INTERVALS = { "prediction", "mean", "none" }
local SCALES = { "response", "link" }
local LINKS = { binomial = "logit", poisson = "log", negative_binomial = "log", cox = "log" }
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
    rows = design.rows_used,
    fixed = design.fixed,
    columns = design.columns,
    absorbed = design.absorbed and design.absorbed.codes,
    offset = design.offset,
    y = design.y,
    weights = design.weights,
    trials = design.trials,
    time = design.time,
    stratum = design.stratum,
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

---@param design varsel.Design
---@return boolean
function predictions.are_counts(design)
  return design.family == "poisson" or design.family == "negative_binomial"
end

---@class varsel.PredictRequest
---@field rows varsel.Replay
---@field wanted "none"|"mean"|"prediction"|"density"
---@field scale? "response"|"link"
---@field level? number

---@param self varsel.Fit
---@param estimator any as the user gave it
---@param request varsel.PredictRequest
---@return table<string, varsel.Vector>
function predictions.compute(self, estimator, request)
  local rows = fixed_effects.within(self, request.rows, request.wanted ~= "none", fits.later_run(self))
  local numbers = identified.rows(self, estimators.check(self, estimator), rows)
  local ensemble = estimators.get(self, estimator).ensemble
  local problem = self.design.family == "cox" and centres.with_centre_at_means(self) or self.problem
  local found = core.predict(problem, ensemble, {
    rows = rows,
    wanted = request.wanted,
    level = request.level,
    link = request.scale ~= "link" and LINKS[self.design.family] or "identity",
  }, fits.later_run(self))
  if numbers then
    for name, values in pairs(found) do
      found[name] = core.take_rows(values, numbers)
    end
  end
  return found
end

---@param design varsel.Design
---@param interval any as the user gave it
---@param scale "response"|"link"
---@return "prediction"|"mean"|"none"
local function check_interval(design, interval, scale)
  if interval == nil then
    return design.family and "mean" or "prediction"
  end
  interval = check.choice(interval, "interval", INTERVALS)
  if interval == "prediction" and design.family and not predictions.are_counts(design) then
    check.fail('a %s fit has no interval for a new observation; use interval = "mean"%s', design.family,
      design.family == "cox" and ", or fit:survival" or ", which is for the probability")
  elseif interval == "prediction" and design.family and scale == "link" then
    check.fail 'an interval for a new count needs scale = "response"'
  end
  return interval
end

---@class varsel.PredictOptions
---@field scale? "response"|"link" the first by default
---@field estimator? varsel.Estimator
---@field level? number 0.95 by default
---@field interval? "prediction"|"mean"|"none" for a new observation (the gaussian default), for its mean,
---or `mean` alone
---@field unseen? "error"|"missing" what a new level is, or any other row that the fit's rows do not identify

---A row for each row of `new`: `mean`, `sd`, `lower` and `upper`, or NaN where a value is missing.
---@param new varsel.Frame|varsel.Matrix|table a frame, columns, records or one record; after `x` and `y`, also rows
---@param options? varsel.PredictOptions
---@return varsel.Frame
function Fit:predict(new, options)
  local given = check.options(options, { "estimator", "level", "interval", "scale", "unseen" })
  local estimator = estimators.check(self, given.estimator)
  local unseen = predictions.unseen(given.unseen)
  local scale = given.scale == nil and "response" or check.choice(given.scale, "scale", SCALES)
  local request = {
    scale = scale,
    wanted = check_interval(self.design, given.interval, scale),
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

return predictions
