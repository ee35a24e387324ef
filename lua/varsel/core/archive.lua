---@meta

---@class varsel.core
local core = {}

---@param record string
---@param matrices varsel.Matrix[]
---@param path? string
---@return string bytes if there is no path
function core.write_archive(record, matrices, path) end

---@param source string the bytes, or a path
---@param name string what errors call it
---@param is_path boolean
---@return string record
---@return varsel.Matrix[] matrices
---@return integer version of the format
function core.read_archive(source, name, is_path) end

---A matrix with the cross products of z, which tells nothing else about its rows.
---@param z varsel.Matrix
---@return varsel.Matrix
function core.rotate_rows(z) end
