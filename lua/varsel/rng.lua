-- Seeded random numbers, independent of Lua's own generator and of each other.

local check = require "varsel.check"
local core = require "varsel.core"
local object = require "varsel.object"

local LONGEST_PERMUTATION = 10000000

---@class varsel.Rng
---@field package seed integer
---@field package stream varsel.Stream
local Rng = {}

local class = object.class("rng", Rng, "a generator from varsel.rng(seed)")

---Uniform, strictly between 0 and 1; or between `low` and `high`.
---@param low? number
---@param high? number
---@return number
function Rng:uniform(low, high)
  if low == nil and high == nil then
    return core.random_uniform(self.stream)
  end
  low = check.number(low, "low")
  high = check.number(high, "high", { above = low })
  local share = core.random_uniform(self.stream)
  return (1 - share) * low + share * high
end

---@param mean? number 0 by default
---@param sd? number 1 by default
---@return number
function Rng:normal(mean, sd)
  mean = mean == nil and 0 or check.number(mean, "mean")
  sd = sd == nil and 1 or check.number(sd, "sd", { at_least = 0 })
  return mean + sd * core.random_normal(self.stream)
end

---Uniform on the whole numbers from `low` to `high`, both included.
---@param low integer
---@param high integer
---@return integer
function Rng:integer(low, high)
  low = check.integer(low, "low")
  return core.random_integer(self.stream, low, check.integer(high, "high", low))
end

---The numbers 1 to n in a random order.
---@param n integer
---@return integer[]
function Rng:permutation(n)
  return core.random_permutation(self.stream, check.integer(n, "n", 0, LONGEST_PERMUTATION))
end

---@return string
function Rng:__tostring()
  return "rng(" .. self.seed .. ")"
end

local rng = {}

---@param seed? integer 1 by default
---@return varsel.Rng
function rng.new(seed)
  seed = seed == nil and 1 or check.integer(seed, "seed")
  return class.seal { seed = seed, stream = core.random_stream(seed, "user") }
end

---The stream of the generator that a user passed as `rng`.
---@param value any
---@return varsel.Stream
function rng.stream(value)
  return class.open(value, "rng").stream
end

return rng
