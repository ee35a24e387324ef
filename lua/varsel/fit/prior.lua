-- The prior over models as it really is on this fit's terms.

local core = require "varsel.core"
local fits = require "varsel.fit.class"
local sizes = require "varsel.fit.sizes"

---@class varsel.Fit
local Fit = fits.Fit

---@class varsel.FitPrior
---@field inclusion table<string, number>
---@field size varsel.Size
---@field exact boolean false where heredity is too tangled to count, and these are estimates
---@field error number the largest Monte Carlo standard error of an inclusion probability

---The prior inclusion probabilities and size, after heredity, costs and truncation.
---@param options? { level?: number } of the interval for the size; 0.95 by default
---@return varsel.FitPrior
function Fit:prior(options)
  local level = sizes.level(options)
  local prior = fits.effective_prior(self)
  return {
    inclusion = fits.by_term(self, core.values(prior.inclusion)),
    size = sizes.summarise(prior.size_pmf, #self.design.terms, level),
    exact = prior.exact,
    error = prior.error,
  }
end

return Fit
