-- The loss-based prior, with a Gamma or any other density on c.

local check = require "varsel.check"
local core = require "varsel.core"
local resolve = require "varsel.model_prior.resolve"
local settings = require "varsel.model_prior.settings"

local hierarchical = resolve.new_family "hierarchical"

local OPTIONS = { "shape", "rate", "log_density" }
local GAMMA = { at_least = 1e-12, at_most = 1e12 }

---A density written in e^c knows a small c only as well as 1 + c does, and breaks down where that
---rounds to 1.
---@param log_density function
---@return boolean
local function loses_small_c(log_density)
  local function finite_at(c)
    local ok, value = settings.try(log_density, c)
    return ok and type(value) == "number" and math.abs(value) < math.huge
  end
  return finite_at(1e-8) and not finite_at(1e-20)
end

---A table over 1 + c expects the rounding of such a density, and its t is log c all the same.
---@param prior varsel.ModelPrior
---@return varsel.Density
local function tabulate(prior)
  local shift = loses_small_c(prior.given.log_density) and 1 or 0
  return core.tabulate_density(function(shifted)
    return settings.call(prior, "log_density", -math.huge, shifted - shift)
  end, shift)
end

---@param options any
---@return table
function hierarchical.new(options)
  local given = check.options(options, OPTIONS)
  settings.exclusive(given, "log_density", "shape", "rate")
  local fields = settings.fields("hierarchical", "hierarchical", given, OPTIONS)
  if given.log_density ~= nil then
    check.type(given.log_density, "log_density", "function")
    fields.given, fields.label = { density = tabulate(fields) }, "hierarchical"
  elseif next(given) == nil then
    check.fail "give shape and rate, for a Gamma density on c, or log_density = function(c)"
  else
    check.number(settings.shape(given.shape, "shape"), "shape", GAMMA)
    check.number(settings.shape(given.rate, "rate"), "rate", GAMMA)
  end
  return fields
end

---@param prior varsel.ModelPrior
---@return { shape?: number, rate?: number }
function hierarchical.parameters(prior)
  return { shape = prior.given.shape, rate = prior.given.rate }
end

---@param prior varsel.ModelPrior
---@param d integer
---@return varsel.Vector
function hierarchical.log_masses(prior, d)
  local given = prior.given
  return given.density and core.tabulated_hyperprior(given.density, d)
    or core.gamma_hyperprior(given.shape, given.rate, d)
end

return hierarchical
