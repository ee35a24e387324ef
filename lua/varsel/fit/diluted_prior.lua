-- A diluted prior depends on the columns, so only a search can sum it. It is the posterior under a
-- coefficient prior so narrow that every Bayes factor is 1.

local coef_priors = require "varsel.coef_prior.prior"
local constructors = require "varsel.coef_prior"
local core = require "varsel.core"
local fits = require "varsel.fit.class"
local searches = require "varsel.search.class"
local tables = require "varsel.tables"

local NEGLIGIBLE_G = 1e-100

---@param problem varsel.Problem
---@return varsel.Problem
local function without_evidence(problem)
  local reduction = problem.reduction
  local dimensions = {
    n = reduction.n,
    k0 = reduction.k0,
    d = #problem.widths,
    columns = core.shape(reduction.min_pivot),
  }
  local flat = tables.copy(problem)
  flat.coef_prior = coef_priors.resolve(coef_priors.class.test(constructors.g { g = NEGLIGIBLE_G }), dimensions)
  return flat
end

---@param fit varsel.Fit
---@return varsel.EffectivePrior
return function(fit)
  local problem = without_evidence(fit.problem)
  local search = searches.class.test(require("varsel.search").auto())
  local context = { seed = fit.seed, keep = 1, run = fits.later_run(fit) }
  local found = searches.engine(search.kind).run(search, problem, context)
  local summed = searches.engine(found.method).reweight(search, found, problem)
  local is_exact = found.method == "exact"
  return {
    size_pmf = summed.size_pmf,
    inclusion = summed.inclusion,
    exact = is_exact,
    error = is_exact and 0 or (summed --[[@as varsel.SampledPosterior]]).largest_error,
  }
end
