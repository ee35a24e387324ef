-- Coefficient priors as values, and what one amounts to on a given problem.

local abilities = require "varsel.coef_prior.abilities"
local check = require "varsel.check"
local core = require "varsel.core"
local object = require "varsel.object"
local tables = require "varsel.tables"

---@class varsel.Dimensions
---@field n integer rows
---@field test_based_n? integer for a test-based Bayes factor: the trials, rows or events that are the n of its prior
---@field k0 integer columns of the null model
---@field d? integer candidate terms
---@field columns integer of the largest model
---@field only? integer the one number of columns that will be asked about

---Plain data that the C half reads (csrc/prior/g_prior.h has the parameters).
---@class varsel.ResolvedCoefPrior
---@field kind string
---@field label string
---@field n integer
---@field k0 integer
---@field is_test_based? true
---@field max_columns integer larger models have no mass
---@field degrees_ignore_rank? true under BIC or AIC, in a fit from a file of format 1

---A prior on the coefficients of each model, which fixes its Bayes factor.
---@class varsel.CoefPrior
---@field package label string
---@field package parameters fun(dimensions: varsel.Dimensions, max_columns: integer): table
---@field call? { name: string, options: table<string, number|string> } that makes it, unless that takes a function
local CoefPrior = {}

local prior = { CoefPrior = CoefPrior, class = object.class("coef_prior", CoefPrior, "a coefficient prior") }

---@param label string
---@param parameters fun(dimensions: varsel.Dimensions, max_columns: integer): table
---@return varsel.CoefPrior
function prior.new(label, parameters)
  return prior.class.seal { label = label, parameters = parameters }
end

---@param self varsel.CoefPrior opened
---@param name string of its constructor
---@param options table which that has accepted
function prior.remember(self, name, options)
  local kept = {}
  for _, option in ipairs { "a", "b", "rho", "g", "scale", "log_density" } do
    kept[option] = options[option]
    if type(kept[option]) == "function" then
      return
    end
  end
  self.call = { name = name, options = kept }
end

---@param self varsel.CoefPrior opened
---@param dimensions varsel.Dimensions
---@return varsel.ResolvedCoefPrior
function prior.resolve(self, dimensions)
  local max_columns = math.min(dimensions.columns, dimensions.n - dimensions.k0 - 1)
  if dimensions.test_based_n then
    dimensions = tables.copy(dimensions)
    dimensions.n = dimensions.test_based_n
  end
  local resolved = self.parameters(dimensions, max_columns)
  if dimensions.test_based_n and resolved.kind == "fbf" then
    check.fail 'FBF is for normal errors only; choose another coef_prior, or family = "gaussian"'
  end
  resolved.is_test_based = dimensions.test_based_n and true
  resolved.label, resolved.n, resolved.k0 = self.label, dimensions.n, dimensions.k0
  resolved.max_columns = resolved.max_columns or max_columns
  return resolved
end

---The log Bayes factor against the intercept alone, of a model with `k` columns. Near a perfect
---fit give `q`, which is 1 - r2, in place of `r2`. `d` is needed only where g depends on it.
---@param options { n: integer, k: integer, r2?: number, q?: number, d?: integer }
---@return number
function CoefPrior:log_bf(options)
  local given = check.options(options, { "n", "k", "r2", "q", "d" })
  local n = check.integer(given.n, "n", 2, 1 << 48)
  local k = check.integer(given.k, "k", 0, n - 2)
  local d = given.d ~= nil and check.integer(given.d, "d", 0, 1 << 30) or nil
  if given.q ~= nil and given.r2 ~= nil then
    check.fail("give r2 or q, which is 1 - r2, but not both")
  end
  local q = given.q ~= nil and check.number(given.q, "q", { at_least = 0, at_most = 1 })
    or 1 - check.number(given.r2, "r2", { at_least = 0, at_most = 1 })
  local resolved = prior.resolve(self, { n = n, k0 = 1, d = d, columns = k, only = k })
  if not abilities(resolved).scores_by_r2 then
    check.fail("FBF depends on a model's columns, not on r2 alone; use fit:model{ ... }.log_bf")
  end
  -- As in a search, a perfect fit counts as Q = 1e-20.
  return core.log_bayes_factor(resolved, k, math.max(q, 1e-20))
end

---@return string
function CoefPrior:__tostring()
  return self.label
end

return prior
