-- The two priors, as the format keeps them.

local core = require "varsel.core"
local fields = require "varsel.storage.fields"
local model_priors = require "varsel.model_prior.prior"
local shape = require "varsel.storage.shape"

local schema = {}

local number, optional, record = shape.number, shape.optional, shape.record
local POSITIVE, NAMED_NUMBER = number(2 ^ -1074), shape.either(shape.text, number())

local SEGMENT_ROWS = 18

local DENSITY = fields.density.shape {
  lower = number(0, 1e100),
  segments = shape.where(shape.matrix(SEGMENT_ROWS, nil, -math.huge), "at least one segment", function(segments)
    return select(2, core.shape(segments)) > 0
  end),
  breaks = shape.matrix(nil, 1),
}

---@param ... string
---@return varsel.Rule a record of numbers, each optional
local function settings(...)
  local rules = {}
  for _, name in ipairs { ... } do
    rules[name] = optional(number())
  end
  return record(rules)
end

---The settings of each family of model priors. Loading also puts them to the family's constructor.
local FAMILIES = {
  loss = record { c = optional(NAMED_NUMBER), mean = optional(number()) },
  bernoulli = settings "omega",
  beta_binomial = settings("a", "b", "mean", "variance", "sd"),
  generalised_beta = settings("p", "q", "mean", "variance", "sd"),
  hierarchical = shape.either(record { density = DENSITY }, settings("shape", "rate")),
}

---The settings of the families that are made from one other prior, which is their only part.
local WRAPPERS = {
  hedged = record { share = number(0, 1) },
  truncated = record { max_size = shape.integer(0) },
}

local FAMILY = shape.that("a family of model priors", function(family)
  return FAMILIES[family] or WRAPPERS[family] or family == "tabulated"
end)

---@param d integer
---@return varsel.Rule
function schema.log_masses(d)
  return shape.where(shape.matrix(d + 1, 1, -math.huge, 1), "a prior with some mass", function(masses)
    return select(2, core.extremes(masses)) > -math.huge
  end)
end

---@param family varsel.Rule
---@param given varsel.Rule
---@param part? varsel.Rule of its one part, if it has any
---@return varsel.Rule
local function prior_record(family, given, part)
  local rules = {
    family = family,
    given = given,
    costs = optional(shape.map(shape.text, number(-1000, 1000))),
    dilution = optional(number(1e-300, 100)),
    description = shape.text,
    label = shape.text,
    is_default = optional(shape.one_of(true)),
  }
  if part then
    rules.parts = shape.list(part, 1)
  end
  return record(rules)
end

---@param d integer
---@return varsel.Rule
local function prior_on_size(d)
  local tabulated = record {
    d = shape.integer(d, d),
    parameters = shape.map(shape.text, shape.either(shape.list(number()), number())),
    log_masses = schema.log_masses(d),
  }
  return shape.given(shape.having { family = FAMILY }, function(prior)
    local wrapper = WRAPPERS[prior.family]
    return prior_record(FAMILY, FAMILIES[prior.family] or wrapper or tabulated, wrapper and prior_on_size(d))
  end)
end

---@param prior any
---@return boolean
local function is_by_order(prior)
  return type(prior) == "table" and prior.family == "by_order"
end

---@param design varsel.Design
---@return varsel.Rule
function schema.model_prior(design)
  local given = record { max_size = optional(shape.integer(0)) }
  local by_order = prior_record(shape.text, given, prior_on_size(model_priors.count_parentless(design)))
  return function(prior)
    return (is_by_order(prior) and by_order or prior_on_size(#design.terms))(prior)
  end
end

---@param design varsel.Design
---@param prior any the saved model prior
---@return varsel.Rule
function schema.first_order(design, prior)
  local parentless = model_priors.count_parentless(design)
  if is_by_order(prior) and parentless < #design.terms then
    return schema.log_masses(parentless)
  end
  return shape.that("absent, as it must be under this model prior", function(value)
    return value == nil
  end)
end

---The call that makes a built-in coefficient prior. Its constructor checks the options on loading.
schema.coef_call = record {
  name = shape.one_of("robust", "g", "hyper_g", "hyper_g_n", "zellner_siow", "intrinsic", "empirical_bayes", "bic",
    "aic", "fbf"),
  options = shape.map(shape.one_of("a", "b", "rho", "g", "scale"), NAMED_NUMBER),
}

local SCALE = number(1e-100, 1e100)

---The parameters of each kind of Bayes factor.
local KINDS = {
  fixed = { g = SCALE },
  empirical_bayes = {},
  criterion = { penalty = number(0, 100), degrees_ignore_rank = optional(shape.one_of(true)) },
  robust = { a = number(1e-6, 1e6), b = SCALE, rho = optional(SCALE) },
  hyper = { a = number(2, 1e6), scale = POSITIVE },
  zellner_siow = { scale = number(1e-20, 1e20) },
  intrinsic = {},
  tabulated = { densities = shape.list(DENSITY) },
  fbf = {},
}

local KIND = shape.that("a kind of Bayes factor", function(kind)
  return KINDS[kind]
end)

local TEST_BASED_KIND = shape.where(KIND, "a kind for this family", function(kind)
  return kind ~= "fbf"
end)

---@param reduction varsel.Reduction
---@param family? varsel.Family
---@return varsel.Rule
function schema.coef_prior(reduction, family)
  local n, k0, p = reduction.n, reduction.k0, core.shape(reduction.min_pivot)
  return shape.given(shape.having { kind = KIND }, function(prior)
    local most = prior.kind == "fbf" and p or math.min(p, n - k0 - 1)
    local rules = {
      kind = KIND,
      label = shape.text,
      n = shape.integer(n, n),
      k0 = shape.integer(k0, k0),
      max_columns = shape.integer(most, most),
    }
    if family then
      rules.kind = TEST_BASED_KIND
      rules.is_test_based = shape.one_of(true)
      rules.n = shape.integer(family == "cox" and 1 or n, n)
    end
    for name, parameter in pairs(KINDS[prior.kind]) do
      rules[name] = parameter
    end
    return fields.coef_prior.shape(rules)
  end)
end

return schema
