---@meta
-- Types of csrc/binding/sample.c and chains.c.

---@class varsel.core
local core = {}

---What one chain recorded (csrc/search/sample/record.h).
---@class varsel.Chain
---@field iterations integer after the burn-in
---@field burn_in integer
---@field log_prior varsel.Vector that it sampled under
---@field log_evidence number under that prior
---@field evidence_error? number the standard error of that
---@field time varsel.Vector spent at each size, from 0
---@field held varsel.Matrix the part of that with each term: terms down, the last sizes across
---@field variance varsel.Vector by term, of the chain's estimate
---@field draws varsel.ModelSet evenly spaced in time, with their log posteriors

---@class varsel.Sampled: varsel.Found
---@field chains varsel.Chain[]
---@field jumps integer between modes, that the chains could make
---@field timed_out boolean
---@field witnesses? integer[][] models met after the run that proved it wrong

---@class varsel.SampledPosterior: varsel.Posterior
---@field inclusion_error varsel.Vector
---@field largest_error number
---@field r_hat number
---@field effective_size number
---@field unseen number a guess at the probability of the sizes that no chain reached

---@class varsel.SampleSettings
---@field method "tempered"|"gibbs"|"metropolis"
---@field chains integer
---@field iterations? integer
---@field burn_in? integer
---@field precision number
---@field max_seconds number
---@field start? integer[]
---@field seed integer
---@field keep integer

---@param problem varsel.Problem
---@param settings varsel.SampleSettings
---@param run varsel.RunOptions
---@return varsel.Sampled found without method, log_mass and inclusion
function core.sample(problem, settings, run) end

---@param found { chains: varsel.Chain[] }
---@param log_prior varsel.Vector
---@param largest_size integer that a model could have
---@return varsel.SampledPosterior
function core.chains_posterior(found, log_prior, largest_size) end

---What a run says of the posterior.
---@class varsel.Claims
---@field log_evidence number
---@field evidence_error number
---@field inclusion varsel.Vector
---@field inclusion_error varsel.Vector

---Whether a model has more mass than the claims allow.
---@param claims varsel.Claims
---@param terms integer[] ascending
---@param log_mass number
---@return boolean
function core.disproves(claims, terms, log_mass) end

---Sets found.log_mass and found.inclusion.
---@param found varsel.Sampled
---@param log_prior varsel.Vector
function core.set_chains_totals(found, log_prior) end

---@param found varsel.Sampled
---@param log_prior varsel.Vector
---@param log_evidence number
---@param draws integer
---@param seed integer
---@return varsel.Average average its sample only
function core.chains_average(found, log_prior, log_evidence, draws, seed) end
