-- How well a fit predicts rows that it has not seen.

local build = require "varsel.fit.build"
local check = require "varsel.check"
local clusters = require "varsel.fit.clusters"
local core = require "varsel.core"
local designs = require "varsel.design"
local doubts = require "varsel.fit.doubts"
local estimators = require "varsel.fit.estimators"
local fits = require "varsel.fit.class"
local frames = require "varsel.frame.class"
local predictions = require "varsel.fit.predict"
local sizes = require "varsel.fit.sizes"
local tables = require "varsel.tables"
local text = require "varsel.text"

---@class varsel.Fit
local Fit = fits.Fit

local DEFAULT_FOLDS = 10
local POLL_ROWS = 1 << 14
local NAN = math.abs(0 / 0)

---@class varsel.Measures
---@field rmse number of the predicted means
---@field log_score number the mean log predictive density; higher is better
---@field coverage number the share of the responses that are inside their prediction intervals
---@field unscored integer rows with a missing value, an unseen level or case, or a weight of 0

---@class varsel.Score: varsel.Measures
---@field null varsel.Measures of the model without candidates, on the same rows
---@field full? varsel.Measures of the model with them all, unless the rows are too few to fit it
---@field comparison varsel.Frame those measures, with a row for each `estimator`
---@field pointwise number[] each row's log predictive density; NaN if it was not scored
---@field predictions varsel.Frame `row`, `observed`, `mean`, `log_density`, `lower` and `upper`, and any `fold`
---@field doubts string[] about the fit and, after cross-validation, about its refits

