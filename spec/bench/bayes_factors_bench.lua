-- How near the test-based Bayes factors are to the integrated likelihoods of bayes_factors.R, with g = n and a
-- uniform prior over models. It needs only base R.

local harness = require "spec.bench.harness"
local responses = require "spec.support.responses"
local varsel = require "varsel"

local TERMS = 5
local SEEDS = tonumber(os.getenv "BENCH_SEEDS") or 5

-- The Bayes factors of less probable models change no answer.
local LEAST_PROBABILITY = 0.01

local function terms_of(model)
  local terms = {}
  for j = 1, TERMS do
    if model >> (j - 1) & 1 == 1 then
      terms[#terms + 1] = "x" .. j
    end
  end
  return terms
end

-- Every model, with its `terms`, and its exact `log_bf`, `error` and `probability`.
local function integrate(data, family)
  local file <close> = harness.scratch_file()
  data:write_csv(file.path)
  local numbers = harness.r(('source("spec/bench/bayes_factors.R"); print_marginals(read.csv("%s"), "%s", %d)'):format(
    file.path, family, TERMS))
  assert(#numbers == 2 << TERMS, "an integral failed")
  local models, total = {}, 0
  for i = 1, 1 << TERMS do
    models[i] = { terms = terms_of(i - 1), log_bf = numbers[2 * i - 1] - numbers[1], error = numbers[2 * i] }
    total = total + math.exp(models[i].log_bf)
  end
  for _, model in ipairs(models) do
    model.probability = math.exp(model.log_bf) / total
  end
  return models
end

-- The largest misses of an inclusion probability and of a log Bayes factor between two probable models, and the
-- largest standard error of such a model's integral.
local function compare(data, family)
  local fit = varsel.select {
    data = data,
    formula = responses.FORMULAS[family],
    family = family,
    coef_prior = varsel.coef_prior.g(),
    model_prior = varsel.model_prior.uniform(),
  }
  local gaps = fit:inclusion()
  local least, most, error = math.huge, -math.huge, 0
  for _, model in ipairs(integrate(data, family)) do
    for _, term in ipairs(model.terms) do
      gaps[term] = gaps[term] - model.probability
    end
    if model.probability >= LEAST_PROBABILITY then
      local miss = fit:model(model.terms).log_bf - model.log_bf
      least = math.min(least, miss)
      most = math.max(most, miss)
      error = math.max(error, model.error)
    end
  end
  local widest = 0
  for _, gap in pairs(gaps) do
    widest = math.max(widest, math.abs(gap))
  end
  return widest, most - least, error
end

local function median_and_worst(values)
  table.sort(values)
  return values[(#values + 1) // 2], values[#values]
end

harness.heading(("Test-based against exact Bayes factors: the median and the worst of %d data sets"):format(SEEDS))
for _, family in ipairs { "binomial", "poisson", "negative_binomial", "cox" } do
  for _, n in ipairs { 30, 100, 500 } do
    local inclusion, log_bf, errors = {}, {}, {}
    for seed = 1, SEEDS do
      local data = varsel.frame(responses.columns(family, n, TERMS, { seed = seed }))
      inclusion[seed], log_bf[seed], errors[seed] = compare(data, family)
    end
    print(("  %-18s n = %3d   inclusion %s   log BF %s   standard error %s"):format(family, n,
      ("%.3f %.3f"):format(median_and_worst(inclusion)), ("%.2f %.2f"):format(median_and_worst(log_bf)),
      ("%.3f %.3f"):format(median_and_worst(errors))))
  end
end
