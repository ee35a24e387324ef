-- The prior over models as it really is on this fit's terms.

local core = require "varsel.core"
local fits = require "varsel.fit.class"
local sizes = require "varsel.fit.sizes"

---@class varsel.Fit
local Fit = fits.Fit

---The prior inclusion probabilities and size.
---@return { inclusion: table<string, number>, size: varsel.Size }
function Fit:prior()
  local d = #self.design.terms
  local pmf = self.model_prior:size_pmf(d)
  local size = sizes.summarise(core.vector(table.move(pmf, 0, d, 1, {})), d, 0.95)
  local inclusion = {}
  for index = 1, d do
    inclusion[index] = size.mean / d
  end
  return { inclusion = fits.by_term(self, inclusion), size = size }
end

return Fit
