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
local measures = require "varsel.fit.measures"
local predictions = require "varsel.fit.predict"
local sizes = require "varsel.fit.sizes"
local tables = require "varsel.tables"
local text = require "varsel.text"

---@class varsel.Fit
local Fit = fits.Fit

local DEFAULT_FOLDS = 10
local POLL_ROWS = 1 << 14

---@class varsel.Score: varsel.Measures
---@field null varsel.Measures of the model without candidates, on the same rows
---@field full? varsel.Measures of the model with them all, unless the rows are too few to fit it
---@field comparison varsel.Frame those measures, with a row for each `estimator`
---@field pointwise? number[] each row's log predictive density, or NaN if it was not scored; a Cox fit has none
---@field predictions varsel.Frame `row`, `observed`, the parts of the forecast, and any `time`, `count` or `fold`
---@field doubts string[] about the fit and, after cross-validation, about its refits

---@param family? varsel.Family
---@param estimator varsel.Estimator
---@return table<varsel.Estimator, varsel.Forecast> empty ones for it, and for those that it is compared with
local function start_forecasts(family, estimator)
  local forecasts = {}
  for _, name in ipairs { estimator, "null", "full" } do
    forecasts[name] = {}
    for _, part in ipairs(measures.names(family).forecast) do
      forecasts[name][part] = {}
    end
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
    local found = predictions.compute(fit, name, { rows = own, wanted = forecast.log_density and "density" or "none" })
    if forecast.lower then
      local limits = predictions.compute(fit, name, { rows = own, wanted = "prediction", level = request.level })
      found.lower, found.upper = limits.lower, limits.upper
    end
    for part, list in pairs(forecast) do
      fill(list, found[part], places)
    end
  end
end

---@param family? varsel.Family
---@param estimator varsel.Estimator
---@param measured table<varsel.Estimator, varsel.Measures>
---@return varsel.Frame
local function comparison_of(family, estimator, measured)
  local names = tables.filter(tables.unique { estimator, "null", "full" }, function(name)
    return measured[name]
  end)
  local fields = tables.joined(measures.names(family).measures, { "unscored" })
  local columns = { names } ---@type any[]
  for j, field in ipairs(fields) do
    columns[j + 1] = {}
    for i, name in ipairs(names) do
      columns[j + 1][i] = measured[name][field]
    end
  end
  return frames.from_columns(tables.joined({ "estimator" }, fields), columns,
    { formats = { coverage = 3, auc = 3, concordance = 3 } })
end

---@class varsel.ScoredRows
---@field numbers varsel.Vector in the data
---@field response varsel.Replay
---@field labels? varsel.Column
---@field folds? integer[]

---@param family? varsel.Family
---@param rows varsel.ScoredRows
---@param observed varsel.Outcomes
---@param forecast varsel.Forecast
---@return varsel.Frame
local function tabulate(family, rows, observed, forecast)
  local names, columns = {}, {}
  local function add(name, values)
    if values then
      names[#names + 1] = name
      columns[#columns + 1] = values
    end
  end
  add("row", rows.numbers)
  add("time", observed.time)
  add("observed", observed.y)
  add("count", family and (rows.response.trials or rows.response.weights) and observed.count)
  for _, part in ipairs(measures.names(family).forecast) do
    add(part, forecast[part])
  end
  add("fold", rows.folds)
  return frames.from_columns(names, columns, { formats = { row = 0, fold = 0 }, labels = rows.labels })
end

---@param family? varsel.Family
---@param estimator varsel.Estimator
---@param forecasts table<varsel.Estimator, varsel.Forecast>
---@param rows varsel.ScoredRows
---@return varsel.Score
local function summarise(family, estimator, forecasts, rows)
  local observed = measures.outcomes(family, rows.response)
  local own = forecasts[estimator]
  local measured = {}
  for name, forecast in pairs(forecasts) do
    measured[name] = measures.of(family, observed, forecast, own)
  end
  local score = tables.copy(measured[estimator])
  score.null = measured.null
  score.full = measured.full
  score.comparison = comparison_of(family, estimator, measured)
  score.pointwise = own.log_density
  score.predictions = tabulate(family, rows, observed, own)
  return score
end

-- A score is a plain table, which prints as its comparison.
local PRINTED_SCORE = {
  __tostring = function(score)
    return tostring(score.comparison)
  end,
}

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
  return setmetatable(score, PRINTED_SCORE)
end

---@param fit varsel.Fit
---@param given table<string, any>
---@return varsel.ScoreRequest
local function check_request(fit, given)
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
  local family = self.design.family
  local forecasts = start_forecasts(family, request.estimator)
  extend_forecasts(forecasts, self, request, rows)
  local scored = { numbers = predictions.numbers(rows.rows), response = rows, labels = rows.labels }
  return finish(self, summarise(family, request.estimator, forecasts, scored), doubts.of(self))
end

---The rows in the order in which they are dealt. Those with successes or events come first, so that each fold has its
---share of rare ones.
---@param design varsel.Design
---@param seed integer
---@return integer[]
local function shuffle(design, seed)
  local order = core.random_permutation(core.random_stream(seed, "folds"), design.rows_used)
  if not design.family then
    return order
  end
  local y = core.values(design.y)
  local with_events, without = {}, {}
  for _, row in ipairs(order) do
    table.insert(y[row] > 0 and with_events or without, row)
  end
  return tables.joined(with_events, without)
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
    for place, row in ipairs(shuffle(self.design, seed)) do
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
  source.family = self.design.family or "gaussian"
  training = designs.build(source)
  local rows = designs.replay(training, data:take(core.values(testing.row_numbers)), { unseen = "missing" })
  rows.y, rows.weights, rows.trials = testing.y, testing.weights, testing.trials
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
  local forecasts = start_forecasts(design.family, request.estimator)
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
    response = predictions.own_rows(design),
    labels = predictions.own_labels(self),
    folds = fold_of,
  }
  local score = summarise(design.family, request.estimator, forecasts, scored)
  if score.unscored == design.rows_used then
    check.fail("no row can be scored, since each has a level or a case that only its own fold holds%s",
      design.cluster and "; clusters are left out whole, so a term with a level for each cannot be predicted" or "")
  end
  return finish(self, score, refits:sentences(self))
end

return Fit
