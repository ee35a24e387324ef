-- The engine of all three samplers, which differ only in their moves.

local abilities = require "varsel.coef_prior.abilities"
local core = require "varsel.core"
local evidence = require "varsel.search.evidence"
local tables = require "varsel.tables"
local text = require "varsel.text"

---@class varsel.SamplerEngine: varsel.Engine
local sampler = {}

local CHAINS = 8
local PRECISION = 0.003
local MAX_SECONDS = 60

-- A run of a given length has no precision to aim at, and is held to this.
local TOLERABLE_ERROR = 0.01

local TRACE_POINTS = 250

local NAMES = { tempered = "tempered Gibbs sampling", gibbs = "Gibbs sampling", metropolis = "Metropolis sampling" }

---@param search varsel.Search
---@param problem varsel.Problem
---@return string # a key of NAMES
local function method_of(search, problem)
  if search.kind ~= "auto" then
    return search.kind
  end
  return abilities(problem.coef_prior).is_quick and "tempered" or "metropolis"
end

---The largest standard error at which a run counts as converged.
---@param search varsel.Search
---@return number
local function target_of(search)
  return search.precision or (search.iterations and TOLERABLE_ERROR or PRECISION)
end

function sampler.run(search, problem, context)
  local method = method_of(search, problem)
  local found = core.sample(problem, {
    method = method,
    chains = search.chains or CHAINS,
    iterations = search.iterations,
    burn_in = search.burn_in,
    precision = target_of(search),
    max_seconds = search.max_seconds or (search.iterations and math.huge or MAX_SECONDS),
    start = context.start,
    seed = context.seed,
    keep = context.keep,
  }, context.run)
  found.method = method
  core.set_chains_totals(found, problem.log_prior)
  return found
end

---@param found varsel.Sampled
---@param log_prior varsel.Vector
---@param problem varsel.Problem
---@return varsel.SampledPosterior
local function pool(found, log_prior, problem)
  return core.chains_posterior(found, log_prior, problem.coef_prior.max_columns)
end

---A new run would reach the precision or, at a given length, about the errors of the old one.
---@param found varsel.Sampled
function sampler.reweight(search, found, problem)
  local posterior = pool(found, problem.log_prior, problem)
  local own_prior = found.chains[1].log_prior
  if rawequal(own_prior, problem.log_prior) or core.to_bytes(own_prior) == core.to_bytes(problem.log_prior) then
    return posterior, true
  end
  local allowed = search.iterations and pool(found, own_prior, problem).largest_error or target_of(search)
  return posterior, posterior.largest_error <= allowed and posterior.unseen <= allowed / 4
end

function sampler.average(fit, draws)
  local found = fit.found --[[@as varsel.Sampled]]
  return core.chains_average(found, fit.problem.log_prior, fit.posterior.log_evidence, draws, fit.seed)
end

