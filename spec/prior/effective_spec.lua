local oracle = require "spec.prior.by_order_oracle"
local support = require "spec.support"
local varsel = require "varsel"

local model_prior, near = varsel.model_prior, support.near

-- The prior does not depend on the data, and three rows keep the search short.
local function select_on_noise(variables, options)
  local rng, columns, names = varsel.rng(1), {}, {}
  for j = 0, variables do
    names[j + 1] = j == 0 and "y" or "x" .. j
    columns[names[j + 1]] = { rng:normal(), rng:normal(), rng:normal() }
  end
  options.data = varsel.frame(columns, { names = names })
  return varsel.select(options)
end

local function choose(n, k)
  return k == 0 and 1.0 or choose(n - 1, k - 1) * n / k
end

local function by_brute_force(terms, prior, costs, heredity)
  local d, parents = #terms, oracle.parent_bits(terms, heredity)
  local inclusion, pmf, total = {}, {}, 0
  for k = 0, d do
    pmf[k], inclusion[terms[math.max(k, 1)]] = 0, 0
  end
  local function visit(i, model, size, cost)
    if i <= d then
      visit(i + 1, model, size, cost)
      local present = model & parents[i]
      if present == parents[i] or heredity == "weak" and present ~= 0 then
        visit(i + 1, model | 1 << i - 1, size + 1, cost + (costs[terms[i]] or 0))
      end
      return
    end
    local mass = math.exp(prior:log_mass(size, d) - cost)
    total, pmf[size] = total + mass, pmf[size] + mass
    for j, term in ipairs(terms) do
      inclusion[term] = inclusion[term] + mass * (model >> j - 1 & 1)
    end
  end
  visit(1, 0, 0, 0)
  for _, values in ipairs { inclusion, pmf } do
    for key, mass in pairs(values) do
      values[key] = mass / total
    end
  end
  return inclusion, pmf
end

