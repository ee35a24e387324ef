-- The constructors of `varsel.coef_prior`.

local check = require "varsel.check"
local core = require "varsel.core"
local prior = require "varsel.coef_prior.prior"
local text = require "varsel.text"

---@class varsel.coef_prior
local coef_prior = {}

local POSITIVE = { at_least = 1e-100, at_most = 1e100 }
local SHAPE = { at_least = 1e-6, at_most = 1e6 }

---@param value any
---@param default any
---@return any
local function given_or(value, default)
  if value == nil then
    return default
  end
  return value
end

---A prior with no options.
---@param options any
---@param label string
---@param parameters fun(dimensions: varsel.Dimensions): table
---@return varsel.CoefPrior
local function plain(options, label, parameters)
  check.no_options(options, "this prior takes no options")
  return prior.new(label, parameters)
end

---The robust prior of Bayarri, Berger, Forte and García-Donato (2012), and the default.
---@param options? { a?: number, b?: number, rho?: number } a = 1/2, b = 1, rho = 1 / (k + k0)
---@return varsel.CoefPrior
function coef_prior.robust(options)
  local given = check.options(options, { "a", "b", "rho" })
  local a = check.number(given_or(given.a, 0.5), "a", SHAPE)
  local b = check.number(given_or(given.b, 1), "b", POSITIVE)
  local rho = given.rho ~= nil and check.number(given.rho, "rho", POSITIVE) or nil
  local settings = ("a = %s, b = %s"):format(text.number(a), text.number(b))
  settings = rho and settings .. ", rho = " .. text.number(rho) or settings
  local label = next(given) == nil and "robust" or "robust (" .. settings .. ")"
  return prior.new(label, function(dimensions)
    local least = b / (b + dimensions.n)
    if rho and rho < least * (1 - 1e-12) then
      check.fail("rho = %s, but with n = %s it must be at least b / (b + n) = %s", rho, dimensions.n, least)
    end
    return { kind = "robust", a = a, b = b, rho = rho }
  end)
end

---@type table<string, fun(n: integer, d: integer): number>
local G_RULES = {
  n = function(n)
    return n
  end,
  d2 = function(_, d)
    return math.max(d * d, 1)
  end,
  benchmark = function(n, d)
    return math.max(n, d * d)
  end,
}
local G_LABELS = { n = "n", d2 = "d^2", benchmark = "max(n, d^2)" }

---Zellner's g-prior with a fixed g.
---@param options? { g?: number|"n"|"d2"|"benchmark"|fun(n: integer, d: integer): number } "n" by default
---@return varsel.CoefPrior
function coef_prior.g(options)
  local g = given_or(check.options(options, { "g" }).g, "n")
  local rule = G_RULES[g] or type(g) == "function" and g
  if type(g) == "number" then
    check.number(g, "g", POSITIVE)
  elseif not rule then
    check.reject(g, "g", 'a positive number, "n", "d2", "benchmark" or a function(n, d)')
  end
  local label = ("g-prior (g = %s)"):format(G_LABELS[g] or rule and "a function" or text.number(g))
  return prior.new(label, function(dimensions)
    if not dimensions.d and (g == "d2" or g == "benchmark") then
      check.fail("d is missing, and g = %s needs it", G_LABELS[g])
    end
    return { kind = "fixed", g = not rule and g or check.number(rule(dimensions.n, dimensions.d), "g(n, d)", POSITIVE) }
  end)
end

---@param options any
---@param name string
---@param per_row boolean
---@return varsel.CoefPrior
local function hyper(options, name, per_row)
  local a = check.number(given_or(check.options(options, { "a" }).a, 3), "a", { above = 2, at_most = 1e6 })
  return prior.new(("%s (a = %s)"):format(name, text.number(a)), function(dimensions)
    return { kind = "hyper", a = a, scale = per_row and dimensions.n or 1 }
  end)
end

---The hyper-g prior of Liang et al. (2008).
---@param options? { a?: number } above 2; 3 by default
---@return varsel.CoefPrior
function coef_prior.hyper_g(options)
  return hyper(options, "hyper-g", false)
end

