-- The weighted sample of models that stands for a fit's posterior.

local core = require "varsel.core"
local fits = require "varsel.fit.class"
local searches = require "varsel.search.class"

-- After an exact search the sample of models only shapes the intervals; after sampling it also
-- gives the moments. Large models get a smaller sample, to keep their QRs within MOST_WORK steps and
-- their triangles within MOST_VALUES.
local EXACT_DRAWS, SAMPLED_DRAWS, LEAST_DRAWS, MOST_WORK, MOST_VALUES = 4096, 16384, 256, 4e9, 2e7

-- With no more terms than this, the sample is every model whose probability could show.
local FEW_TERMS, EVERY_MODEL = 12, 1 << 24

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
return function(self, draws)
  local engine, cache = searches.engine(self.found.method), self.cache
  if draws and draws > usual_draws(self) then
    return engine.average(self, draws)
  end
  cache.average = cache.average or engine.average(self, usual_draws(self))
  return cache.average
end
