-- The prior over models as it really is on this fit's terms.

local core = require "varsel.core"
local fits = require "varsel.fit.class"
local sizes = require "varsel.fit.sizes"
local sum_diluted_prior = require "varsel.fit.diluted_prior"

---@class varsel.Fit
local Fit = fits.Fit

---@class varsel.FitPrior
---@field inclusion table<string, number>
---@field size varsel.Size
---@field exact boolean false where heredity is too tangled to count, or a diluted prior too large to sum, and
--- these are estimates
---@field error number the largest Monte Carlo standard error of an inclusion probability

---The prior inclusion probabilities and size, after heredity, costs, dilution and truncation.
---@param options? { level?: number } of the interval for the size; 0.95 by default
---@return varsel.FitPrior
function Fit:prior(options)
  local level = sizes.level(options)
  local prior = self.problem.dilution and fits.cached(self, "diluted_prior", sum_diluted_prior)
    or fits.effective_prior(self)
  return {
    inclusion = fits.by_term(self, core.values(prior.inclusion)),
    size = sizes.summarise(prior.size_pmf, #self.design.terms, level),
    exact = prior.exact,
    error = prior.error,
  }
end

return Fit
