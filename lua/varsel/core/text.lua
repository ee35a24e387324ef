---@meta
-- Types of csrc/binding/text.c.

---@class varsel.core
local core = {}

---@param text string
---@return number?
function core.read_decimal(text) end

---@param x number
---@return string
function core.write_decimal(x) end

---@param code_points integer[] replaced by their widths
function core.character_widths(code_points) end
