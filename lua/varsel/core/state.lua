---@meta
-- Types of csrc/binding/state.c.

---@class varsel.core
local core = {}

---@return varsel.Limits
function core.limits() end

---@param limits varsel.Limits
function core.lower_limits(limits) end
