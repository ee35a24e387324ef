-- The prior by order, and posteriors under it, from its definition and a sum over every legal model.

local problems = require "spec.support.problems"
local varsel = require "varsel"

local oracle = {}

local function is_part(small, large)
  for variable in small:gmatch "[^:]+" do
    if not (":" .. large .. ":"):find(":" .. variable .. ":", 1, true) then
      return false
    end
  end
  return small ~= large
end

-- Each term's parents, as bits: all its parts, or under weak heredity the largest ones.
function oracle.parent_bits(terms, heredity)
  local parents = {}
  for i, term in ipairs(terms) do
    local parts, covered = 0, 0
    for j, other in ipairs(terms) do
      if heredity ~= "none" and is_part(other, term) then
        parts, covered = parts | 1 << j - 1, covered | parents[j]
      end
    end
    parents[i] = heredity == "weak" and parts & ~covered or parts
  end
  return parents
end

local function orders_of(parents)
  local orders = {}
  for i, bits in ipairs(parents) do
    orders[i] = 1
    for j = 1, i - 1 do
      if bits >> j - 1 & 1 == 1 then
        orders[i] = math.max(orders[i], orders[j] + 1)
      end
    end
  end
  return orders
end

local function log_beta(a, b)
  local log_gamma = varsel.special.log_gamma
  return log_gamma(a) + log_gamma(b) - log_gamma(a + b)
end

-- Every legal model, with its `terms` and `log_mass`. A case has `first`, and perhaps `heredity`,
-- `costs` and `max_size`.
function oracle.models(terms, case)
  local parents = oracle.parent_bits(terms, case.heredity)
  local orders, models = orders_of(parents), {}
  local function allows(model, i)
    local present = model & parents[i]
    return present == parents[i] or case.heredity == "weak" and present ~= 0
  end
  local function add(model)
    local chosen, allowed, names, log_mass = {}, {}, {}, 0
    for i, order in ipairs(orders) do
      local is_in = model >> i - 1 & 1
      allowed[order] = (allowed[order] or 0) + (allows(model, i) and 1 or 0)
      chosen[order] = (chosen[order] or 0) + is_in
      names[#names + 1] = is_in == 1 and terms[i] or nil
      log_mass = log_mass - is_in * ((case.costs or {})[terms[i]] or 0)
    end
    log_mass = log_mass + case.first:log_mass(chosen[1], allowed[1])
    for order = 2, #allowed do
      local k, m = chosen[order], allowed[order]
      log_mass = log_mass + (m > 0 and log_beta(1 + k, 2 * m - k) - log_beta(1, m) or 0)
    end
    if #names <= (case.max_size or #terms) and log_mass > -math.huge then
      models[#models + 1] = { terms = names, log_mass = log_mass }
    end
  end
  local function visit(i, model)
    if i > #terms then
      return add(model)
    end
    visit(i + 1, model)
    if allows(model, i) then
      visit(i + 1, model | 1 << i - 1)
    end
  end
  visit(1, 0)
  return models
end

-- Inclusion probabilities, the probability of each size, and the models, best first.
function oracle.summarise(terms, models)
  local inclusion, pmf = problems.normalise(models), { [0] = 0 }
  for k, term in ipairs(terms) do
    inclusion[term], pmf[k] = inclusion[term] or 0, 0
  end
  for _, model in ipairs(models) do
    pmf[#model.terms] = pmf[#model.terms] + model.probability
  end
  return inclusion, pmf, models
end

local function residual_sum(columns, y)
  local design, response = varsel.matrix(columns):transpose(), varsel.matrix(y)
  local residuals = response - design * design:solve(response)
  return (residuals:transpose() * residuals):get(1, 1)
end

-- The same after the data, which are numeric columns and y, under the g-prior with g = n.
function oracle.posterior(data, terms, case)
  local y, ones, column_of = data:column "y", {}, {}
  local n = #y
  for i = 1, n do
    ones[i] = 1
  end
  for _, term in ipairs(terms) do
    column_of[term] = table.move(ones, 1, n, 1, {})
    for variable in term:gmatch "[^:]+" do
      for i, value in ipairs(data:column(variable)) do
        column_of[term][i] = column_of[term][i] * value
      end
    end
  end
  local total, models = residual_sum({ ones }, y), oracle.models(terms, case)
  for _, model in ipairs(models) do
    local columns = { ones }
    for place, term in ipairs(model.terms) do
      columns[place + 1] = column_of[term]
    end
    local q = residual_sum(columns, y) / total
    model.log_mass = model.log_mass + (n - #columns) / 2 * math.log(1 + n) - (n - 1) / 2 * math.log(1 + n * q)
  end
  return oracle.summarise(terms, models)
end

-- The prior of a case, as users write it.
function oracle.prior(case)
  local prior = varsel.model_prior.by_order { first = case.first }:with_cost(case.costs or {})
  return case.max_size and prior:truncate(case.max_size) or prior
end

return oracle
