---@meta

---@class varsel.core
local core = {}

---What every search is given (csrc/model/problem.h).
---@class varsel.Problem
---@field reduction varsel.Reduction
---@field widths integer[]
---@field parents table<integer, integer[]>
---@field heredity "strong"|"weak"|"none"
---@field coef_prior varsel.ResolvedCoefPrior
---@field log_prior varsel.Vector of one model of each size, from 0
---@field cost? varsel.Vector by term
---@field dilution? number the power of each model's determinant
---@field own_log_determinant? varsel.Vector by term: of its own columns, which dilution divides by
---@field first_order? varsel.Vector under the prior by order: of one set of terms without parents, by size from 0

---A weighted set of models (csrc/model/set.h).
---@class varsel.ModelSet
---@field sizes varsel.Vector by model
---@field terms varsel.Vector each model's in turn, ascending
---@field weights varsel.Vector by model

---@param models integer[][] each ascending
---@return varsel.ModelSet set with weights of 1
function core.model_set(models) end

---@param set varsel.ModelSet
---@return integer[][]
function core.list_models(set) end

---@param set varsel.ModelSet with vectors of the right shapes
---@param d integer
---@param sizes integer above every model's
---@param keep? integer if given, it must be fit to be found.best
---@return boolean
function core.is_model_set(set, d, sizes, keep) end

---What every search finds, as plain data. Nothing in it depends on the prior on size.
---@class varsel.Found
---@field method string the kind of search that ran
---@field models number how many it scored
---@field log_mass varsel.Vector the summed weight of the models of each size, from 0
---@field inclusion varsel.Matrix the share of that in models with each term: sizes down, terms across
---@field best varsel.ModelSet with log weights: by size, and within a size heaviest first
---@field keep integer the most models of one size in `best`
---@field log_dropped? varsel.Vector by size, a bound on the weight that the exact search left out
---@field log_cutoff? varsel.Vector by size, the weight below which it may have missed a model
---@field plan? integer equal in shards that fit together

---@class varsel.Posterior
---@field log_evidence number
---@field error_bound number
---@field size_pmf varsel.Vector
---@field inclusion varsel.Vector
---@field inclusion_error? varsel.Vector after sampling

---@class varsel.ExactSettings
---@field tolerance number
---@field max_seconds number of estimated work on one thread
---@field shard integer
---@field shards integer
---@field keep? integer

---@param problem varsel.Problem
---@param settings varsel.ExactSettings
---@param run varsel.RunOptions
---@return varsel.Found? nothing if it would take longer than max_seconds
function core.exact(problem, settings, run) end

---The model average, in the units of z.
---@class varsel.Average
---@field sample varsel.ModelSet of the posterior
---@field mean? varsel.Vector of the slopes; this and the next two only where they are exact
---@field covariance? varsel.Matrix
---@field variance? number the mean of sigma^2

---@class varsel.FirstPass
---@field log_evidence number
---@field inclusion varsel.Vector
---@field best integer[]
---@field draws integer
---@field seed integer

---@param problem varsel.Problem
---@param settings varsel.ExactSettings
---@param run varsel.RunOptions
---@param first_pass varsel.FirstPass
---@return varsel.Average?
function core.exact_average(problem, settings, run, first_pass) end

---@param found varsel.Found
---@param log_prior varsel.Vector
---@return varsel.Posterior
function core.reweight(found, log_prior) end

---@param found varsel.Found
---@param log_prior varsel.Vector
---@param count integer
---@return integer[][] models
---@return boolean ran_out whether a larger `keep` would give more
function core.top(found, log_prior, count) end

---@param problem varsel.Problem
---@param models integer[][] each ascending
---@return { q: number, deviance?: number, log_bf: number, log_prior: number }[] log_prior counts costs and heredity
function core.score_models(problem, models) end
