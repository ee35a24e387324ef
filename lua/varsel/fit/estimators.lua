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

---@alias varsel.Estimator "average"|"best"|"median"|"predictive"

local NAMES = { "average", "best", "median", "predictive" }

---@class varsel.Estimate
---@field ensemble varsel.Ensemble
---@field slopes varsel.Vector in z's units
---@field inclusion number[] by term

---@param self varsel.Fit
---@param average varsel.Average
---@param inclusion number[]
---@return varsel.Estimate
local function estimate_from(self, average, inclusion)
  local ensemble, slopes = core.ensemble(self.problem, average, self.seed, fits.later_run(self))
  return { ensemble = ensemble, slopes = slopes, inclusion = inclusion }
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

---@param self varsel.Fit
---@param name varsel.Estimator not "average"
---@return integer[] terms
local function chosen_model(self, name)
  if name == "best" then
    return models.top(self, 1)[1]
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
