-- The error of a sampler's normalising constant, and the models that prove a run wrong.
--
-- A model's mass is known exactly. If it is more than the run's estimates leave room for, the chains
-- missed it. Such a model is a witness.

local core = require "varsel.core"

local evidence = {}

---The standard errors of a shorter run cannot be trusted.
evidence.FEWEST_ITERATIONS = 100

---@param values number[]
---@return number
local function variance_of_mean(values)
  local mean = 0
  for _, value in ipairs(values) do
    mean = mean + value / #values
  end
  local squares = 0
  for _, value in ipairs(values) do
    squares = squares + (value - mean) ^ 2
  end
  return squares / (#values * math.max(#values - 1, 1))
end

---The chains of one run share an estimate and its error. Reweighting and merging make them differ.
---@param fit varsel.Searched
---@return number? # of the log evidence; nothing for a run that did not record it
function evidence.error(fit)
  local found = fit.found --[[@as varsel.Sampled]]
  local squares = 0
  local estimates = {}
  for _, chain in ipairs(found.chains) do
    if not chain.evidence_error then
      return nil
    end
    squares = squares + chain.evidence_error ^ 2 / #found.chains
    local alone = core.chains_posterior({ chains = { chain } }, fit.problem.log_prior, 0)
    if alone.log_evidence > -math.huge then
      estimates[#estimates + 1] = alone.log_evidence
    end
  end
  local runs = found.seeds and #found.seeds or 1
  return math.sqrt(squares / runs + variance_of_mean(estimates))
end

---The log of a model's Bayes factor times its prior probability.
---@param score { log_prior: number, log_bf: number }
---@return number
function evidence.log_mass(score)
  return score.log_prior + score.log_bf
end

---@class varsel.ClaimsUnderPrior: varsel.Claims
---@field log_prior varsel.Vector

---@param chains varsel.Chain[]
---@param log_prior varsel.Vector
---@param evidence_error? number
---@return varsel.ClaimsUnderPrior
local function claims_of(chains, log_prior, evidence_error)
  local claims = core.chains_posterior({ chains = chains }, log_prior, 0) --[[@as varsel.ClaimsUnderPrior]]
  claims.log_prior = log_prior
  claims.evidence_error = evidence_error or 0
  if chains[1].iterations < evidence.FEWEST_ITERATIONS then
    claims.inclusion_error = core.elementwise("+", claims.inclusion_error, 1)
  end
  return claims
end

---What the fit claims, and what each of its runs did: pooled, one run's fault would hide in the spread.
---@param fit varsel.Searched
---@return varsel.ClaimsUnderPrior[]
local function all_claims(fit)
  local chains = (fit.found --[[@as varsel.Sampled]]).chains
  local all = { claims_of(chains, fit.problem.log_prior, evidence.error(fit)) }
  local run = {}
  for i, chain in ipairs(chains) do
    run[#run + 1] = chain
    if i == #chains or chains[i + 1].log_evidence ~= chain.log_evidence then
      all[#all + 1] = claims_of(run, chain.log_prior, chain.evidence_error)
      run = {}
    end
  end
  return all
end

-- A model of less than one part in this many proves nothing.
local MOST_SUSPECTS = 50

---@param fit varsel.Searched
---@param log_mass number
---@return boolean
local function is_suspect(fit, log_mass)
  return log_mass - fit.posterior.log_evidence > -math.log(MOST_SUSPECTS)
end

---@param fit varsel.Searched
---@param terms integer[]
---@param log_mass number
---@return boolean
local function disproves(fit, terms, log_mass)
  if not is_suspect(fit, log_mass) then
    return false
  end
  fit.cache.claims = fit.cache.claims or all_claims(fit)
  local log_weight = log_mass - core.get(fit.problem.log_prior, #terms + 1)
  for _, claims in ipairs(fit.cache.claims) do
    if core.disproves(claims, terms, log_weight + core.get(claims.log_prior, #terms + 1)) then
      return true
    end
  end
  return false
end

---@param fit varsel.Searched
---@param terms integer[]
---@return number
local function log_mass_of(fit, terms)
  return evidence.log_mass(core.score_models(fit.problem, { terms })[1])
end

---@param fit varsel.Searched
---@return integer[]|false
local function witness_among_best(fit)
  for _, terms in ipairs((core.top(fit.found, fit.problem.log_prior, MOST_SUSPECTS))) do
    local log_mass = log_mass_of(fit, terms)
    if not is_suspect(fit, log_mass) then
      break
    elseif disproves(fit, terms, log_mass) then
      return terms
    end
  end
  return false
end

---A witness among the run's own best models, or else one that was met since.
---@param fit varsel.Searched
---@return integer[]?
function evidence.witness(fit)
  if fit.cache.own_witness == nil then
    fit.cache.own_witness = witness_among_best(fit)
  end
  if fit.cache.own_witness then
    return fit.cache.own_witness --[[@as integer[] ]]
  end
  for _, terms in ipairs((fit.found --[[@as varsel.Sampled]]).witnesses or {}) do
    if disproves(fit, terms, log_mass_of(fit, terms)) then
      return terms
    end
  end
  return nil
end

---Records a model with the run, if it is the first to prove this fit wrong. No estimate changes.
---@param fit varsel.Searched
---@param terms integer[]
---@param log_mass number
function evidence.examine(fit, terms, log_mass)
  local found = fit.found --[[@as varsel.Sampled]]
  if disproves(fit, terms, log_mass) and not evidence.witness(fit) then
    found.witnesses = found.witnesses or {}
    table.insert(found.witnesses, terms)
  end
end

return evidence
