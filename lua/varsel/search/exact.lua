-- The engine of the exact search.

local check = require "varsel.check"
local core = require "varsel.core"
local text = require "varsel.text"

---@class varsel.ExactEngine: varsel.Engine
local exact = { TOLERANCE = 1e-10 }

-- About a day on one thread. More than that is a mistake, or a job for shards.
local MOST_SECONDS = 1e5

---@param search varsel.Search of any kind that may end up exact
---@param keep? integer
---@return varsel.ExactSettings
function exact.settings(search, keep)
  return {
    tolerance = search.tolerance or exact.TOLERANCE,
    max_seconds = MOST_SECONDS,
    shard = search.shard or 1,
    shards = search.shards or 1,
    keep = keep,
  }
end

function exact.run(search, problem, context)
  local d = #problem.widths
  local pruning = problem.coef_prior.kind == "fbf" and ""
    or search.tolerance == 0 and "; allow a tolerance above 0"
    or "; allow a larger tolerance, choose a sparser model prior"
  return core.exact(problem, exact.settings(search, context.keep), context.run)
    or check.fail(
      "d = %s terms (2^%s models) are too many to enumerate: the limits are about a day's work for each shard, "
        .. "and 1,000 columns%s; use search.auto() to sample",
      d, d, pruning
    )
end

function exact.reweight(search, found, problem)
  local posterior = core.reweight(found, problem.log_prior)
  local covered = posterior.error_bound <= (search.tolerance or exact.TOLERANCE)
  for size = core.shape(found.log_mass), math.min(#problem.widths, problem.coef_prior.max_columns) do
    covered = covered and core.get(problem.log_prior, size + 1) == -math.huge
  end
  return posterior, covered
end

---Of one shard's models alone, if the fit is one. The tree is pruned anew for the fit's prior.
function exact.average(fit, draws)
  local problem = fit.problem
  local posterior = fit.posterior or core.reweight(fit.found, problem.log_prior)
  return core.exact_average(problem, exact.settings(fit.search), fit.run, {
    log_evidence = posterior.log_evidence,
    inclusion = posterior.inclusion,
    best = core.top(fit.found, problem.log_prior, 1)[1] or {},
    draws = draws,
    seed = fit.seed,
  }) or check.fail("averaging over these models needs a second pass, which would take too long on one machine")
end

function exact.diagnose(fit, diagnostics)
  diagnostics.converged = fit.posterior ~= nil
  diagnostics.error_bound = fit.posterior and fit.posterior.error_bound
  diagnostics.shard = not fit.posterior and { index = fit.search.shard, count = fit.search.shards } or nil
end

function exact.describe(fit)
  local models = text.counted(fit.found.models, "model")
  if not fit.posterior then
    return ("exact, shard %d of %d (%s)"):format(fit.search.shard, fit.search.shards, models)
  elseif fit.posterior.error_bound == 0 then
    return "exact, " .. models
  end
  return ("exact to within %s, %s"):format(text.number(fit.posterior.error_bound, 2), models)
end

return exact
