-- How a fit comes by its posterior: from a search of its own, or by reweighting an older fit's.

local check = require "varsel.check"
local core = require "varsel.core"
local fits = require "varsel.fit.class"
local searches = require "varsel.search.class"

local searching = {}

local KEPT_MODELS = 100

---Runs the fit's search on its problem.
---@param fit varsel.Fit
---@param keep? integer best models of each size
---@return varsel.Found
function searching.run(fit, keep)
  local search = fit.search
  return searches.engine(search.kind).run(search, fit.problem, {
    seed = fit.seed,
    keep = keep or KEPT_MODELS,
    start = search.start and fits.term_indices(fit, search.start),
    run = fit.run,
  })
end

---Gives the fit what a search found and, unless that is one shard of many, the posterior that follows.
---@param fit varsel.Fit
---@param found varsel.Found
function searching.adopt(fit, found)
  fit.found = found
  if (fit.search.shards or 1) > 1 then
    return
  end
  fit.posterior = searches.engine(found.method).reweight(fit.search, found, fit.problem)
  if fit.posterior.log_evidence == -math.huge then
    check.fail("no model has any mass: each one that the model prior allows is singular, breaks heredity, "
      .. "or has too many columns for %s rows", fit.problem.reduction.n)
  end
end

---@param a? table<string, number>
---@param b? table<string, number>
---@return boolean
local function same_costs(a, b)
  a = a or {}
  b = b or {}
  for _, costs in ipairs { a, b } do
    for term in pairs(costs) do
      if (a[term] or 0) ~= (b[term] or 0) then
        return false
      end
    end
  end
  return true
end

---@param a? varsel.Vector
---@param b? varsel.Vector
---@return boolean
local function same_vector(a, b)
  if a == nil or b == nil then
    return a == b
  end
  return core.to_bytes(a) == core.to_bytes(b)
end

---Costs, dilution and a prior by order are inside each model's weight, so they must be the same. A resolved
---coefficient prior is shared only by fits to one design.
---@param fit varsel.Fit
---@param old varsel.Fit
---@return boolean
local function differs_only_in_prior_on_size(fit, old)
  return fit.problem.coef_prior == old.problem.coef_prior
    and fit.search == old.search
    and fit.seed == old.seed
    and fit.run.instruction_set == old.run.instruction_set
    and same_vector(fit.problem.first_order, old.problem.first_order)
    and fit.problem.dilution == old.problem.dilution
    and same_costs(fit.model_prior.costs, old.model_prior.costs)
end

---Takes over the old fit's search if reweighting it is as accurate as searching again, and otherwise searches.
---@param fit varsel.Fit
---@param old? varsel.Fit
function searching.find_posterior(fit, old)
  if old and old.posterior and differs_only_in_prior_on_size(fit, old) then
    local posterior, is_accurate = searches.engine(old.found.method).reweight(fit.search, old.found, fit.problem)
    if is_accurate and posterior.log_evidence > -math.huge then
      fit.found = old.found
      fit.posterior = posterior
      return
    end
  end
  searching.adopt(fit, searching.run(fit))
end

return searching
