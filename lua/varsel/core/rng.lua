---@meta

---@class varsel.core
local core = {}

---The state of a random stream, which every draw advances.
---@class varsel.Stream

---@param seed integer
---@param use "user"|"folds" which of the streams in csrc/base/streams.h
---@return varsel.Stream
function core.random_stream(seed, use) end

---@param stream varsel.Stream
---@return number
function core.random_uniform(stream) end

---@param stream varsel.Stream
---@return number
function core.random_normal(stream) end

---@param stream varsel.Stream
---@param low integer
---@param high integer
---@return integer
function core.random_integer(stream, low, high) end

---@param stream varsel.Stream
---@param n integer
---@return integer[]
function core.random_permutation(stream, n) end
