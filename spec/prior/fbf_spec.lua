local oracle = require "spec.prior.fbf_oracle"
local support = require "spec.support"
local varsel = require "varsel"

local model_prior, near = varsel.model_prior, support.near

local MODEL_PRIORS = {
  scott_berger = model_prior.scott_berger(),
  max_loss = model_prior.loss { c = "max_loss" },
  log_d = model_prior.loss(),
  generalised_beta_1_1 = model_prior.generalised_beta(),
  uniform = model_prior.uniform(),
}

local function select(options)
  options.coef_prior, options.formula = varsel.coef_prior.fbf(), options.formula or "y ~ ."
  options.model_prior, options.search = options.model_prior or MODEL_PRIORS.uniform, varsel.search.exact()
  return varsel.select(options)
end

-- Columns x1 to xd with cell(i, j, noise), and a response that depends on the first two.
local function make_data(n, d, cell, noise)
  local rng, columns, named, names = varsel.rng(n + d), {}, { y = {} }, { "y" }
  for j = 1, d do
    columns[j], names[j + 1] = {}, "x" .. j
    named["x" .. j] = columns[j]
    for i = 1, n do
      columns[j][i] = cell and cell(i, j, rng:normal(), columns) or rng:normal() * j
    end
  end
  for i = 1, n do
    named.y[i] = columns[1][i] - columns[2][i] + (noise or 1) * rng:normal()
  end
  return varsel.frame(named, { names = names }), columns, named.y
end

