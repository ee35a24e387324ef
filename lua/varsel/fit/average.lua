-- The weighted sample of models that stands for a fit's posterior.

local core = require "varsel.core"
local fits = require "varsel.fit.class"
local searches = require "varsel.search.class"

-- After an exact search the sample of models only shapes the intervals; after sampling it also
-- gives the moments. Large models get a smaller sample, to keep their QRs within MOST_WORK steps and
-- their triangles within MOST_VALUES.
local EXACT_DRAWS = 4096
local SAMPLED_DRAWS = 16384
local LEAST_DRAWS = 256
local MOST_WORK = 4e9
local MOST_VALUES = 2e7

-- With no more terms than this, the sample is every model whose probability could show.
local FEW_TERMS, EVERY_MODEL = 12, 1 << 24

---@param self varsel.Fit
---@return integer
local function usual_draws(self)
  local design = self.design
  local inclusion = core.values(fits.posterior(self).inclusion)
  if self.found.method == "exact" and #design.terms <= FEW_TERMS and #design.column_names <= 4 * FEW_TERMS then
    return EVERY_MODEL
  end
  local columns = 1 -- of a typical model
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
  local engine = searches.engine(self.found.method)
  if draws and draws > usual_draws(self) then
    return engine.average(self, draws)
  end
  self.cache.average = self.cache.average or engine.average(self, usual_draws(self))
  return self.cache.average
end
