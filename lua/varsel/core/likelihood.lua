---@meta
-- Types of csrc/binding/likelihood.c.

---@class varsel.core
local core = {}

---What a likelihood other than the normal reads of each row (csrc/family/glm/rows.h).
---@class varsel.Observations
---@field family varsel.Family
---@field y varsel.Vector the successes in all the row's trials, a count, or 1 for an event
---@field weights? varsel.Vector the trials, or the times that the row occurs
---@field offset? varsel.Vector
---@field time? varsel.Vector
---@field stratum? varsel.Vector

---Those, with the standardised columns. It is a function of the design.
---@class varsel.LikelihoodRows: varsel.Observations
---@field columns varsel.Matrix
---@field extent varsel.Vector
---@field sample_size integer the n of the prior on g

---@param data { y: varsel.Vector, fixed: varsel.Matrix[], columns: varsel.Matrix[] }
---@param holder { reduction: varsel.Reduction } of those data
---@param run? varsel.RunOptions
---@return varsel.Matrix columns
---@return varsel.Vector extent
function core.standardise(data, holder, run) end

---@param rows varsel.LikelihoodRows with the null model's columns alone
---@param k0 integer
---@param run? varsel.RunOptions
---@return varsel.Vector weights
---@return varsel.Vector response
---@return number loss of the null model
---@return varsel.Vector coefficients of those columns
---@return number alpha the negative binomial's 1 / theta; otherwise 0
function core.working_problem(rows, k0, run) end

---@param observations varsel.Observations
---@return varsel.Vector numbers of the rows that are ever at risk, in the order that the likelihood needs
function core.order_by_risk(observations) end

---@param observations varsel.Observations in that order
---@param block varsel.Matrix
---@return varsel.Matrix block with the same means in every stratum
function core.level_strata(observations, block) end

---The least-squares problem of csrc/family/cox/sandwich.h.
---@param observations varsel.Observations in that order
---@param request { predictor: varsel.Vector, blocks: varsel.Matrix[], codes: varsel.Vector }
---@return varsel.Matrix columns
---@return varsel.Vector response
---@return varsel.Vector weights
---@return varsel.Vector codes
function core.cox_sandwich(observations, request) end
