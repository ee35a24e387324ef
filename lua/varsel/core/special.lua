---@meta

---@class varsel.core
local core = {}

---@param x number
---@return number
function core.log_gamma(x) end

---@param a number
---@param b number
---@return number
function core.log_beta(a, b) end

---@param n number
---@param k number
---@return number
function core.log_choose(n, k) end

---@param x number
---@param a number
---@param b number
---@return number
function core.log_incomplete_beta(x, a, b) end

---@param x number
---@return number
function core.lambert_w(x) end
