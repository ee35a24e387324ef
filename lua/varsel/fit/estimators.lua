-- The posterior that each estimator stands for: the model average, or that of one model.

local check = require "varsel.check"
local core = require "varsel.core"
local fits = require "varsel.fit.class"
local median = require "varsel.fit.median"
local models = require "varsel.fit.models"
local searches = require "varsel.search.class"
local text = require "varsel.text"

local estimators = {}

---@alias varsel.Estimator "average"|"best"|"median"|"predictive"

local NAMES = { "average", "best", "median", "predictive" }

-- After an exact search the sample of models only shapes the intervals; after sampling it also
-- gives the moments. Large models get a smaller sample, to keep their QRs within MOST_WORK steps and
-- their triangles within MOST_VALUES.
local EXACT_DRAWS, SAMPLED_DRAWS, LEAST_DRAWS, MOST_WORK, MOST_VALUES = 4096, 16384, 256, 4e9, 2e7

-- With no more terms than this, the sample is every model whose probability could show.
local FEW_TERMS, EVERY_MODEL = 12, 1 << 24

---@class varsel.Estimate
---@field ensemble varsel.Ensemble
---@field slopes varsel.Vector in z's units
---@field inclusion number[] by term

---@param self varsel.Fit
---@return integer
local function usual_draws(self)
  local design, inclusion, columns = self.design, core.values(fits.posterior(self).inclusion), 1
  if self.found.method == "exact" and #design.terms <= FEW_TERMS and #design.column_names <= 4 * FEW_TERMS then
    return EVERY_MODEL
  end
  for term, width in ipairs(design.widths) do
    columns = columns + width * inclusion[term]
  end
  local affordable = math.floor(math.min(MOST_WORK / core.shape(self.problem.reduction.z), MOST_VALUES) / columns ^ 2)
  return math.min(self.found.method == "exact" and EXACT_DRAWS or SAMPLED_DRAWS, math.max(affordable, LEAST_DRAWS))
end

---A weighted sample of the models, and after an exact search the exact moments of the slopes.
---@param self varsel.Fit
---@param draws? integer the least that the sample should stand for
---@return varsel.Average
function estimators.average(self, draws)
  local engine, cache = searches.engine(self.found.method), self.cache
  if draws and draws > usual_draws(self) then
    return engine.average(self, draws)
  end
  cache.average = cache.average or engine.average(self, usual_draws(self))
  return cache.average
end

---@param self varsel.Fit
---@param average varsel.Average
---@param inclusion number[]
---@return varsel.Estimate
local function estimate_from(self, average, inclusion)
  local ensemble, slopes = core.ensemble(self.problem, average, self.seed, fits.later_run(self))
  return { ensemble = ensemble, slopes = slopes, inclusion = inclusion }
end

---@param self varsel.Fit
---@param name varsel.Estimator not "average"
---@return integer[] terms
local function chosen_model(self, name)
  if name == "best" then
    return models.top(self, 1)[1]
  elseif name == "predictive" then
    return core.nearest_model(self.problem, estimators.average(self), estimators.get(self).slopes, fits.later_run(self))
  end
  local terms = median.of(self).terms
  local model = models.describe(self, { terms })[1]
  if model.log_bf == -math.huge then
    check.fail('the median model (%s) is singular or has too many columns; use estimator = "best" or "predictive"',
      text.list(model.terms, "and", 20))
  end
  return terms
end

---@param self varsel.Fit
---@param name? any as the user gave it
---@return varsel.Estimator
function estimators.check(self, name)
  fits.posterior(self)
  return name == nil and "average" or check.choice(name, "estimator", NAMES)
end

---@param self varsel.Fit
---@param name? any as the user gave it
---@return varsel.Estimate
function estimators.get(self, name)
  name = estimators.check(self, name)
  local known = self.cache.estimates or {}
  self.cache.estimates = known
  if known[name] then
    return known[name]
  elseif name == "average" then
    known[name] = estimate_from(self, estimators.average(self), core.values(fits.posterior(self).inclusion))
    return known[name]
  end
  local terms, inclusion = chosen_model(self, name), {}
  for term = 1, #self.design.terms do
    inclusion[term] = 0.0
  end
  for _, term in ipairs(terms) do
    inclusion[term] = 1.0
  end
  known[name] = estimate_from(self, { sample = core.model_set { terms } }, inclusion)
  return known[name]
end

return estimators
