-- How often a success came, against its predicted probability, in groups of rows with like predictions.

local axes = require "varsel.plot.axes"
local check = require "varsel.check"
local frames = require "varsel.frame.class"
local marks = require "varsel.plot.marks"
local measures = require "varsel.fit.measures"
local palette = require "varsel.plot.palette"
local predictions = require "varsel.fit.predict"
local ranking = require "varsel.fit.ranking"
local scale = require "varsel.plot.scale"
local text = require "varsel.text"

local kind = { OPTIONS = { "score", "groups", "estimator" } }

local USUAL_GROUPS, MOST_GROUPS = 10, 100
local LEAST_GROUP = 10 -- trials, in the usual groups
local SIDE = 340
local Z = 1.959964

local POINT = { colour = palette.BLUE }
local BAR = { colour = palette.BLUE, opacity = 0.45 }

---By row.
---@class varsel.Calibrated
---@field observed number[] the share of successes
---@field predicted number[]
---@field count? number[] of trials

---@param score any as the user gave it
---@return varsel.Calibrated
local function from_score(score)
  if type(score) ~= "table" or not score.brier or not frames.class.test(score.predictions) then
    check.reject(score, "score", "what score or cross_validate gave for a binomial fit")
  end
  local rows = score.predictions
  return {
    observed = rows:column "observed",
    predicted = rows:column "mean",
    count = frames.class.test(rows).columns.count and rows:column "count",
  }
end

---@param fit varsel.Fit
---@param estimator any as the user gave it
---@return varsel.Calibrated
local function from_own_rows(fit, estimator)
  local residuals = fit:residuals { estimator = estimator }
  local outcomes = measures.outcomes("binomial", predictions.own_rows(fit.design))
  return { observed = outcomes.y, predicted = residuals:column "fitted" --[[@as number[] ]], count = outcomes.count }
end

---@alias varsel.CalibrationGroup { trials: number, successes: number, expected: number }

---Groups of about equal numbers of trials. Rows with the same prediction stay together.
---@param data varsel.Calibrated
---@param wanted? integer
---@return varsel.CalibrationGroup[]
local function form_groups(data, wanted)
  local function trials_in(row)
    return data.count and data.count[row] or 1
  end
  local rows, total = {}, 0
  for row, predicted in ipairs(data.predicted) do
    if trials_in(row) > 0 and predicted + data.observed[row] >= 0 then
      rows[#rows + 1] = row
      total = total + trials_in(row)
    end
  end
  wanted = wanted or math.max(math.min(USUAL_GROUPS, total // LEAST_GROUP), 1)

  local groups, passed, last_place = {}, 0, nil
  ranking.each_tie(rows, data.predicted, function(tied)
    local trials = 0
    for _, row in ipairs(tied) do
      trials = trials + trials_in(row)
    end
    local place = (passed + trials / 2) * wanted // total
    if place ~= last_place then
      groups[#groups + 1] = { trials = 0, successes = 0, expected = 0 }
    end
    local group = groups[#groups]
    for _, row in ipairs(tied) do
      group.successes = group.successes + trials_in(row) * data.observed[row]
      group.expected = group.expected + trials_in(row) * data.predicted[row]
    end
    group.trials = group.trials + trials
    passed = passed + trials
    last_place = place
  end)
  return groups
end

---Wilson's 95% interval for a proportion.
---@param group varsel.CalibrationGroup
---@return number[] limits
local function wilson_interval(group)
  local n, successes = group.trials, group.successes
  local centre = (successes + Z ^ 2 / 2) / (n + Z ^ 2)
  local reach = Z * math.sqrt(math.max(successes * (n - successes), 0) / n + Z ^ 2 / 4) / (n + Z ^ 2)
  return { math.max(centre - reach, 0), math.min(centre + reach, 1) }
end

---@param groups varsel.CalibrationGroup[]
---@return varsel.Panel
local function panel_of(groups)
  local points, bars = { x = {}, y = {} }, {}
  local reached = { low = 0, high = 0 }
  for i, group in ipairs(groups) do
    points.x[i] = group.expected / group.trials
    points.y[i] = group.successes / group.trials
    bars[i] = { x = { points.x[i], points.x[i] }, y = wilson_interval(group) }
    scale.include(reached, points.x[i])
    scale.include(reached, bars[i].y[2])
  end
  local high = (reached.high > 0.5 or #groups == 0) and 1 or 1.1 * reached.high
  local panel = {
    x = { title = "Predicted probability", low = 0, high = high, tight = true },
    y = { title = "Observed share", low = 0, high = high, tight = true },
  }
  function panel.draw(area)
    marks.line(area, { x = { 0, high }, y = { 0, high } }, axes.reference_style(area.canvas))
    for _, bar in ipairs(bars) do
      marks.line(area, bar, BAR)
    end
    marks.points(area, points, POINT)
  end
  return panel
end

---@param fit varsel.Fit
---@param options table<string, any>
---@return varsel.Drawing
function kind.prepare(fit, options)
  if fit.design.family ~= "binomial" then
    check.fail "a calibration plot needs a fit of the binomial family"
  elseif options.score ~= nil and options.estimator ~= nil then
    check.fail "a score has its own estimator, so estimator cannot go with it"
  end
  local wanted = options.groups ~= nil and check.integer(options.groups, "groups", 1, MOST_GROUPS) or nil
  local data = options.score ~= nil and from_score(options.score) or from_own_rows(fit, options.estimator)
  local groups = form_groups(data, wanted)
  local panel = panel_of(groups)
  return {
    description = "Observed shares of successes against predicted probabilities",
    caption = ("%s of %s, with 95%% intervals. Well calibrated predictions lie along the dashed line."):format(
      text.counted(#groups, "group"), options.score and "the scored rows" or "the fit's own rows"),
    draw = function(canvas)
      axes.draw(canvas, { panel }, { square = SIDE })
    end,
  }
end

return kind
