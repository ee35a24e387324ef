---@meta

---@class varsel.core
local core = {}

---@param prior varsel.ResolvedCoefPrior
---@param k integer
---@param q number
---@return number
function core.log_bayes_factor(prior, k, q) end
