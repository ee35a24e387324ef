local calibration = require "spec.search.calibration"
local sampled = require "spec.search.sampled"
local varsel = require "varsel"

local model_prior = varsel.model_prior
local search = varsel.search

describe("the tempered sampler's errors", function()
  -- The terms of one run miss together, so these few runs leave the coverage uncertain by about 0.02.
  -- The whole suite, in spec/bench, holds it to 0.93.
  it("cover the exact probabilities, on a slice of the calibration suite #replicates", function()
    local short = search.tempered { iterations = 2000, precision = 0.05 }
    local tally = calibration.new_tally()
    for place, shape in ipairs { "sparse", "dense", "few_rows", "copies", "factors", "heredity" } do
      for seed = 1, 7 do
        calibration.run(shape, 1000 * place + seed, short, tally)
      end
    end
    assert.equal(tally.runs, tally.converged)
    assert.is_true(tally.covered >= 0.89 * tally.terms)
    assert.is_true(tally.worst_miss <= 0.05)
  end)
end)

describe("moves within subsets of the terms", function()
  local settings = search.tempered { iterations = 6000, precision = 0.02 }

  local function agrees_with_exact(options)
    local fit = sampled.select(options, { search = settings })
    sampled.agrees(sampled.select(options, { search = search.exact() }):inclusion(), fit)
    return fit
  end

  local function with_copies(x, rng)
    for j = 2, 6 do
      x[j] = j % 2 == 0 and x[1] or -2 * x[1]
    end
    x[7] = x[1] + 0.01 * x[7]
    return 2 * x[1] + 0.3 * x[8] + rng:normal()
  end

  it("share a signal equally among its exact copies", function()
    local options = sampled.data(170, 160, with_copies)
    options.model_prior = model_prior.scott_berger():truncate(2)
    agrees_with_exact(options)
  end)

  it("keep to heredity and the prior by order", function()
    local truth = varsel.simulate { n = 80, d = 18, beta = { 1, 0.4, 0.25 } }
    agrees_with_exact { data = truth.data, formula = "y ~ .^2", model_prior = model_prior.by_order():truncate(4) }
  end)

  it("leave no term with a probability of 0, though a short run's subsets miss most", function()
    local options = sampled.data(70, 1200, function(x, rng)
      return 3 * x[1] + rng:normal()
    end)
    options.model_prior = model_prior.scott_berger()
    options.search = search.tempered { iterations = 100, burn_in = 2000, chains = 2 }
    for term, probability in pairs(varsel.select(options):inclusion()) do
      assert(probability > 0, term)
    end
  end)

  it("give the same bits on any number of threads #replicates", function()
    local options = sampled.data(120, 2100, with_copies)
    options.search = search.tempered { iterations = 400, chains = 3 }
    local alone = sampled.select(options, { threads = 1 })
    assert.same(alone:inclusion(), sampled.select(options, { threads = 2 }):inclusion())
  end)
end)

describe("search.auto", function()
  it("enumerates a few terms though one is a factor of 1,000 levels", function()
    local rng = varsel.rng(1)
    local columns = { y = {}, level = {}, a = {}, b = {}, c = {} }
    for i = 1, 1100 do
      columns.level[i] = "level" .. i % 1000
      for _, name in ipairs { "y", "a", "b", "c" } do
        columns[name][i] = rng:normal()
      end
    end
    local fit = varsel.select { data = varsel.frame(columns), formula = "y ~ a + b + c + factor(level)" }
    assert.equal("exact", fit:diagnostics().method)
  end)
end)

describe("jointness after sampling", function()
  local fit
  setup(function()
    local truth = varsel.simulate { n = 200, d = 3, beta = { 5, 5, 0 } }
    fit = varsel.select { data = truth.data, formula = "y ~ x1 + x2 * x3", search = search.tempered() }
  end)

  it("is unknown, not infinite, where a cell was merely never visited", function()
    for _, other in ipairs { "x2", "x3" } do
      local measure = fit:jointness { terms = { "x1", other } }:row(1).doppelhofer_weeks
      assert.is_true(measure ~= measure)
    end
    local both_strong = fit:jointness { terms = { "x1", "x2" } }:row(1)
    assert.is_true(both_strong.ley_steel ~= both_strong.ley_steel)
    assert.is_near(1, both_strong.joint, 1e-9)
  end)

  it("is infinite where heredity empties a cell", function()
    assert.equal(math.huge, fit:jointness { terms = { "x3", "x2:x3" } }:row(1).doppelhofer_weeks)
  end)
end)
