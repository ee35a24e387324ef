---@meta
-- Types of csrc/binding/summary.c.

---@class varsel.core
local core = {}

---@class varsel.Suspect
---@field variable integer
---@field predicted number its z-score, from the others'
---@field sd number of that prediction
---@field log_odds number for a flipped sign, against an effect

---What csrc/data/summary/summary.h makes of a summary. With a `fault` there is no root.
---@class varsel.Root
---@field fault? string
---@field row integer of the fault
---@field column integer
---@field suspects? varsel.Suspect[]
---@field root varsel.Matrix
---@field n? integer the rows that the summary is worth
---@field rank? integer
---@field entry_error? number
---@field rounding? number
---@field q_floor? number

---@param request { matrix: varsel.Matrix[], values: varsel.Vector, n: integer, panel: integer, trusts_signs: boolean }
---@return varsel.Root
function core.root_of_z_scores(request) end

---@param request { matrix: varsel.Matrix[], values: varsel.Vector, n: integer, yty: number }
---@return varsel.Root
function core.root_of_cross_products(request) end

---@param request { matrix: varsel.Matrix[], values: varsel.Vector, df: number }
---@return varsel.Root
function core.root_of_estimates(request) end
