---@meta

---@class varsel.core
local core = {}

---@param stream varsel.Stream
---@param fields { n: integer, d: integer, correlation: number|varsel.Matrix, threads?: integer }
---@return varsel.Matrix
function core.simulate_columns(stream, fields) end

---@param stream varsel.Stream
---@param fields { x: varsel.Matrix, terms: integer[], g_prior?: varsel.ResolvedCoefPrior }
---@return varsel.Vector
function core.simulate_slopes(stream, fields) end

---@param stream varsel.Stream
---@param fields { x: varsel.Matrix, beta: varsel.Vector, sigma: number, threads?: integer }
---@return varsel.Vector
function core.simulate_response(stream, fields) end
