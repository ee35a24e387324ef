-- The measures of a forecast, which differ from family to family.

local core = require "varsel.core"
local ranking = require "varsel.fit.ranking"

local measures = {}

local POLL_ROWS = 1 << 14
local NAN = math.abs(0 / 0)

---@class varsel.Measures
---@field log_score number the mean log predictive density, for each trial or, in a Cox fit, event; higher is better
---@field rmse? number of the predicted means; gaussian and counts
---@field coverage? number the share of the responses that are inside their prediction intervals; likewise
---@field brier? number the mean squared error of the probabilities; binomial
---@field auc? number the area under the ROC curve; binomial
---@field concordance? number Harrell's; Cox
---@field unscored integer rows with a missing value, an unseen level or case, or a weight of 0

---What one estimator predicts for each row. A family may have only the first one or two.
---@alias varsel.Forecast table<"mean"|"log_density"|"lower"|"upper", number[]>

---What happened in each row.
---@class varsel.Outcomes
---@field y number[] the response, the share of successes, or 1 for an event
---@field count number[] the observations that the row stands for; not above 0 if it cannot be scored
---@field trials? number[]
---@field time? number[]
---@field stratum? number[]

---@param family? varsel.Family
---@param rows varsel.Replay with the response
---@return varsel.Outcomes
function measures.outcomes(family, rows)
  local y = core.elementwise("/", rows.y, rows.trials or 1)
  local count = core.elementwise("*", y, 0) -- NaN where it is missing
  for _, name in ipairs { "time", "stratum" } do
    count = rows[name] and core.elementwise("*", count, rows[name]) or count
  end
  count = core.elementwise("+", count, rows.trials or 1)
  count = core.elementwise("*", count, family and rows.weights or 1)
  return {
    y = core.values(y),
    count = core.values(count),
    trials = rows.trials and core.values(rows.trials),
    time = rows.time and core.values(rows.time),
    stratum = rows.stratum and core.values(rows.stratum),
  }
end

---@param rows integer[]
---@param observed varsel.Outcomes
---@param value_at fun(row: integer): number
---@return number
local function mean_over(rows, observed, value_at)
  local sum, count = 0.0, 0.0
  for i, row in ipairs(rows) do
    sum = sum + observed.count[row] * value_at(row)
    count = count + observed.count[row]
    if i % POLL_ROWS == 0 then
      core.poll()
    end
  end
  return sum / count
end

---@alias varsel.ForecastMeasure fun(rows: integer[], observed: varsel.Outcomes, forecast: varsel.Forecast): number

---@type table<string, varsel.ForecastMeasure>
local MEASURES = {}

function MEASURES.rmse(rows, observed, forecast)
  local largest = 0.0 -- the unit of the squares, so that none overflows
  for _, row in ipairs(rows) do
    largest = math.max(largest, math.abs(observed.y[row] - forecast.mean[row]))
  end
  if largest == 0 then
    return 0.0
  end
  return largest * math.sqrt(mean_over(rows, observed, function(row)
    return ((observed.y[row] - forecast.mean[row]) / largest) ^ 2
  end))
end

function MEASURES.log_score(rows, observed, forecast)
  if observed.time then
    return ranking.partial_log_score(rows, observed, forecast.mean)
  end
  return mean_over(rows, observed, function(row)
    return forecast.log_density[row] / (observed.trials and observed.trials[row] or 1)
  end)
end

function MEASURES.coverage(rows, observed, forecast)
  return mean_over(rows, observed, function(row)
    return forecast.lower[row] <= observed.y[row] and observed.y[row] <= forecast.upper[row] and 1 or 0
  end)
end

function MEASURES.brier(rows, observed, forecast)
  return mean_over(rows, observed, function(row)
    local share, probability = observed.y[row], forecast.mean[row]
    return share * (1 - probability) ^ 2 + (1 - share) * probability ^ 2
  end)
end

function MEASURES.auc(rows, observed, forecast)
  return ranking.auc(rows, observed, forecast.mean)
end

function MEASURES.concordance(rows, observed, forecast)
  return ranking.concordance(rows, observed, forecast.mean)
end

local USUAL = { measures = { "rmse", "log_score", "coverage" }, forecast = { "mean", "log_density", "lower", "upper" } }
local BY_FAMILY = {
  binomial = { measures = { "brier", "log_score", "auc" }, forecast = { "mean", "log_density" } },
  cox = { measures = { "concordance", "log_score" }, forecast = { "mean" } },
}

---The names of a family's measures, and of the parts of its forecasts.
---@param family? varsel.Family
---@return { measures: string[], forecast: string[] }
function measures.names(family)
  return BY_FAMILY[family] or USUAL
end

---@param forecast varsel.Forecast
---@param row integer
---@return boolean
local function has_forecast(forecast, row)
  local value = (forecast.log_density or forecast.mean)[row]
  return value == value
end

---@param family? varsel.Family
---@param observed varsel.Outcomes
---@param forecast varsel.Forecast
---@param reference varsel.Forecast only the rows that it scores count
---@return varsel.Measures
function measures.of(family, observed, forecast, reference)
  local rows = {}
  for row, count in ipairs(observed.count) do
    if count > 0 and has_forecast(forecast, row) and has_forecast(reference, row) then
      rows[#rows + 1] = row
    end
    if row % POLL_ROWS == 0 then
      core.poll()
    end
  end
  local found = { unscored = #observed.count - #rows }
  for _, name in ipairs(measures.names(family).measures) do
    found[name] = #rows > 0 and MEASURES[name](rows, observed, forecast) or NAN
  end
  return found
end

return measures
