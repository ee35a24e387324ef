-- Single models: the most probable ones, the median one, and any that the user names.

local check = require "varsel.check"
local clusters = require "varsel.fit.clusters"
local core = require "varsel.core"
local evidence = require "varsel.search.evidence"
local fits = require "varsel.fit.class"
local median = require "varsel.fit.median"
local model_scores = require "varsel.fit.model_scores"
local searching = require "varsel.fit.searching"
local tables = require "varsel.tables"

---@class varsel.Fit
local Fit = fits.Fit

---@class varsel.Model
---@field terms string[]
---@field probability number
---@field log_bf number against the null model; -math.huge if the model is singular or too large
---@field deviance? number outside the gaussian family: twice its gain in log likelihood over the null model
---@field r2 number the share of the null model's residual sum of squares that it explains

local MOST_MODELS = 1000000

-- A model is scored anew when it is described, which agrees with the search to this in its log.
local ROUNDING = 1e-6

-- The same models as lists of term indices, for the rest of varsel.
local models = {}

---The most probable models. Where too few were kept, a sampler's list ends: another run would be
---another posterior. The exact search has only one, so its models can be listed further.
---@param self varsel.Fit
---@param count integer
---@return integer[][]
function models.top(self, count)
  fits.posterior(self)
  local lists, ran_out = core.top(self.cache.deeper or self.found, self.problem.log_prior, count)
  if ran_out and self.found.method == "exact" then
    self.cache.deeper = searching.run(self, count)
    lists = core.top(self.cache.deeper, self.problem.log_prior, count)
  end
  return lists
end

---Beyond rounding, a probability above 1 stands: it shows that a sampler missed the model.
---@param log_probability number
---@param log_bf number whose own rounding counts, since huge counts make it huge
---@return number
local function probability_of(log_probability, log_bf)
  local is_rounded_up = log_probability > 0 and log_probability < ROUNDING + 1e-9 * math.abs(log_bf)
  return is_rounded_up and 1.0 or math.exp(log_probability)
end

---@param self varsel.Fit
---@param lists integer[][]
---@param allows_unknown? boolean as in model_scores.of
---@return varsel.Model[]
function models.describe(self, lists, allows_unknown)
  local log_evidence = fits.posterior(self).log_evidence
  local described = {}
  local of_rows = clusters.problem_of_rows(self.problem)
  local row_scores = of_rows and core.score_models(of_rows, lists)
  for i, score in ipairs(model_scores.of(self.problem, lists, allows_unknown)) do
    local log_mass = evidence.log_mass(score)
    if self.found.method ~= "exact" then
      evidence.examine(self, lists[i], log_mass)
    end
    local q = row_scores and row_scores[i].q or score.q
    -- Cox and Snell's R2, which under normal errors is the usual one.
    local unexplained = score.deviance and math.exp(-score.deviance / self.problem.reduction.n) or q
    described[i] = {
      terms = tables.pick(self.design.terms, lists[i]),
      probability = probability_of(log_mass - log_evidence, score.log_bf),
      log_bf = score.log_bf,
      r2 = 1 - unexplained,
      deviance = score.deviance,
    }
  end
  return described
end

---The most probable models, best first. There may be fewer than `count`.
---@param count? integer 10 by default
---@return varsel.Model[]
function Fit:top(count)
  count = count == nil and 10 or check.integer(count, "count", 0, MOST_MODELS)
  local described = models.describe(self, models.top(self, count))
  -- Models that tie can come out of their own fits in either order, by a rounding error.
  for i = 2, #described do
    described[i].probability = math.min(described[i].probability, described[i - 1].probability)
  end
  return described
end

---The most probable model.
---@return varsel.Model
function Fit:best()
  return self:top(1)[1]
end

---The model of the terms whose inclusion probability is at least 1/2, where equivalent terms count as one.
---@return varsel.Model
function Fit:median_model()
  return models.describe(self, { median.of(self).terms }, true)[1]
end

---Any model, by its terms.
---@param terms string[]
---@return varsel.Model
function Fit:model(terms, ...)
  return models.describe(self, { fits.term_indices(self, check.names(terms, "terms", ...)) })[1]
end

return models
