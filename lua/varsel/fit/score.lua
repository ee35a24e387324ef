-- How well a fit predicts rows that it has not seen.

local build = require "varsel.fit.build"
local check = require "varsel.check"
local core = require "varsel.core"
local designs = require "varsel.design"
local doubts = require "varsel.fit.doubts"
local estimators = require "varsel.fit.estimators"
local fits = require "varsel.fit.class"
local frames = require "varsel.frame.class"
local predictions = require "varsel.fit.predict"
local tables = require "varsel.tables"
local text = require "varsel.text"

---@class varsel.Fit
local Fit = fits.Fit

local DEFAULT_FOLDS = 10
local POLL_ROWS = 1 << 14
local NAN = math.abs(0 / 0)

---@class varsel.Score
---@field rmse number of the predicted means
---@field log_score number the mean log predictive density; higher is better
---@field pointwise number[] each row's log predictive density; NaN if it was not scored
---@field unscored integer rows with a missing value, an unseen level or case, or a weight of 0
---@field predictions varsel.Frame `row`, `observed`, `mean` and `log_density`, and `fold` after cross-validation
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

---@param rows varsel.Vector numbers in the data
---@param observed varsel.Vector
---@param means number[]
---@param pointwise number[]
---@param folds? integer[]
---@return varsel.Score
local function summarise(rows, observed, means, pointwise, folds)
  local y = core.values(observed)
  local misses = {}
  local total = 0.0
  for i, log_density in ipairs(pointwise) do
    if log_density == log_density then
      misses[#misses + 1] = math.abs(y[i] - means[i])
      total = total + log_density
    end
    if i % POLL_ROWS == 0 then
      core.poll()
    end
  end
  local scored = #misses
  return {
    rmse = scored > 0 and root_mean_square(misses) or NAN,
    log_score = scored > 0 and total / scored or NAN,
    pointwise = pointwise,
    unscored = #pointwise - scored,
    predictions = frames.from_columns({ "row", "observed", "mean", "log_density", folds and "fold" },
      { rows, y, means, pointwise, folds }, { formats = { row = 0, fold = 0 } }),
  }
end

---@param fit varsel.Fit
---@param score varsel.Score
---@param sentences string[] the doubts about it
---@return varsel.Score
local function finish(fit, score, sentences)
  frames.class.test(score.predictions).spared_file = fits.data_file(fit)
  score.doubts = sentences
  doubts.attach_list(score.predictions, sentences)
  return score
end

---The fit's errors and log predictive densities on new rows, which must hold the response.
---@param new varsel.Frame|table as for `predict`; after `x` and `y`, `{ x = ..., y = ... }`
---@param options? { estimator?: varsel.Estimator, unseen?: "error"|"missing" }
---@return varsel.Score
function Fit:score(new, options)
  local given = check.options(options, { "estimator", "unseen" })
  local estimator = estimators.check(self, given.estimator)
  local rows = designs.replay(self.design, new, { unseen = predictions.unseen(given.unseen), response = true })
  local found = predictions.compute(self, estimator, { rows = rows, wanted = "density" })
  local score = summarise(predictions.numbers(rows.rows), rows.y, core.values(found.mean),
    core.values(found.log_density))
  return finish(self, score, doubts.of(self))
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
  if type(given.folds) ~= "table" then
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
---@field coef_prior? varsel.CoefPrior the fit's by default; a loaded fit may need it

---Scores each row by the whole selection, run again without that row's fold.
---@param options? varsel.CrossValidateOptions
---@return varsel.Score
function Fit:cross_validate(options)
  fits.require_rows(self, "cross-validation")
  local given = check.options(options, { "folds", "seed", "estimator", "coef_prior" })
  local design = self.design
  local estimator = estimators.check(self, given.estimator)
  local settings = { coef_prior = given.coef_prior, progress = fits.later_run(self).progress }
  local fold_of, count = assign_folds(self, given)
  local means, pointwise = {}, {}
  local refits = doubts.of_refits { phrase = "Refitted without fold %s", alike = true }
  for fold = 1, count do
    local kept, held = split(fold_of, fold)
    if #kept < self.problem.reduction.k0 + 2 then
      check.fail("fold %s leaves %s to fit, but at least %s are needed", fold, text.counted(#kept, "row"),
        self.problem.reduction.k0 + 2)
    elseif #held > 0 then
      local fit, rows = refit(self, settings, kept, held)
      refits:add(fit, text.count(fold))
      local found = predictions.compute(fit, estimator, { rows = rows, wanted = "density" })
      for i, row in ipairs(held) do
        means[row] = core.get(found.mean, i)
        pointwise[row] = core.get(found.log_density, i)
      end
    end
  end
  local numbers = design.row_numbers or predictions.numbers(design.rows_used)
  return finish(self, summarise(numbers, design.y, means, pointwise, fold_of), refits:sentences(self))
end

return Fit