---The hyper-g/n prior of Liang et al. (2008).
---@param options? { a?: number } above 2; 3 by default
---@return varsel.CoefPrior
function coef_prior.hyper_g_n(options)
  return hyper(options, "hyper-g/n", true)
end

---Zellner and Siow's Cauchy prior: g is Inverse-Gamma(1/2, scale n / 2).
---@param options? { scale?: number } 1 by default
---@return varsel.CoefPrior
function coef_prior.zellner_siow(options)
  local scale = check.options(options, { "scale" }).scale
  scale = check.number(given_or(scale, 1), "scale", { at_least = 1e-20, at_most = 1e20 })
  return prior.new(("Zellner-Siow (scale = %s)"):format(text.number(scale)), function()
    return { kind = "zellner_siow", scale = scale }
  end)
end

---The intrinsic prior of Moreno, Girón and Casella.
---@param options? {}
---@return varsel.CoefPrior
function coef_prior.intrinsic(options)
  return plain(options, "intrinsic", function()
    return { kind = "intrinsic" }
  end)
end

---Local empirical Bayes: each model takes the g that suits it best.
---@param options? {}
---@return varsel.CoefPrior
function coef_prior.empirical_bayes(options)
  return plain(options, "empirical Bayes", function()
    return { kind = "empirical_bayes" }
  end)
end

---Weights from Schwarz's criterion.
---@param options? {}
---@return varsel.CoefPrior
function coef_prior.bic(options)
  return plain(options, "BIC", function(dimensions)
    return { kind = "criterion", penalty = math.log(dimensions.n) }
  end)
end

---Weights from Akaike's criterion.
---@param options? {}
---@return varsel.CoefPrior
function coef_prior.aic(options)
  return plain(options, "AIC", function()
    return { kind = "criterion", penalty = 2 }
  end)
end

---Maruyama and George's fully Bayes factor, which also scores models with more columns than rows.
---@param options? {}
---@return varsel.CoefPrior
function coef_prior.fbf(options)
  return plain(options, "FBF (Maruyama and George)", function(dimensions)
    return { kind = "fbf", max_columns = dimensions.columns }
  end)
end

---@class varsel.GMixtureOptions
---@field log_density fun(g: number, n: integer, k: integer): number up to a constant; -math.huge for none
---@field lower? number|fun(n: integer, k: integer): number where the density starts; 0 by default

---@param given varsel.GMixtureOptions
---@param n integer
---@param k integer
---@return varsel.Density
local function tabulate(given, n, k)
  local lower = given.lower or 0
  local log_density = given.log_density
  if type(lower) == "function" then
    lower = lower(n, k)
  end
  check.number(lower, ("lower(%d, %d)"):format(n, k), { at_least = 0, at_most = 1e50 })
  return core.tabulate_density(function(g)
    local value = log_density(g, n, k)
    if type(value) ~= "number" or value ~= value or value == math.huge then
      local call = ("log_density(%s, %d, %d)"):format(text.number(g), n, k)
      check.reject(value, call, "a finite number, or -math.huge where the density is zero")
    end
    return value
  end, lower --[[@as number]])
end

---Any mixture of g-priors. The density is tabulated once for each k, and normalised.
---@param options varsel.GMixtureOptions
---@return varsel.CoefPrior
function coef_prior.g_mixture(options)
  local given = check.options(options, { "log_density", "lower" }) --[[@as varsel.GMixtureOptions]]
  check.type(given.log_density, "log_density", "function")
  if given.lower ~= nil and type(given.lower) ~= "function" then
    check.number(given.lower, "lower", { at_least = 0, at_most = 1e50 })
  end
  return prior.new("mixture of g-priors", function(dimensions, max_columns)
    local densities = {}
    for k = math.max(dimensions.only or 1, 1), max_columns do
      densities[#densities + 1] = tabulate(given, dimensions.n, k)
    end
    return { kind = "tabulated", densities = densities }
  end)
end

-- A prior made without functions remembers its call, which is how a saved fit keeps it.
for name, construct in pairs(coef_prior --[[@as table<string, function>]]) do
  coef_prior[name] = function(options)
    local value = construct(options)
    prior.remember(prior.class.test(value), name, options or {})
    return value
  end
end

return coef_prior
