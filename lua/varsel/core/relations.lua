---@meta
-- Types of csrc/binding/relations.c.

---@class varsel.core
local core = {}

---A weighted sum of columns.
---@class varsel.Combination
---@field columns integer[]
---@field coefficients number[]
---@field residual number the length by which it misses what it should be; in a relation, no row misses by more

---A combination that has one value in every row of a fit.
---@class varsel.Relation: varsel.Combination
---@field constant number that value
---@field scale number the usual size of the sum's parts, which its rounding goes by

---@param request { rows: integer, blocks: varsel.Matrix[], errors: varsel.Vector }
---@return varsel.Combination[] zeros one for each column that depends on earlier ones; it is first, with coefficient 1
---@return number[] lengths of the columns
function core.find_relations(request) end

---@param request { rows: integer, blocks: varsel.Matrix[], relations: varsel.Relation[] }
---@return integer? row the first that breaks a relation
---@return integer relation
---@return varsel.Vector numbers of the rows, with NaN for those that break one
function core.find_broken_rows(request) end
