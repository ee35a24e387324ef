-- The engine of the exact search.

local abilities = require "varsel.coef_prior.abilities"
local check = require "varsel.check"
local core = require "varsel.core"
local runs = require "varsel.search.run"
local text = require "varsel.text"

---@class varsel.ExactEngine: varsel.Engine
local exact = { TOLERANCE = 1e-10, MOST_SHARDS = 1 << 16 }

-- About a day on one thread. More than that is a mistake, or a job for shards.
local MOST_SECONDS = 1e5

-- The sample of models in a stored average stands for this many draws. Many shards each keep fewer,
-- so that together they fit in memory.
local STORED_DRAWS = 1 << 15
local ALL_SHARDS_DRAWS = 1 << 20
local LEAST_DRAWS = 256

-- A search this short is passed over again when more draws are wanted than were stored.
local QUICK_SECONDS = 5

-- And one this short, just to print it.
local UNNOTICED_SECONDS = 0.1

---@class varsel.StoredAverage: varsel.Average
---@field log_prior varsel.Vector the prior on size under which it holds

---@class varsel.Found
---@field average? varsel.StoredAverage under exact{ average = true }, if these models have any mass
---@field shards? integer how many were merged
---@field estimated_seconds? number of the whole exact search on one thread
---@field log_threshold? number

---@param search varsel.Search
---@return number
local function tolerance_of(search)
  return search.tolerance or exact.TOLERANCE
end

---@param search varsel.Search of any kind that may end up exact
---@param keep? integer
---@return varsel.ExactSettings
function exact.settings(search, keep)
  return {
    tolerance = tolerance_of(search),
    max_seconds = MOST_SECONDS,
    shard = search.shard or 1,
    shards = search.shards or 1,
    keep = keep,
  }
end

---The second pass, over one shard's models if the fit is one. The tree is pruned anew for the fit's prior.
---@param fit { search: varsel.Search, problem: varsel.Problem, found: varsel.Found, seed: integer }
---@param draws integer
---@param run varsel.RunOptions
---@return varsel.Average? nothing if it would take too long, or the models have no mass
local function second_pass(fit, draws, run)
  local problem = fit.problem
  local posterior = core.reweight(fit.found, problem.log_prior)
  if posterior.log_evidence == -math.huge then
    return nil
  end
  return core.exact_average(problem, exact.settings(fit.search), run, {
    log_evidence = posterior.log_evidence,
    inclusion = posterior.inclusion,
    best = core.top(fit.found, problem.log_prior, 1)[1] or {},
    draws = draws,
    seed = fit.seed,
  })
end

---@param search varsel.Search
---@param problem varsel.Problem
---@return any never
local function refuse_size(search, problem)
  local pruning = ""
  if abilities(problem.coef_prior).bounds_subtrees then
    pruning = search.tolerance == 0 and "; allow a tolerance above 0"
      or "; allow a larger tolerance, choose a sparser model prior"
  end
  check.fail(
    "d = %s terms (2^%s models) are too many to enumerate: the limits are about a day's work for each shard, "
      .. "and 1,000 columns (2,000 in up to 24 terms)%s; "
      .. "spread the work with exact{ shard = ... }, or use search.auto() to sample",
    #problem.widths, #problem.widths, pruning
  )
end

