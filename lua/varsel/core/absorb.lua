---@meta
-- Types of csrc/binding/absorb.c.

---@class varsel.core
local core = {}

---Each row's level of one or two factors.
---@class varsel.RowLevels
---@field rows integer
---@field first_levels integer
---@field second_levels integer 1 if there is no second factor
---@field codes varsel.Vector[]
---@field weights varsel.Vector[] one, or none

---@param levels varsel.RowLevels
---@return varsel.Matrix cells a row for each pair of levels that occurs: their codes, and its weight
function core.find_cells(levels) end

---As in csrc/data/absorb/absorb.h, with the rank of the indicators.
---@param levels varsel.RowLevels
---@param request { blocks: varsel.Matrix[] }
---@param run? varsel.RunOptions
---@return { within: varsel.Matrix, effects: varsel.Matrix, spread: varsel.Vector, rank: integer }
function core.absorb(levels, request, run) end

---As in csrc/data/absorb/new_rows.h.
---@param fitted varsel.RowLevels the fit's rows, or their cells
---@param new varsel.RowLevels
---@param request { blocks: varsel.Matrix[], effects: varsel.Matrix[], with_variances: boolean }
---@param run? varsel.RunOptions
---@return { within: varsel.Matrix, variances?: varsel.Vector, unconnected?: integer }
function core.absorb_new_rows(fitted, new, request, run) end
