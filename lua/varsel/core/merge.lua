---@meta

---@class varsel.core
local core = {}

---@param request { parts: varsel.Found[], terms: integer, keep: integer }
---@return varsel.Found found its totals and best models
function core.merge_shards(request) end

---@param request { parts: varsel.Sampled[], terms: integer, keep: integer }
---@return varsel.Sampled found its best and keep only
function core.merge_best(request) end

---@class varsel.AveragesToMerge
---@field parts varsel.Average[]
---@field shares varsel.Vector positive, and summing to 1
---@field terms integer
---@field columns integer
---@field draws integer
---@field seed integer

---@param request varsel.AveragesToMerge
---@return varsel.Average
function core.merge_averages(request) end
