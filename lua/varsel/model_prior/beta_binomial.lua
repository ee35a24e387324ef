-- The Beta-Binomial prior: the inclusion probability is Beta(a, b).

local check = require "varsel.check"
local core = require "varsel.core"
local prior_class = require("varsel.model_prior.prior").class
local resolve = require "varsel.model_prior.resolve"
local settings = require "varsel.model_prior.settings"
local text = require "varsel.text"

local beta_binomial = resolve.new_family "beta_binomial"

local OPTIONS = { "mean", "variance", "sd", "a", "b", "match", "variance_tolerance" }

---A variance within this share of the Binomial's differs from it only by rounding.
local ROUNDING = 1e-9

---@param given table<string, any>
---@return table
local function matching(given)
  settings.exclusive(given, "match", "mean", "variance", "sd", "a", "b")
  local other, tolerance = prior_class.open(given.match, "match"), given.variance_tolerance
  settings.refuse_by_order(other, "be matched")
  if tolerance ~= nil then
    check.number(tolerance, "variance_tolerance", { at_least = ROUNDING, below = 1 })
  end
  return {
    family = "beta_binomial",
    given = { variance_tolerance = tolerance },
    parts = { other },
    description = ("beta_binomial{ match = %s%s }"):format(
      other.description, tolerance and ", variance_tolerance = " .. text.show(tolerance) or ""),
    label = "beta_binomial(match=" .. other.label .. ")",
  }
end

---@param options any
---@return table
function beta_binomial.new(options)
  local given = check.options(options, OPTIONS)
  if given.match ~= nil then
    return matching(given)
  elseif given.variance_tolerance ~= nil then
    check.fail "variance_tolerance applies only with match"
  end
  settings.check_shapes(given, "a", "b")
  return settings.fields("beta_binomial", "beta_binomial", given, OPTIONS)
end

---The variance falls from d times the Binomial's to the Binomial's as a + b grows.
---@param mean number
---@param variance number
---@param d integer
---@return { a: number, b: number }
local function from_moments(mean, variance, d)
  local binomial = mean * (d - mean) / d
  local total = (d * binomial - variance) / (variance - binomial)
  return { a = total * mean / d, b = total * (d - mean) / d }
end

---@param prior varsel.ModelPrior
---@param d integer
---@return { a: number, b: number }
local function matched(prior, d)
  local mean, variance = resolve.moments(prior.parts[1], d)
  if d == 0 then
    return { a = 1, b = 1 }
  elseif not (mean > 1e-100 and mean < d) then
    settings.fail(prior, "the mean to match is %s, but it must be above 0 and below d = %s", mean, d)
  elseif d == 1 then
    return { a = 2 * mean, b = 2 * (1 - mean) } -- with one term, only the mean matters
  end
  local binomial = mean * (d - mean) / d
  if variance <= binomial * (1 + ROUNDING) then
    variance = binomial * (1 + (prior.given.variance_tolerance or 0.01))
  elseif variance >= d * binomial * (1 - 1e-14) then
    local message = "the variance to match is %s, but with mean = %s and d = %s it must be below %s"
    settings.fail(prior, message, variance, mean, d, d * binomial)
  end
  return from_moments(mean, variance, d)
end

---@param prior varsel.ModelPrior
---@param d integer
---@return { a: number, b: number }
function beta_binomial.parameters(prior, d)
  local given, mean = prior.given, prior.given.mean
  if prior.parts then
    return matched(prior, d)
  elseif not mean then
    return { a = given.a, b = given.b }
  elseif mean >= d then
    settings.fail(prior, "mean = %s, but it must be above 0 and below d = %s", mean, d)
  end
  local binomial = mean * (d - mean) / d
  local variance = settings.variance(prior, d, binomial, d * binomial)
  if variance then
    return from_moments(mean, variance, d)
  end
  local a, b = settings.shapes_with_odds(mean / (d - mean), given.a, given.b)
  return { a = a, b = b }
end

---@param d integer
---@param parameters { a: number, b: number }
---@return varsel.Vector
function beta_binomial.log_masses(_, d, parameters)
  return core.beta_binomial_prior(parameters.a, parameters.b, d)
end

---@param parameters { a: number, b: number }
---@param d integer
---@return number mean
---@return number variance
function beta_binomial.moments(parameters, d)
  local total = parameters.a + 0.0 + parameters.b
  local mean = d * (parameters.a / total)
  return mean, mean * (parameters.b / total) * (total + d) / (total + 1)
end

return beta_binomial
