---@meta varsel.core
-- Types of the C half (csrc/binding). This folder is for the type checker and never runs.

---@class varsel.core
local core = {}

---A matrix of one column.
---@alias varsel.Vector varsel.Matrix

---How a call into the core runs.
---@class varsel.RunOptions
---@field threads? integer
---@field instruction_set? varsel.InstructionSet
---@field progress? boolean|fun(share: number)

---@alias varsel.InstructionSet "baseline"|"avx2"|"avx512"

---@param message string
function core.raise(message) end

---@generic F: function
---@param name string
---@param body F
---@return F
function core.public(name, body) end

---@param fields table
---@param metatable table
---@return any
function core.seal(fields, metatable) end

---@param value any
---@param metatable table
---@return any
function core.unseal(value, metatable) end

---@param value any
---@return string
function core.type_name(value) end

function core.poll() end

---@return number
function core.now() end

---@return varsel.InstructionSet[]
function core.instruction_sets() end

---@param numbers number[]
---@param name? string
---@return varsel.Vector
function core.vector(numbers, name) end

---@param matrix varsel.Matrix
---@param j? integer
---@return number[]
function core.values(matrix, j) end

---@param matrix varsel.Matrix
---@param j? integer
---@return varsel.Matrix
function core.view(matrix, j) end

---@param matrix varsel.Matrix
---@return integer rows
---@return integer columns
function core.shape(matrix) end

---@param matrix varsel.Matrix
---@param i integer
---@param j? integer
---@return number
function core.get(matrix, i, j) end

---@param path string
---@return string
function core.read_file(path) end

---@param path string
---@param bytes string
function core.write_file(path, bytes) end

---@param path string
---@return string? path absolute and without links; nil unless it names a regular file
function core.real_path(path) end

---@param path string
---@param file string
---@return boolean
function core.would_overwrite(path, file) end

return core
