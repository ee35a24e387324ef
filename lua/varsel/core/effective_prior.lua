---@meta

---@class varsel.core
local core = {}

---@class varsel.EffectivePrior
---@field size_pmf varsel.Vector from size 0
---@field inclusion varsel.Vector
---@field exact boolean
---@field error number

---@param problem varsel.Problem
---@param rough? boolean a quick estimate will do, and only `size_pmf` and `exact` are wanted
---@return varsel.EffectivePrior
function core.effective_prior(problem, rough) end