---Independent runs on one problem are simply more chains.
---@param parts varsel.Searched[]
---@return varsel.Found
function sampler.merge(parts)
  local founds, keep = {}, math.maxinteger
  for i, part in ipairs(parts) do
    founds[i] = part.found
    keep = math.min(keep, part.found.keep)
  end
  local problem = parts[1].problem
  local merged = core.merge_best { parts = founds, terms = #problem.widths, keep = keep }
  merged.method = founds[1].method
  merged.chains = {}
  merged.models = 0
  merged.jumps = 0
  merged.witnesses = {}
  for _, found in ipairs(founds) do
    tables.extend(merged.witnesses, found.witnesses or {})
    tables.extend(merged.chains, found.chains)
    merged.models = merged.models + found.models
    merged.jumps = math.max(merged.jumps, found.jumps)
    merged.timed_out = merged.timed_out or found.timed_out or false
  end
  core.set_chains_totals(merged, problem.log_prior)
  return merged
end

---The mean length of the chains.
---@param found varsel.Sampled
---@return integer
local function iterations_of(found)
  local total = 0
  for _, chain in ipairs(found.chains) do
    total = total + chain.iterations
  end
  return total // #found.chains
end

---@param chain varsel.Chain
---@param points integer
---@return { size: number[], log_posterior: number[] }?
local function trace_of(chain, points)
  local draws = chain.draws
  local count = core.shape(draws.sizes)
  if count == 0 then
    return nil
  end
  local trace = { size = {}, log_posterior = {} }
  for i = 1, points do
    local draw = (i * count - 1) // points + 1
    trace.size[i] = core.get(draws.sizes, draw)
    trace.log_posterior[i] = core.get(draws.weights, draw)
  end
  return trace
end

---Each chain's models at even intervals after its burn-in.
---@param fit varsel.Searched
---@return { iterations: number[], chains: { size: number[], log_posterior: number[] }[] }
function sampler.trace(fit)
  local found = fit.found --[[@as varsel.Sampled]]
  local length = iterations_of(found)
  local points = math.min(TRACE_POINTS, length)
  local trace = { iterations = {}, chains = {} }
  for i = 1, points do
    trace.iterations[i] = found.chains[1].burn_in + length * i // points
  end
  for _, chain in ipairs(found.chains) do
    trace.chains[#trace.chains + 1] = trace_of(chain, points)
  end
  return trace
end

---@class varsel.Diagnostics
---@field chains? integer this and the rest only after sampling
---@field iterations? integer of each chain, after its burn-in
---@field burn_in? integer
---@field max_error? number the largest standard error of an inclusion probability
---@field precision? number what that had to reach
---@field r_hat? number agreement between chains, for the worst term: 1 is perfect
---@field effective_sample_size? number independent draws that would be as precise, for the worst term
---@field log_evidence? number the estimated normalising constant, against the null model
---@field log_evidence_error? number its standard error, and so the relative error of each model's probability
---@field jumps? integer between modes, that the chains could make
---@field timed_out? boolean whether max_seconds ended the run

---@param fit varsel.Searched
---@return string? reason to doubt that the run converged
local function shortfall_of(fit)
  local found = fit.found --[[@as varsel.Sampled]]
  local posterior = fit.posterior --[[@as varsel.SampledPosterior]]
  local target = target_of(fit.search)
  if posterior.largest_error > target then
    return ("an inclusion probability has a standard error of %s, above %s%s"):format(
      text.number(posterior.largest_error, 2), text.number(target),
      posterior.r_hat > 1.1 and ", and the chains disagree" or "")
  elseif found.timed_out or iterations_of(found) < evidence.FEWEST_ITERATIONS then
    return "the run was too short for its errors to be trusted"
  end
  return nil
end

function sampler.diagnose(fit, diagnostics)
  local found = fit.found --[[@as varsel.Sampled]]
  local posterior = fit.posterior --[[@as varsel.SampledPosterior]]
  diagnostics.converged = not shortfall_of(fit) and not evidence.witness(fit)
  diagnostics.chains = #found.chains
  diagnostics.iterations = iterations_of(found)
  diagnostics.burn_in = found.chains[1].burn_in
  diagnostics.max_error = posterior.largest_error
  diagnostics.precision = target_of(fit.search)
  diagnostics.r_hat = posterior.r_hat
  diagnostics.effective_sample_size = posterior.effective_size
  diagnostics.log_evidence = posterior.log_evidence
  diagnostics.log_evidence_error = evidence.error(fit)
  diagnostics.jumps = found.jumps
  diagnostics.timed_out = found.timed_out
end

function sampler.describe(fit)
  local found = fit.found --[[@as varsel.Sampled]]
  local posterior = fit.posterior --[[@as varsel.SampledPosterior]]
  return ("%s, %s of %s, errors up to %s"):format(NAMES[found.method], text.counted(#found.chains, "chain"),
    text.counted(iterations_of(found), found.method == "gibbs" and "sweep" or "move"),
    text.fixed(posterior.largest_error, 4))
end

function sampler.doubt(fit)
  local found = fit.found --[[@as varsel.Sampled]]
  local shortfall = shortfall_of(fit)
  local limit = fit.search.iterations and not found.timed_out and "number of iterations" or "max_seconds"
  return shortfall and ("The sampler has not converged: %s. Give search.%s a larger %s."):format(
    shortfall, found.method, limit)
end

return sampler
