-- The expected values reweight every model of an undiluted fit by a determinant from Gram-Schmidt.

local support = require "spec.support"
local varsel = require "varsel"

local model_prior, coef_prior, search = varsel.model_prior, varsel.coef_prior, varsel.search
local near = support.near

local dot = support.dot

local function less_projection(column, direction)
  local multiple = dot(direction, column) / dot(direction, direction)
  local rest = {}
  for i = 1, #column do
    rest[i] = column[i] - multiple * direction[i]
  end
  return rest
end

local function determinant(columns)
  local ones, earlier, product = {}, {}, 1
  for i = 1, #(columns[1] or {}) do
    ones[i] = 1
  end
  for _, column in ipairs(columns) do
    local centred = less_projection(column, ones)
    local rest = centred
    for _, direction in ipairs(earlier) do
      rest = less_projection(rest, direction)
    end
    local pivot = dot(rest, rest) / dot(centred, centred)
    if pivot < 1e-20 then
      return 0
    end
    product = product * pivot
    earlier[#earlier + 1] = rest
  end
  return product
end

-- The factors here have the levels l0, l1 and l2.
local function columns_of(data, terms)
  local columns = {}
  for _, term in ipairs(terms) do
    local values = data:column(term)
    if type(values[1]) == "number" then
      columns[#columns + 1] = values
    else
      for _, level in ipairs { "l1", "l2" } do
        local dummy = {}
        for i, value in ipairs(values) do
          dummy[i] = value == level and 1 or 0
        end
        columns[#columns + 1] = dummy
      end
    end
  end
  return columns
end

local function reweighted(data, models, power, weight_of)
  local inclusion, total = {}, 0
  for _, model in ipairs(models) do
    local between_terms = determinant(columns_of(data, model.terms))
    for _, term in ipairs(model.terms) do
      between_terms = between_terms / determinant(columns_of(data, { term }))
    end
    local mass = weight_of(model) * between_terms ^ power
    total = total + mass
    for _, term in ipairs(model.terms) do
      inclusion[term] = (inclusion[term] or 0) + mass
    end
  end
  for term, mass in pairs(inclusion) do
    inclusion[term] = mass / total
  end
  return inclusion
end

local function probability_of(model)
  return model.probability
end

local function simulated(n, d, factors)
  local data = varsel.simulate { n = n, d = d, correlation = 0.8, beta = { 0.6, 0, -0.5 }, rng = varsel.rng(d) }.data
  for _, name in ipairs(factors or {}) do
    data = data:with(name, function(row)
      return "l" .. math.floor(3 * row[name]) % 3
    end)
  end
  return data
end

local function binary(data)
  return data:with("y", function(row)
    return row.y > 0 and 1 or 0
  end)
end

describe("a diluted prior", function()
  local UNIFORM = model_prior.uniform()

  it("gives the inclusion probabilities of a direct sum on Hald's data", function()
    local fit = varsel.select { formula = "y ~ .", data = support.example "hald", model_prior = UNIFORM:diluted(),
      coef_prior = coef_prior.g { g = "n" } }
    near({ x1 = 0.9343653379, x2 = 0.5600952551, x3 = 0.1614621901, x4 = 0.4526076334 }, fit:inclusion(), 1e-9)
  end)

  for name, case in pairs {
    ["three columns"] = { data = simulated(20, 3) },
    ["ten columns"] = { data = simulated(20, 10) },
    ["factors"] = { data = simulated(25, 7, { "x2", "x5", "x7" }) },
    ["more columns than rows, under FBF"] = { data = simulated(6, 7), coef_prior = coef_prior.fbf() },
    ["a binary response"] = { data = binary(simulated(40, 6, { "x4" })) },
  } do
    it("multiplies each model's mass by a power of its determinant, with " .. name, function()
      local prior = model_prior.bernoulli { omega = 0.6 }:with_cost { x2 = -0.5 }
      local plain = varsel.select { formula = "y ~ .", data = case.data, coef_prior = case.coef_prior,
        model_prior = prior, search = search.exact { tolerance = 0 } }
      local expected = reweighted(case.data, plain:top(1024), 0.25, probability_of)
      local fit = plain:with { model_prior = prior:diluted(0.25) }
      near(expected, fit:inclusion(), 1e-8)

      local total = 0
      for _, model in ipairs(fit:top(1024)) do
        total = total + model.probability
      end
      near(1, total, 1e-8)
      for _, sampler in ipairs { "tempered", "gibbs", "metropolis" } do
        near(expected, fit:with { search = search[sampler] { precision = 0.005 } }:inclusion(), 0.025, sampler)
      end
    end)
  end

  it("does not depend on how a curve or a factor is coded", function()
    local births = support.example "birthwt"
    local function inclusion(terms)
      local fit = varsel.select { formula = "bwt ~ ui + smoke + " .. table.concat(terms, " + "), data = births,
        model_prior = UNIFORM:diluted(100) }
      local loaded = varsel.load_bytes(fit:to_bytes { data = false })
      near(fit:model(terms).probability, loaded:model(terms).probability, 1e-12)
      assert.truthy(tostring(fit):find("each with probability 0.5, before", 1, true))
      local found = fit:inclusion()
      return { found.ui, found.smoke, found[terms[1]], found[terms[2]] }
    end
    near(inclusion { "poly(lwt, 4)", "factor(race)" },
      inclusion { "poly(lwt, 4, raw = TRUE)", "factor(-race)" }, 1e-6)
  end)

  it("averages slopes over the diluted posterior", function()
    local data = simulated(20, 6)
    local fit = varsel.select { formula = "y ~ .", data = data, model_prior = UNIFORM:diluted() }
    local mean = 0
    for _, model in ipairs(fit:top(64)) do
      if model.terms[1] == "x1" then
        local alone = fit:with { formula = "y ~ " .. table.concat(model.terms, " + "),
          model_prior = model_prior.by_size { log_weight = function(k, d) return k == d and 0 or -math.huge end } }
        mean = mean + model.probability * alone:coef():column("mean")[2]
      end
    end
    near(mean, fit:coef():column("mean")[2], 1e-8)
  end)

  it("keeps the bound of a pruned search", function()
    local fit = varsel.select { formula = "y ~ .", data = simulated(300, 18),
      model_prior = model_prior.loss():diluted(), search = search.exact { tolerance = 0 } }
    near(fit:inclusion(), fit:with { search = search.exact { tolerance = 1e-4 } }:inclusion(), 1e-4)
  end)

  it("is what fit:prior() sums", function()
    local data = simulated(20, 5)
    local plain = varsel.select { formula = "y ~ .", data = data, model_prior = UNIFORM }
    local expected = reweighted(data, plain:top(32), 1, function()
      return 1
    end)
    near(expected, plain:with { model_prior = UNIFORM:diluted() }:prior().inclusion, 1e-8)
  end)

  it("outlasts composition and saving", function()
    local prior = UNIFORM:diluted(0.5):hedged(0):truncate(4):with_cost { x1 = 0 }:diluted(0.5)
    local fit = varsel.select { formula = "y ~ .", data = support.example "hald", model_prior = prior }
    near(fit:with { model_prior = UNIFORM:diluted() }:inclusion(), fit:inclusion(), 1e-12)
    local path = os.tmpname()
    fit:save(path)
    local loaded = varsel.load(path)
    os.remove(path)
    near(fit:top(3)[3].probability, loaded:top(3)[3].probability, 1e-12)
  end)

  it("refuses what it cannot mean", function()
    support.fails(function() UNIFORM:diluted(-1) end, "power")
    support.fails(function() model_prior.mixture { { 1, UNIFORM:diluted() } } end, "dilute the mixture")
    support.fails(function() varsel.simulate { n = 9, d = 3, model_prior = UNIFORM:diluted() } end, "diluted")
  end)
end)
