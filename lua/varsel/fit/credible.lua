-- Credible sets: terms that stand in for one another (csrc/model/credible.h).

local check = require "varsel.check"
local core = require "varsel.core"
local fits = require "varsel.fit.class"
local frames = require "varsel.frame.class"
local kept_models = require "varsel.fit.kept_models"
local model_average = require "varsel.fit.average"
local model_scores = require "varsel.fit.model_scores"

---@class varsel.Fit
local Fit = fits.Fit

local credible = { COVERAGE = 0.95, PURITY = 0.5 }

-- The sample of models stands for at least this many draws. A search of few models is cheap to pass over
-- again, and gets more.
local DRAWS, MORE_DRAWS, FEW_MODELS = 1 << 12, 1 << 16, 1 << 16

---The models that were not kept count as holding no term, so that no coverage is overstated.
---@param self varsel.Fit
---@return varsel.ModelSet
local function sample_of_kept(self)
  fits.posterior(self)
  local models, probabilities, mass = kept_models(self)
  models[#models + 1] = {}
  probabilities[#models] = math.max(1 - mass, 0)
  local sample = core.model_set(models)
  sample.weights = core.vector(probabilities)
  return sample
end

---@param self varsel.Fit
---@return varsel.ModelSet
local function sample_of(self)
  if self.found.method == "exact" and model_scores.lacks_rows(self.problem) then
    return sample_of_kept(self)
  end
  local is_cheap = self.found.method ~= "exact" or self.found.models <= FEW_MODELS
  return model_average(self, is_cheap and MORE_DRAWS or DRAWS).sample
end

---@param self varsel.Fit
---@param sample varsel.ModelSet
---@param coverage number
---@param purity number
---@return varsel.CredibleSet[]
function credible.find(self, sample, coverage, purity)
  local ranked, inclusion = fits.ranked_terms(self)
  if #ranked == 0 then
    return {}
  end
  local sets = core.credible_sets(self.problem, {
    sample = sample,
    inclusion = fits.posterior(self).inclusion,
    ranked = ranked,
    coverage = coverage,
    purity = purity,
  }, fits.later_run(self))
  for _, set in ipairs(sets) do
    table.sort(set.terms, function(a, b)
      return inclusion[a] > inclusion[b] or inclusion[a] == inclusion[b] and a < b
    end)
  end
  return sets
end

---The sets, each with its most probable member first. Callers must not change them.
---@param self varsel.Fit
---@param options? { coverage?: any, purity?: any } as the user gave them
---@return varsel.CredibleSet[]
function credible.sets(self, options)
  local coverage = credible.COVERAGE
  local purity = credible.PURITY
  if options and options.coverage ~= nil then
    coverage = check.number(options.coverage, "coverage", { above = 0, below = 1 })
  end
  if options and options.purity ~= nil then
    purity = check.number(options.purity, "purity", { at_least = 0, at_most = 1 })
  end
  local function find()
    return credible.find(self, sample_of(self), coverage, purity)
  end
  local is_usual = coverage == credible.COVERAGE and purity == credible.PURITY
  return is_usual and fits.cached(self, "credible sets", find) or find()
end

---Whether the sets say more than the inclusion probabilities do.
---@param sets varsel.CredibleSet[]
---@return boolean
function credible.has_stand_ins(sets)
  for _, set in ipairs(sets) do
    if #set.terms > 1 then
      return true
    end
  end
  return false
end

---A row for each member of each set: `set`, `term`, `inclusion`, and the set's `coverage` and `purity`.
---@param options? { coverage?: number, purity?: number } the least of each; 0.95 and 0.5 by default
---@return varsel.Frame
function Fit:credible_sets(options)
  local sets = credible.sets(self, check.options(options, { "coverage", "purity" }))
  local numbers, terms, inclusion, coverage, purity = {}, {}, {}, {}, {}
  for number, set in ipairs(sets) do
    for _, term in ipairs(set.terms) do
      local row = #terms + 1
      numbers[row] = number
      terms[row] = self.design.terms[term]
      inclusion[row] = core.get(self.posterior.inclusion, term)
      coverage[row] = set.coverage
      purity[row] = set.purity
    end
  end
  return frames.from_columns({ "set", "term", "inclusion", "coverage", "purity" },
    { numbers, terms, inclusion, coverage, purity },
    { formats = { set = 0, inclusion = 4, coverage = 4, purity = 3 } })
end

return credible