describe("fit:prior", function()
  it("is the model prior itself when nothing ties or costs the terms", function()
    local prior = model_prior.loss { mean = 2 }
    local found = select_on_noise(8, { formula = "y ~ .", model_prior = prior }):prior()
    near(prior:size_pmf(8), found.size.pmf, 1e-14)
    near(0.25, found.inclusion.x5, 1e-14)
    assert.is_true(found.exact)
    assert.equal(0, found.error)
  end)

  it("counts the 113 legal models of four variables and their pairs", function()
    local found = varsel.select {
      data = support.example "birthwt", formula = "bwt ~ (age + lwt + smoke + ui)^2",
      model_prior = model_prior.uniform(),
    }:prior()
    near(95 / 113, found.inclusion.age, 1e-14)
    near(41 / 113, found.inclusion["lwt:ui"], 1e-14)
  end)

  local FORMULAS = {
    "y ~ (x1 + x2 + x3 + x4)^3", "y ~ x1 * x2 * x3 + x4 * x5 + x6", "y ~ x1 * (x2 + x3 + x4 + x5) + x6",
    "y ~ (x1 + x2) * (x3 + x4 + x5)", "y ~ x1 * x2 + x2 * x3 + x3 * x4 + x4 * x1 + x5:x6 + x5:x6:x1",
  }
  for _, formula in ipairs(FORMULAS) do
    it("agrees with a sum over all models of " .. formula, function()
      for _, heredity in ipairs { "strong", "weak" } do
        for _, case in ipairs {
          { model_prior.scott_berger(), {} },
          { model_prior.generalised_beta(), { x2 = 1.5 } },
          { model_prior.uniform():truncate(4), { x1 = -1, x4 = 0.5 } },
        } do
          local options = { formula = formula, heredity = heredity, model_prior = case[1]:with_cost(case[2]) }
          local fit = select_on_noise(6, options)
          local inclusion, pmf = by_brute_force(fit:terms(), case[1], case[2], heredity)
          near(inclusion, fit:prior().inclusion, 1e-12)
          near(pmf, fit:prior().size.pmf, 1e-12)
        end
      end
    end)
  end

  it("takes a different cost on every term", function()
    for _, heredity in ipairs { "strong", "weak", "none" } do
      local options, costs, rng = { formula = "y ~ .^2", heredity = heredity }, {}, varsel.rng(2)
      local fit = select_on_noise(4, options)
      for _, term in ipairs(fit:terms()) do
        costs[term] = 2 * rng:normal()
      end
      local found = fit:with { model_prior = model_prior.scott_berger():with_cost(costs) }:prior()
      local inclusion, pmf = by_brute_force(fit:terms(), model_prior.scott_berger(), costs, heredity)
      near(inclusion, found.inclusion, 1e-12)
      near(pmf, found.size.pmf, 1e-12)
    end
  end)

  it("keeps the digits of a tiny probability, among many terms", function()
    local costs = { x1 = 300, x2 = -2, x3 = 1 }
    local prior = model_prior.bernoulli { omega = 0.2 }:with_cost(costs)
    local found = select_on_noise(900, { formula = "y ~ .", model_prior = prior }):prior()
    for _, term in ipairs { "x1", "x2", "x3", "x900" } do
      near(1, found.inclusion[term] * (1 + 4 * math.exp(costs[term] or 0)), 1e-10)
    end
  end)

  it("is exact for all pairs of 30 variables", function()
    local odds, total, main = 0.01, 0, 0
    for m = 0, 30 do
      local mass = choose(30, m) * odds ^ m * (1 + odds) ^ (m * (m - 1) / 2)
      total, main = total + mass, main + mass * m / 30
    end
    local prior = model_prior.bernoulli { omega = odds / (1 + odds) }
    local found = select_on_noise(30, { formula = "y ~ .^2", model_prior = prior }):prior()
    assert.is_true(found.exact)
    near(main / total, found.inclusion.x17, 1e-13)
  end)

  it("is exact for all triples of 6 variables", function()
    -- With m variables, a graph of pairs allows the triples that are its triangles.
    local function pair(a, b)
      return 1 << a * (a - 1) // 2 + b
    end
    local total, main = 0, 0
    for m = 0, 6 do
      local triangles = {}
      for a = 2, m - 1 do
        for b = 1, a - 1 do
          for c = 0, b - 1 do
            triangles[#triangles + 1] = pair(a, b) | pair(a, c) | pair(b, c)
          end
        end
      end
      for graph = 0, (1 << m * (m - 1) // 2) - 1 do
        local models = choose(6, m)
        for _, triangle in ipairs(triangles) do
          models = graph & triangle == triangle and 2 * models or models
        end
        total, main = total + models, main + models * m / 6
      end
    end
    local found = select_on_noise(6, { formula = "y ~ .^3", model_prior = model_prior.uniform() }):prior()
    assert.is_true(found.exact)
    near(main / total, found.inclusion.x4, 1e-13)
  end)

  it("estimates what it cannot count, and says so", function()
    -- In a ring of interactions between neighbours, independent terms make an Ising model.
    local count, odds, terms = 60, 0.5, {}
    for j = 1, count do
      terms[j] = ("x%d * x%d"):format(j, j % count + 1)
    end
    local both = odds * (1 + odds)
    local eigenvalue = (1 + both) / 2 + math.sqrt((1 - both) ^ 2 / 4 + odds)
    local main = (eigenvalue - 1) ^ 2 / ((eigenvalue - 1) ^ 2 + odds)
    local found = select_on_noise(count, {
      formula = "y ~ " .. table.concat(terms, " + "), model_prior = model_prior.bernoulli { omega = odds / (1 + odds) },
    }):prior()
    assert.is_false(found.exact)
    assert.is_true(found.error > 0 and found.error < 0.02)
    near(main, found.inclusion.x7, 4 * found.error)
    near(count * main * (1 + odds * odds / eigenvalue), found.size.mean, 0.3)
  end)

  it("estimates well when a variable's cost is far from the others' #replicates", function()
    -- A variable that is priced out leaves a formula that can be counted.
    local prior = model_prior.bernoulli { omega = 0.4 }
    local without = select_on_noise(8, { formula = "y ~ .^3", model_prior = prior }):prior()
    local found = select_on_noise(10, {
      formula = "y ~ .^3", model_prior = prior:with_cost { x9 = 100, x10 = 100 },
    }):prior()
    assert.is_false(found.exact)
    near(0, found.inclusion.x9, 1e-20)
    for term, probability in pairs(without.inclusion) do
      near(probability, found.inclusion[term], 0.005, term)
    end
  end)

  it("finds the mass at both ends, though next to none lies between #replicates", function()
    -- Each size has the same prior, shared among all its sets of terms, of which only some are legal.
    local found = select_on_noise(10, { formula = "y ~ .^3", model_prior = model_prior.scott_berger() }):prior()
    local pmf, triples, d = found.size.pmf, 120, 175
    assert.is_false(found.exact)
    near(1, pmf[d] / pmf[0], 1e-9)
    near(triples / d, pmf[d - 1] / pmf[d], 0.01)
    assert.is_true(pmf[80] < 1e-10)
  end)

  it("gives each caller tables of its own", function()
    local fit = select_on_noise(2, { formula = "y ~ x1 * x2", model_prior = model_prior.uniform() })
    fit:prior().inclusion.x1, fit:prior().size.pmf[0] = 0, 0
    near(0.6, fit:prior().inclusion.x1, 1e-15)
    near(0.2, fit:prior().size.pmf[0], 1e-15)
  end)
end)