function exact.run(search, problem, context)
  local run = search.average and runs.half(context.run, 0) or context.run
  local found = core.exact(problem, exact.settings(search, context.keep), run) or refuse_size(search, problem)
  if search.average then
    local draws = math.max(math.min(STORED_DRAWS, ALL_SHARDS_DRAWS // (search.shards or 1)), LEAST_DRAWS)
    local fit = { search = search, problem = problem, found = found, seed = context.seed }
    found.average = second_pass(fit, draws, runs.half(context.run, 0.5)) --[[@as varsel.StoredAverage?]]
    if found.average then
      found.average.log_prior = problem.log_prior
    end
  end
  return found
end

function exact.reweight(search, found, problem)
  local posterior = core.reweight(found, problem.log_prior)
  local covered = posterior.error_bound <= tolerance_of(search)
  for size = core.shape(found.log_mass), math.min(#problem.widths, problem.coef_prior.max_columns) do
    covered = covered and core.get(problem.log_prior, size + 1) == -math.huge
  end
  return posterior, covered
end

---@param fit varsel.Searched
---@param parts varsel.Average[]
---@param shares number[]
---@param draws integer
---@return varsel.Average
local function pool(fit, parts, shares, draws)
  return core.merge_averages {
    terms = #fit.problem.widths,
    columns = core.shape(fit.problem.reduction.min_pivot),
    parts = parts, shares = core.vector(shares), draws = draws, seed = fit.seed,
  }
end

---@param fit varsel.Searched
---@return varsel.StoredAverage? unless the fit has been reweighted since
local function stored_average(fit)
  local stored, log_prior = fit.found.average, fit.problem.log_prior
  local differs = stored and core.first_difference {
    rows = core.shape(log_prior), a = { log_prior }, b = { stored.log_prior }, tolerance = 1e-12,
  }
  return not differs and stored or nil
end

---Whether a model average would keep someone waiting who only prints the fit.
---@param fit varsel.Searched
---@return boolean
function exact.is_slow_to_average(fit)
  return fit.found.estimated_seconds > UNNOTICED_SECONDS and not stored_average(fit)
end

function exact.average(fit, draws)
  local stored = stored_average(fit)
  if stored and draws < STORED_DRAWS then
    return pool(fit, { stored }, { 1 }, math.max(draws, 2))
  elseif stored and (draws == STORED_DRAWS or fit.found.estimated_seconds > QUICK_SECONDS) then
    return stored
  end
  return second_pass(fit, draws, runs.outside_search(fit.run))
    or check.fail("averaging over these models needs a second pass, which would take over a day on one machine; run "
      .. "the shards again under this model prior, with exact{ shard = ..., average = true }, or use "
      .. 'estimator = "best" or "median"')
end

---The shards' averages, each weighted by its share of the posterior.
---@param fits varsel.Searched[]
---@param log_evidence number of them all
---@return varsel.StoredAverage?
local function pool_shards(fits, log_evidence)
  local log_prior = fits[1].problem.log_prior
  local parts, shares = {}, {}
  for _, fit in ipairs(fits) do
    local share = math.exp(core.reweight(fit.found, log_prior).log_evidence - log_evidence)
    if share > 0 and not fit.found.average then
      return nil
    elseif share > 0 then
      parts[#parts + 1] = fit.found.average
      shares[#shares + 1] = share
    end
  end
  local average = parts[1] and pool(fits[1], parts, shares, STORED_DRAWS) --[[@as varsel.StoredAverage]]
  if average then
    average.log_prior = log_prior
  end
  return average
end

function exact.merge(fits)
  local shards = {}
  local keep = math.maxinteger
  for index, fit in ipairs(fits) do
    shards[index] = fit.found
    keep = math.min(keep, fit.found.keep)
  end
  local found = core.merge_shards { parts = shards, terms = #fits[1].problem.widths, keep = keep }
  for _, name in ipairs { "method", "plan", "log_threshold", "estimated_seconds" } do
    found[name] = shards[1][name]
  end
  found.shards = #fits
  found.average = pool_shards(fits, core.reweight(found, fits[1].problem.log_prior).log_evidence)
  return found
end

---Shards cannot search again when they have left out too much, as one machine does.
---@param fit varsel.Searched
---@return boolean
local function missed_tolerance(fit)
  return fit.found.shards ~= nil and fit.posterior.error_bound > tolerance_of(fit.search)
end

function exact.diagnose(fit, diagnostics)
  if fit.posterior then
    diagnostics.converged = not missed_tolerance(fit)
    diagnostics.error_bound = fit.posterior.error_bound
  else
    diagnostics.shard = { index = fit.search.shard, count = fit.search.shards }
  end
  diagnostics.shards = fit.found.shards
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

function exact.doubt(fit)
  if not fit.posterior then
    return "This is one part of a search. Join all the shards with varsel.merge."
  elseif not missed_tolerance(fit) then
    return nil
  end
  return ("The shards left out more than was asked: the error bound is %s, above the tolerance of %s. The bound still "
    .. "holds. For a smaller one, run the shards again with a lower tolerance."):format(
    text.number(fit.posterior.error_bound, 2), text.number(tolerance_of(fit.search)))
end

return exact
