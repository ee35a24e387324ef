---@meta

---@class varsel.core
local core = {}

---@class varsel.EffectivePrior
---@field size_pmf varsel.Vector from size 0
---@field inclusion varsel.Vector
---@field exact boolean
---@field error number

---@param problem varsel.Problem
---@return varsel.EffectivePrior
function core.effective_prior(problem) end
