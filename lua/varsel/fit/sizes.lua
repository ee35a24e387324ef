-- Summaries of a distribution of the number of terms.

local check = require "varsel.check"
local core = require "varsel.core"

---@class varsel.Size
---@field mean number
---@field sd number
---@field median integer
---@field lower integer
---@field upper integer
---@field pmf table<integer, number> keyed from 0 to d

local sizes = {}

-- Keeps rounding from moving a quantile that falls on a step.
local SLACK = 1e-12

---@param options any
---@return number
function sizes.level(options)
  local level = check.options(options, { "level" }).level
  return level == nil and 0.95 or check.number(level, "level", { above = 0, below = 1 })
end

---@param probabilities varsel.Vector from size 0; the sizes after its last have none
---@param d integer
---@param level number
---@return varsel.Size
function sizes.summarise(probabilities, d, level)
  local values = core.values(probabilities)
  local pmf = {}
  local mean, variance = 0.0, 0.0
  for k = 0, d do
    pmf[k] = values[k + 1] or 0.0
    mean = mean + k * pmf[k]
  end
  for k = 0, #values - 1 do
    variance = variance + (k - mean) ^ 2 * pmf[k]
  end
  local function quantile(share)
    local k, passed = 0, pmf[0]
    while k < #values - 1 and (passed < share - SLACK or passed == 0) do
      k = k + 1
      passed = passed + pmf[k]
    end
    return k
  end
  return {
    mean = mean, sd = math.sqrt(variance), pmf = pmf,
    median = quantile(0.5), lower = quantile((1 - level) / 2), upper = quantile((1 + level) / 2),
  }
end

return sizes
