---@meta

---@class varsel.core
local core = {}

---A normalised density on (lower, infinity), as plain data.
---@class varsel.Density
---@field lower number
---@field segments varsel.Matrix
---@field breaks varsel.Vector

---@param log_density fun(x: number): number finite or -infinity
---@param lower number
---@return varsel.Density
function core.tabulate_density(log_density, lower) end
