-- Villa and Lee's loss-based prior: a model of k terms has mass in proportion to e^(-ck).

local check = require "varsel.check"
local core = require "varsel.core"
local resolve = require "varsel.model_prior.resolve"
local settings = require "varsel.model_prior.settings"

local loss = resolve.new_family "loss"

local OPTIONS = { "c", "mean" }

---@type table<string, fun(d: integer): number>
local NAMED = {
  log_d = function(d)
    return math.log(math.max(d, 1))
  end,
  -- The c at which the expected loss, c E(K | c), peaks (their eq. 14).
  max_loss = function()
    return core.lambert_w(math.exp(-1)) + 1
  end,
}

---@param options any
---@return table
function loss.new(options)
  local given = check.options(options, OPTIONS)
  settings.exclusive(given, "c", "mean")
  local c = given.c
  if given.mean ~= nil then
    settings.shape(given.mean, "mean")
  elseif c == nil then
    given.c = "log_d"
  elseif not (NAMED[c] or type(c) == "function" or type(c) == "number" and c >= 0 and c < math.huge) then
    check.reject(c, "c", 'a finite number, at least 0, or "max_loss", "log_d" or a function of d')
  end
  return settings.fields("loss", "loss", given, OPTIONS)
end

---@param prior varsel.ModelPrior
---@param d integer
---@return { c: number }
function loss.parameters(prior, d)
  local c, mean = prior.given.c, prior.given.mean
  if type(c) == "function" then
    return { c = settings.call(prior, "c", 0, d) }
  elseif c then
    return { c = NAMED[c] and NAMED[c](d) or c }
  elseif mean >= d then
    settings.fail(prior, "mean = %s is above d / 2 = %s; it must be above 0 and at most that", mean, d / 2)
  elseif mean > d / 2 then
    local message = "mean = %s is above d / 2 = %s, which would need c < 0; use bernoulli{ omega = %s }"
    settings.fail(prior, message, mean, d / 2, mean / d)
  end
  return { c = math.log((d - mean) / mean) }
end

---@param d integer
---@param parameters { c: number }
---@return varsel.Vector
function loss.log_masses(_, d, parameters)
  return core.loss_prior(parameters.c, d)
end

---@param parameters { c: number }
---@param d integer
---@return number mean
---@return number variance
function loss.moments(parameters, d)
  local mean = d / (1 + math.exp(parameters.c))
  return mean, mean / (1 + math.exp(-parameters.c))
end

return loss
