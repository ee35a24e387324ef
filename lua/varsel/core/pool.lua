---@meta

---@class varsel.core
local core = {}

---@param shards varsel.Found[]
---@param keep integer
---@return varsel.Found totals and best models
function core.pool_shards(shards, keep) end

---The shares are positive, and sum to 1.
---@param request { parts: varsel.Average[], shares: varsel.Vector, columns: integer, draws: integer, seed: integer }
---@return varsel.Average
function core.pool_averages(request) end
