---@meta

---@class varsel.core
local core = {}

---@param matrix varsel.Matrix
---@return number least of the values that are not NaN
---@return number greatest
---@return boolean whole whether those all are
---@return boolean missing whether any value is NaN
function core.extremes(matrix) end

---@param matrix varsel.Matrix
---@return boolean whether it can be a reduction's z
function core.has_unit_columns(matrix) end

---@param request { rows: integer, a: varsel.Matrix[], b: varsel.Matrix[], tolerance: number }
---@return integer? column
---@return integer row
function core.first_difference(request) end
