---@meta
-- Types of csrc/binding/clusters.c.

---@class varsel.core
local core = {}

---What a reduction of clustered rows knows of them.
---@class varsel.Clustering
---@field count integer
---@field row_z? varsel.Matrix the z of the rows themselves, for R2; only in the gaussian family
---@field spread varsel.Vector of each coefficient's column, over the response's
---@field alpha number the full negative binomial model's 1 / theta; otherwise 0
---@field lone integer[] the candidate columns whose estimates one cluster all but determines
---@field has_lone_null boolean and likewise for some of the null model

---@class varsel.ClusterRequest
---@field reduction varsel.Reduction of the data
---@field codes varsel.Vector by row, from 1; 0 for a row that is never left out
---@field count integer
---@field term_of integer[] by candidate column
---@field has_unit_variance boolean

---@param data { y: varsel.Vector, weights?: varsel.Vector, fixed: varsel.Matrix[], columns: varsel.Matrix[] }
---@param request varsel.ClusterRequest
---@param run? varsel.RunOptions
---@return table parts of a varsel.Reduction and of its varsel.Clustering (csrc/data/clusters/clusters.h)
function core.reduce_clusters(data, request, run) end
