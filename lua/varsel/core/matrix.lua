---@meta
-- Types of csrc/binding/matrix.c.

---@class varsel.core
local core = {}

---@param rows integer
---@param columns integer
---@return varsel.Matrix
function core.zeros(rows, columns) end

---@param matrix varsel.Matrix
---@return varsel.Matrix
function core.copy(matrix) end

---@param matrix varsel.Matrix
---@return varsel.Matrix
function core.transpose(matrix) end

---@param rows number[][]
---@param columns integer
---@return varsel.Matrix|integer matrix or the number of the first bad row
function core.from_rows(rows, columns) end

---@param bytes string
---@param rows integer
---@param columns integer
---@return varsel.Matrix
function core.from_bytes(bytes, rows, columns) end

---@param matrix varsel.Matrix
---@return string
function core.to_bytes(matrix) end

---@param matrix varsel.Matrix
---@param i integer
---@return number[]
function core.row(matrix, i) end

---@param matrix varsel.Matrix
---@param i integer
---@param j integer
---@param value number
function core.set(matrix, i, j, value) end

---@generic F: function
---@param name "matrix:get"|"matrix:set"
---@param full_method F
---@return F
function core.quicken(name, full_method) end

---@param operator "+"|"-"|"*"|"/"
---@param a varsel.Matrix|number
---@param b varsel.Matrix|number
---@return varsel.Matrix
function core.elementwise(operator, a, b) end

---@param a varsel.Matrix
---@param b varsel.Matrix
---@return varsel.Matrix
function core.multiply(a, b) end

---@param a varsel.Matrix
---@param b varsel.Matrix
---@return varsel.Matrix
function core.solve(a, b) end

---@param matrix varsel.Matrix
---@return varsel.Vector
function core.singular_values(matrix) end

---@return table
function core.matrix_metatable() end
