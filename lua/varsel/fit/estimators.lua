-- The posterior that each estimator stands for: the model average, or that of one model.

local check = require "varsel.check"
local core = require "varsel.core"
local fits = require "varsel.fit.class"
local median = require "varsel.fit.median"
local model_average = require "varsel.fit.average"
local models = require "varsel.fit.models"
local tables = require "varsel.tables"
local text = require "varsel.text"

local estimators = {}

---@alias varsel.Estimator "average"|"best"|"median"|"predictive"|"null"|"full"

local NAMES = { "average", "best", "median", "predictive", "null", "full" }

---@class varsel.Estimate
---@field ensemble varsel.Ensemble
---@field slopes varsel.Vector in z's units
---@field inclusion number[] by term
---@field alpha number the negative binomial's 1 / theta; otherwise 0

---@param self varsel.Fit
---@param average varsel.Average
---@param inclusion number[]
---@return varsel.Estimate
local function estimate_from(self, average, inclusion)
  local ensemble, slopes, alpha = core.ensemble(self.problem, average, self.seed, fits.later_run(self))
  return { ensemble = ensemble, slopes = slopes, inclusion = inclusion, alpha = alpha }
end

---@param self varsel.Fit
---@param terms integer[]
---@return varsel.Estimate
local function estimate_from_one(self, terms)
  local is_held = tables.set_of(terms)
  local inclusion = {}
  for term = 1, #self.design.terms do
    inclusion[term] = is_held[term] and 1.0 or 0.0
  end
  return estimate_from(self, { sample = core.model_set { terms } }, inclusion)
end

---All the terms, less those whose columns are all constant or combinations of earlier ones.
---@param self varsel.Fit
---@return integer[]
local function independent_terms(self)
  local reduction = self.problem.reduction
  local adds_nothing = tables.set_of(reduction.constant)
  for _, dependency in ipairs(reduction.dependencies) do
    adds_nothing[dependency.column] = true
  end
  local terms = {}
  local last_column = 0
  for term, width in ipairs(self.design.widths) do
    local adds_something = false
    for column = last_column + 1, last_column + width do
      adds_something = adds_something or not adds_nothing[column]
    end
    if adds_something then
      terms[#terms + 1] = term
    end
    last_column = last_column + width
  end
  return terms
end

---The model of all the terms that add something, if the rows are enough to fit it.
---@param self varsel.Fit
---@return integer[]|false
function estimators.full_model(self)
  return fits.cached(self, "full model", function()
    local reduction = self.problem.reduction
    if #self.design.column_names >= reduction.n - reduction.k0 then
      return false
    end
    local terms = independent_terms(self)
    return core.score_models(self.problem, { terms })[1].log_bf > -math.huge and terms
  end)
end

---@param self varsel.Fit
---@param name varsel.Estimator not "average"
---@return integer[] terms
local function chosen_model(self, name)
  if name == "best" then
    return models.top(self, 1)[1]
  elseif name == "null" then
    return {}
  elseif name == "full" then
    return estimators.full_model(self)
      or check.fail("the full model is singular or has too many columns for %s rows", self.design.rows_used)
  elseif name == "predictive" then
    return core.nearest_model(self.problem, model_average(self), estimators.get(self).slopes, fits.later_run(self))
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
  return fits.cached(self, "estimate " .. name, function()
    if name == "average" then
      return estimate_from(self, model_average(self), core.values(fits.posterior(self).inclusion))
    end
    return estimate_from_one(self, chosen_model(self, name))
  end)
end

return estimators