local function subset(number, items)
  local chosen = {}
  for j, item in ipairs(items) do
    chosen[#chosen + 1] = number >> j - 1 & 1 == 1 and item or nil
  end
  return chosen
end

-- Every model of the columns, with its probability under the uniform prior.
local function all_models(data)
  local indices, models, total = {}, {}, 0
  for j = 1, #data do
    indices[j] = j
  end
  for number = 0, (1 << #data) - 1 do
    models[number + 1] = oracle.model(data, subset(number, indices))
    total = total + math.exp(models[number + 1].log_bf)
  end
  for _, model in ipairs(models) do
    model.probability = math.exp(model.log_bf) / total
  end
  return models
end

local function averaged(data, models, x)
  local mean, square, variance = 0, 0, 0
  for _, model in ipairs(models) do
    if model.probability > 0 then
      local own, own_square, own_variance = oracle.moments(data, model, x)
      mean, square = mean + model.probability * own, square + model.probability * own_square
      variance = variance + model.probability * own_variance
    end
  end
  return mean, square - mean ^ 2, variance
end

-- Single models are scored by LAPACK's singular values, and the search by its own iteration. So the
-- search's totals for each size and term must be the sums of the single models' probabilities.
local function check_against_single_models(options, tolerance)
  for _, instruction_set in ipairs(varsel.instruction_sets()) do
    options.instruction_set = instruction_set
    local fit = select(options)
    local terms, pmf, inclusion, models = fit:terms(), {}, {}, 0
    for number = 0, (1 << #terms) - 1 do
      local model = fit:model(subset(number, terms))
      pmf[#model.terms] = (pmf[#model.terms] or 0) + model.probability
      models = models + (model.probability > 0 and 1 or 0)
      for _, term in ipairs(model.terms) do
        inclusion[term] = (inclusion[term] or 0) + model.probability
      end
    end
    near(inclusion, fit:inclusion(), tolerance)
    for size, probability in pairs(fit:size().pmf) do
      near(pmf[size], probability, tolerance * pmf[size], "size " .. size)
    end
    assert.equal(models, fit:diagnostics().models)
  end
end

local function walsh(i, j)
  local sign, bits = 1, (i - 1) & j
  while bits > 0 do
    sign, bits = -sign, bits & bits - 1
  end
  return sign
end

local function useless(i, j, noise, columns)
  return j == 5 and columns[2][i] or j == 6 and 1 or noise
end

describe("FBF", function()
  for _, case in ipairs(require "spec.prior.fbf_posteriors") do
    it(("matches an independent posterior: %s, %s"):format(case.data, case.model_prior), function()
      for _, instruction_set in ipairs(varsel.instruction_sets()) do
        local fit = select {
          data = support.example(case.data), formula = case.response .. " ~ .",
          model_prior = MODEL_PRIORS[case.model_prior], instruction_set = instruction_set,
        }
        local inclusion, size = fit:inclusion(), fit:size()
        for j, term in ipairs(fit:terms()) do
          near(case.inclusion[j], inclusion[term], 1e-8, term)
        end
        near({ case.mean, case.sd, case.probability }, { size.mean, size.sd, fit:best().probability }, 1e-8)
        assert.same(case.best, fit:best().terms)
      end
    end)
  end

  it("is eq. 8 in both branches, with `always` terms projected out and rows weighted", function()
    local frame, columns, y = make_data(7, 7)
    local weights, always = { 1, 2, 0.5, 3, 1, 1, 4 }, table.remove(columns)
    local fit = select { data = frame, always = "x7", weights = weights }
    for number, model in ipairs(all_models(oracle.prepare(columns, y, { always }, weights))) do
      local found = fit:model(subset(number - 1, fit:terms()))
      near({ model.log_bf, model.probability }, { found.log_bf, found.probability }, 1e-10)
    end
  end)

  it("gives no mass below rank min(k, n - 1), so a duplicate counts again once the rows are spanned", function()
    local fit = select {
      data = make_data(5, 6, function(i, j, noise, columns)
        return j == 6 and columns[1][i] or noise
      end),
    }
    assert.equal(-math.huge, fit:model { "x1", "x6" }.log_bf)
    assert.equal(-math.huge, fit:model { "x1", "x2", "x3", "x6" }.log_bf)
    assert.is_true(fit:model { "x1", "x2", "x3", "x4", "x6" }.probability > 0)
  end)

  it("floors Q in a perfect fit, and then prefers the smallest model", function()
    local fit = select { data = make_data(30, 5, nil, 0) }
    assert.same({ "x1", "x2" }, fit:best().terms)
    near(1, fit:best().probability, 1e-9)
  end)

  local HARD = {
    { "equal singular values", 16, 1e-12, walsh },
    { "singular values within 1e-9", 16, 1e-12, function(i, j, noise) return walsh(i, j) + 1e-9 * noise end },
    { "a cluster under one large value", 16, 1e-12, function(i, j) return walsh(i, j) + 3 * walsh(i, 15) end },
    { "a cluster of tiny values", 16, 1e-8, function(i, j) return 1e-6 * walsh(i, j) + walsh(i, 15) end },
    { "raw powers", 25, 1e-6, function(i, j) return (10 + i / 2.5) ^ j end },
    { "a duplicate and a constant", 12, 1e-11, useless },
    { "those, in few rows", 5, 1e-10, useless },
    { "a repeated row", 5, 1e-10, function(i, j, noise, x) return i == 2 and x[j][1] or noise end },
    { "three rows", 3, 1e-12 },
  }
  for _, case in ipairs(HARD) do
    it("searches as LAPACK scores, with " .. case[1], function()
      check_against_single_models({ data = make_data(case[2], 7, case[4]) }, case[3])
    end)
  end

  it("searches as LAPACK scores, with factors, heredity, costs and truncation", function()
    local data = support.example("birthwt", { categorical = { "race" } })
    local costly = model_prior.scott_berger():with_cost { race = 1, ["age:race"] = -2 }
    local few = data:take { 1, 2, 3, 6, 7, 16, 17, 150 }
    for _, case in ipairs {
      { data, "strong", costly }, { few, "weak", costly }, { data, "none", costly:truncate(3) },
    } do
      check_against_single_models({
        data = case[1], formula = "bwt ~ (age + race + lwt)^2 + smoke + ui",
        heredity = case[2], model_prior = case[3],
      }, 1e-9)
    end
  end)

  it("searches as LAPACK scores, with factors of many levels", function()
    local frame = make_data(400, 4, function(i, j, noise)
      return j > 2 and i % (10 * j + 11) or noise
    end)
    check_against_single_models({ data = frame, formula = "y ~ x1 + x2 + factor(x3) + factor(x4)" }, 1e-10)
  end)

  it("is sampled to the exact posterior, across both branches", function()
    local exact = select { data = support.example "wide" }
    for _, instruction_set in ipairs(varsel.instruction_sets()) do
      local search = varsel.search.metropolis { precision = 0.004 }
      near(exact:inclusion(), exact:with { search = search, instruction_set = instruction_set }:inclusion(), 0.02)
    end
  end)

  it("gives the same bits on any number of threads #replicates", function()
    for _, n in ipairs { 9, 40 } do
      local data = make_data(n, 15)
      local one, three = select { data = data, threads = 1 }, select { data = data, threads = 3 }
      assert.same(one:inclusion(), three:inclusion())
      assert.same(one:top(20), three:top(20))
      assert.same(one:coef():column "sd", three:coef():column "sd")
    end
  end)

  local FITS = { { "many rows", 25, 1 }, { "a nearly perfect fit", 12, 1e-3 }, { "saturated models", 5, 1 } }
  for _, case in ipairs(FITS) do
    it("averages the slopes and their covariance exactly, with " .. case[1], function()
      local n, d = case[2], 6
      local frame, columns, y = make_data(n, d, nil, case[3])
      local data = oracle.prepare(columns, y)
      local models, expected, point, offsets = all_models(data), {}, {}, {}
      for j = 1, d do
        local x, centre = { 0, 0, 0, 0, 0, 0 }, 0
        x[j] = data.y.length / data[j].length
        local mean, variance = averaged(data, models, x)
        expected[j] = { mean = mean, sd = math.sqrt(variance) }
        for _, value in ipairs(columns[j]) do
          centre = centre + value / n
        end
        point["x" .. j], offsets[j] = centre + j, j * x[j]
      end
      local _, variance, sigma2 = averaged(data, models, offsets)
      for _, instruction_set in ipairs(varsel.instruction_sets()) do
        local fit = select { data = frame, instruction_set = instruction_set }
        local coef = fit:coef()
        for j, own in ipairs(expected) do
          near(own, { mean = coef:row(j + 1).mean, sd = coef:row(j + 1).sd }, 1e-7 * own.sd, "x" .. j)
        end
        local sd = math.sqrt(variance + sigma2 * data.y.length ^ 2 / n)
        near(sd, fit:predict({ point }, { interval = "mean" }):row(1).sd, 1e-7 * sd)
      end
    end)
  end
end)

describe("FBF with constant columns", function()
  it("gives no mass to as many of them as would otherwise span the rows", function()
    local x = { { 1, 5, 5 }, { 2, 5, 5 }, { 4, 5, 5 } }
    local fit = varsel.select { x = x, y = { 1, 3, 2 }, coef_prior = varsel.coef_prior.fbf() }
    assert.equal(-math.huge, fit:model { "x2", "x3" }.log_bf)
    for _, model in ipairs(fit:top(8)) do
      assert.is_true(#model.terms == 0 or model.terms[1] == "x1")
    end
  end)
end)
