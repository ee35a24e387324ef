-- The special functions behind the priors, for those who write their own.

local check = require "varsel.check"
local core = require "varsel.core"
local object = require "varsel.object"

---@class varsel.special
local special = {}

local POSITIVE = { above = 0 }
local SHAPE = { above = 0, at_most = 1e12 }

---@param x number
---@return number
function special.log_gamma(x)
  return core.log_gamma(check.number(x, "x", POSITIVE))
end

---@param a number
---@param b number
---@return number
function special.log_beta(a, b)
  return core.log_beta(check.number(a, "a", POSITIVE), check.number(b, "b", POSITIVE))
end

---The log of the binomial coefficient; minus infinity unless k is between 0 and n.
---@param n integer
---@param k integer
---@return number
function special.log_choose(n, k)
  return core.log_choose(check.integer(n, "n", 0), check.integer(k, "k"))
end

---The log of the integral of t^(a - 1) (1 - t)^(b - 1) from 0 to x.
---@param x number
---@param a number
---@param b number
---@return number
function special.log_incomplete_beta(x, a, b)
  check.number(x, "x", { at_least = 0, at_most = 1 })
  return core.log_incomplete_beta(x, check.number(a, "a", SHAPE), check.number(b, "b", SHAPE))
end

---The solution w >= -1 of w e^w = x.
---@param x number
---@return number
function special.lambert_w(x)
  return core.lambert_w(check.number(x, "x", { at_least = -math.exp(-1) }))
end

return object.publish("varsel.special", special)
