---@meta
-- Types of csrc/binding/columns.c.

---@class varsel.core
local core = {}

---@param blocks varsel.Matrix[]
---@param kind "missing"|"present"|"infinite"|"not finite"|"negative"|"zero"|"fractional"
---@return integer? block nil if there is no such value
---@return integer row
---@return integer column
function core.find_value(blocks, kind) end

---@param request { rows: integer, blocks: varsel.Matrix[], weights: varsel.Vector[] }
---@return varsel.Vector numbers
---@return integer incomplete
function core.complete_rows(request) end

---@param matrix varsel.Matrix
---@param numbers varsel.Vector from 1; NaN gives a row of NaN
---@return varsel.Matrix
function core.take_rows(matrix, numbers) end

---@param codes varsel.Vector
---@param levels integer
---@return number[]
function core.tally(codes, levels) end

---@param vector varsel.Vector
---@return varsel.Vector codes
---@return number[] distinct
function core.factorise(vector) end

---@param items varsel.Vector|string[]
---@param descending? boolean for a vector
---@return varsel.Vector
function core.order(items, descending) end

---@param name string
---@param rows integer
---@param a varsel.Vector|number
---@param b? varsel.Vector|number
---@return varsel.Vector
function core.transform(name, rows, a, b) end

---@param comparison "<"|"<="|"=="
---@param rows integer
---@param a varsel.Vector|number
---@param b varsel.Vector|number
---@return varsel.Vector holds 1 or 0, and NaN where a value is missing
function core.compare(comparison, rows, a, b) end

---@param x varsel.Vector
---@param knots varsel.Vector rising, from one boundary to the other
---@return varsel.Matrix
function core.natural_spline(x, knots) end

---@param request { rows: integer, blocks: varsel.Matrix[] }
---@return varsel.Matrix
function core.join_columns(request) end

---@param request { rows: integer, variables: varsel.Vector[], picks: varsel.Matrix }
---@return varsel.Matrix
function core.expand(request) end

---@param values any[]
---@return boolean
function core.all_numbers(values) end

---@param source { rows: integer, columns: varsel.Vector[] }
---@param names string[]
---@param first integer
---@param count integer
---@return table<string, any>[]
function core.records(source, names, first, count) end
