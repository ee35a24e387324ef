---@meta

---@class varsel.core
local core = {}

---The data as the searches see them; csrc/data/reduce.h defines each part.
---@class varsel.Reduction
---@field n integer rows; with `rows`, each counts as often as its trials and weight say
---@field rows? varsel.LikelihoodRows outside the gaussian family, where the rest is of the working problem
---@field k0 integer
---@field z varsel.Matrix
---@field q_floor number
---@field length varsel.Vector of each candidate column and the response; 0 if nothing is left of it
---@field centre varsel.Vector of each fixed column, candidate column and the response
---@field null_factor varsel.Matrix
---@field projection varsel.Matrix
---@field kept_fixed integer[] the fixed columns that do not depend on earlier ones
---@field min_pivot varsel.Vector
---@field full_rank_only? boolean from a file of format 1: a model with dependent columns has no mass
---@field clustering? varsel.Clustering it stands for clusters, not rows
---@field constant integer[] candidate columns that are constant, or combinations of the fixed ones
---@field dependencies { column: integer, partners: integer[] }[] found only with more rows than columns

---@param data { y: varsel.Vector, weights?: varsel.Vector, fixed: varsel.Matrix[], columns: varsel.Matrix[] }
---@param run? varsel.RunOptions
---@return varsel.Reduction
function core.reduce(data, run) end

---The columns of a root, split as a design's are, and a `vs_root_origin` (csrc/data/reduce.h).
---@class varsel.RootData
---@field y varsel.Vector
---@field fixed varsel.Matrix[]
---@field columns varsel.Matrix[]
---@field n integer
---@field centre varsel.Vector
---@field rounding number
---@field q_floor number
---@field rank "full"|"listed"|"unlisted"

---@param data varsel.RootData
---@param run? varsel.RunOptions
---@return varsel.Reduction
function core.reduce_root(data, run) end