---@param misses number[] not negative; at least one
---@return number
local function root_mean_square(misses)
  local largest = 0.0
  local squares = 0.0 -- in units of the largest, so that none overflows
  for i, miss in ipairs(misses) do
    if miss > largest then
      squares = squares * (largest / miss) ^ 2
      largest = miss
    end
    if miss > 0 then
      squares = squares + (miss / largest) ^ 2
    end
    if i % POLL_ROWS == 0 then
      core.poll()
    end
  end
  return largest * math.sqrt(squares / #misses)
end

---What one estimator predicts for each row.
---@alias varsel.Forecast table<"mean"|"log_density"|"lower"|"upper", number[]>

---@param estimator varsel.Estimator
---@return table<varsel.Estimator, varsel.Forecast> empty ones for it, and for those that it is compared with
local function start_forecasts(estimator)
  local forecasts = {}
  for _, name in ipairs { estimator, "null", "full" } do
    forecasts[name] = { mean = {}, log_density = {}, lower = {}, upper = {} }
  end
  return forecasts
end

---@class varsel.ScoreRequest
---@field estimator varsel.Estimator
---@field level number

---@param list number[] changed in place
---@param values varsel.Vector
---@param places? integer[] in the list; the first ones by default
local function fill(list, values, places)
  for i, value in ipairs(core.values(values)) do
    list[places and places[i] or i] = value
    if i % POLL_ROWS == 0 then
      core.poll()
    end
  end
end

---Adds a fit's predictions to each forecast. That of the full model is dropped if the fit has none.
---@param forecasts table<varsel.Estimator, varsel.Forecast>
---@param fit varsel.Fit
---@param request varsel.ScoreRequest
---@param rows varsel.Replay
---@param places? integer[] of those rows in the forecasts
local function extend_forecasts(forecasts, fit, request, rows, places)
  if request.estimator ~= "full" and forecasts.full and not estimators.full_model(fit) then
    forecasts.full = nil
  end
  -- A row that only the full model cannot predict is no reason to refuse the score.
  local lenient = tables.copy(rows)
  lenient.unseen = "missing"
  for name, forecast in pairs(forecasts) do
    local own = name == request.estimator and rows or lenient
    local found = predictions.compute(fit, name, { rows = own, wanted = "density" })
    fill(forecast.mean, found.mean, places)
    fill(forecast.log_density, found.log_density, places)
    local limits = predictions.compute(fit, name, { rows = own, wanted = "prediction", level = request.level })
    fill(forecast.lower, limits.lower, places)
    fill(forecast.upper, limits.upper, places)
  end
end

---@param y number[]
---@param forecast varsel.Forecast
---@param reference varsel.Forecast only the rows that it scores count
---@return varsel.Measures
local function measure(y, forecast, reference)
  local misses = {}
  local total = 0.0
  local covered = 0
  for i, log_density in ipairs(forecast.log_density) do
    if log_density == log_density and reference.log_density[i] == reference.log_density[i] then
      misses[#misses + 1] = math.abs(y[i] - forecast.mean[i])
      total = total + log_density
      if forecast.lower[i] <= y[i] and y[i] <= forecast.upper[i] then
        covered = covered + 1
      end
    end
    if i % POLL_ROWS == 0 then
      core.poll()
    end
  end
  local scored = #misses
  return {
    rmse = scored > 0 and root_mean_square(misses) or NAN,
    log_score = scored > 0 and total / scored or NAN,
    coverage = scored > 0 and covered / scored or NAN,
    unscored = #y - scored,
  }
end

local MEASURES = { "rmse", "log_score", "coverage", "unscored" }

---@param estimator varsel.Estimator
---@param measures table<varsel.Estimator, varsel.Measures>
---@return varsel.Frame
local function comparison_of(estimator, measures)
  local names = tables.filter(tables.unique { estimator, "null", "full" }, function(name)
    return measures[name]
  end)
  local columns = { names } ---@type any[]
  for j, field in ipairs(MEASURES) do
    columns[j + 1] = {}
    for i, name in ipairs(names) do
      columns[j + 1][i] = measures[name][field]
    end
  end
  return frames.from_columns(tables.joined({ "estimator" }, MEASURES), columns, { formats = { coverage = 3 } })
end

---@class varsel.ScoredRows
---@field numbers varsel.Vector in the data
---@field y varsel.Vector
---@field labels? varsel.Column
---@field folds? integer[]

---@param estimator varsel.Estimator
---@param forecasts table<varsel.Estimator, varsel.Forecast>
---@param rows varsel.ScoredRows
---@return varsel.Score
local function summarise(estimator, forecasts, rows)
  local y = core.values(rows.y)
  local own = forecasts[estimator]
  local measures = {}
  for name, forecast in pairs(forecasts) do
    measures[name] = measure(y, forecast, own)
  end
  local score = tables.copy(measures[estimator])
  score.null = measures.null
  score.full = measures.full
  score.comparison = comparison_of(estimator, measures)
  score.pointwise = own.log_density
  score.predictions = frames.from_columns(
    { "row", "observed", "mean", "log_density", "lower", "upper", rows.folds and "fold" },
    { rows.numbers, y, own.mean, own.log_density, own.lower, own.upper, rows.folds },
    { formats = { row = 0, fold = 0 }, labels = rows.labels })
  return score
end

---@param fit varsel.Fit
---@param score varsel.Score
---@param sentences string[] the doubts about it
---@return varsel.Score
local function finish(fit, score, sentences)
  for _, frame in ipairs { score.predictions, score.comparison } do
    frames.class.test(frame).spared_file = fits.data_file(fit)
    doubts.attach_list(frame, sentences)
  end
  score.doubts = sentences
  return score
end

---@param fit varsel.Fit
---@param given table<string, any>
---@return varsel.ScoreRequest
local function check_request(fit, given)
  if fit.design.family then
    check.fail "a score needs a fit of the gaussian family"
  end
  return { estimator = estimators.check(fit, given.estimator), level = sizes.level { level = given.level } }
end

---The fit's errors, log predictive densities and coverage on new rows, which must hold the response.
---@param new varsel.Frame|table as for `predict`; after `x` and `y`, `{ x = ..., y = ... }`
---@param options? { estimator?: varsel.Estimator, level?: number, unseen?: "error"|"missing" }
---@return varsel.Score
function Fit:score(new, options)
  local given = check.options(options, { "estimator", "level", "unseen" })
  local request = check_request(self, given)
  local rows = designs.replay(self.design, new, { unseen = predictions.unseen(given.unseen), response = true })
  local forecasts = start_forecasts(request.estimator)
  extend_forecasts(forecasts, self, request, rows)
  local scored = { numbers = predictions.numbers(rows.rows), y = rows.y, labels = rows.labels }
  return finish(self, summarise(request.estimator, forecasts, scored), doubts.of(self))
end

---Each used row's fold: dealt at random, or as the user lists them.
---@param self varsel.Fit
---@param given table<string, any>
---@return integer[] fold_of
---@return integer count
local function assign_folds(self, given)
  local n = self.design.rows_used
  local fold_of = {}
  local seed = given.seed == nil and self.seed or check.integer(given.seed, "seed")
  if self.design.cluster and type(given.folds) ~= "table" then
    return clusters.deal(self, given.folds, DEFAULT_FOLDS, seed)
  elseif type(given.folds) ~= "table" then
    local count = given.folds == nil and math.min(DEFAULT_FOLDS, n) or check.integer(given.folds, "folds", 2, n)
    for place, row in ipairs(core.random_permutation(core.random_stream(seed, "folds"), n)) do
      fold_of[row] = (place - 1) % count + 1
    end
    return fold_of, count
  end
  local listed = check.sequence(given.folds, "folds")
  local count = 0
  if #listed ~= n then
    check.fail("folds has %s, but the fit used %s", text.counted(#listed, "value"), text.counted(n, "row"))
  end
  for row, fold in ipairs(listed) do
    fold_of[row] = check.integer(fold, "folds[" .. row .. "]", 1, n)
    count = math.max(count, fold_of[row])
  end
  if self.design.cluster then
    clusters.require_whole(self.design, fold_of)
  end
  return fold_of, count
end

---The fit on the `kept` rows, and the `held` rows as its columns.
---@param self varsel.Fit
---@param options table<string, any> for the new fit
---@param kept integer[]
---@param held integer[]
---@return varsel.Fit
---@return varsel.Replay
local function refit(self, options, kept, held)
  local training = designs.subset(self.design, kept)
  local testing = designs.subset(self.design, held)
  if not self.source or not designs.depends_on_rows(self.design) then
    local rows = predictions.own_rows(testing)
    rows.unseen = "missing"
    return build.fit(options, self, designs.relate_anew(training)), rows
  end
  local source = tables.copy(self.source --[[@as table]])
  local data = require("varsel.frame").open(source.data, "data")
  source.data = data:take(core.values(training.row_numbers))
  source.weights = type(source.weights) == "string" and source.weights or training.weights
  source.cluster = type(source.cluster) == "string" and source.cluster or training.cluster
  training = designs.build(source)
  local rows = designs.replay(training, data:take(core.values(testing.row_numbers)), { unseen = "missing" })
  rows.y, rows.weights = testing.y, testing.weights
  return build.fit(options, self, training), rows
end

---@param fold_of integer[]
---@param fold integer
---@return integer[] kept
---@return integer[] held
local function split(fold_of, fold)
  local kept, held = {}, {}
  for row, own in ipairs(fold_of) do
    local side = own == fold and held or kept
    side[#side + 1] = row
    if row % POLL_ROWS == 0 then
      core.poll()
    end
  end
  return kept, held
end

---@class varsel.CrossValidateOptions
---@field folds? integer|integer[] how many (10 by default), or the fold of each row that the fit used
---@field seed? integer for dealing the rows; the fit's by default
---@field estimator? varsel.Estimator
---@field level? number of the intervals whose coverage is measured; 0.95 by default
---@field coef_prior? varsel.CoefPrior the fit's by default; a loaded fit may need it

---Scores each row by the whole selection, run again without that row's fold.
---@param options? varsel.CrossValidateOptions
---@return varsel.Score
function Fit:cross_validate(options)
  fits.require_rows(self, "cross-validation")
  local given = check.options(options, { "folds", "seed", "estimator", "level", "coef_prior" })
  local design = self.design
  local request = check_request(self, given)
  local settings = { coef_prior = given.coef_prior, progress = fits.later_run(self).progress }
  local fold_of, count = assign_folds(self, given)
  local forecasts = start_forecasts(request.estimator)
  local refits = doubts.of_refits { phrase = "Refitted without fold %s", alike = true }
  for fold = 1, count do
    local kept, held = split(fold_of, fold)
    if #kept < self.problem.reduction.k0 + 2 then
      check.fail("fold %s leaves %s to fit, but at least %s are needed", fold, text.counted(#kept, "row"),
        self.problem.reduction.k0 + 2)
    elseif #held > 0 then
      local fit, rows = refit(self, settings, kept, held)
      refits:add(fit, text.count(fold))
      extend_forecasts(forecasts, fit, request, rows, held)
    end
  end
  local scored = {
    numbers = design.row_numbers or predictions.numbers(design.rows_used),
    y = design.y,
    labels = predictions.own_labels(self),
    folds = fold_of,
  }
  return finish(self, summarise(request.estimator, forecasts, scored), refits:sentences(self))
end

return Fit
