local sampled = require "spec.search.sampled"
local support = require "spec.support"
local traps = require "spec.bench.traps"
local varsel = require "varsel"

local coef_prior, model_prior, search = varsel.coef_prior, varsel.model_prior, varsel.search

describe("a posterior with two modes", function()
  local options = {
    data = support.example "two_modes",
    formula = "y ~ .",
    coef_prior = coef_prior.g { g = "n" },
    model_prior = model_prior.loss(),
  }
  local expected = { x1 = 0.366, x4 = 0.366, x5 = 0.638, x8 = 0.638 }

  it("is sampled in the right proportion, whatever the seed #replicates", function()
    for seed = 1, 10 do
      sampled.agrees(expected, sampled.select(options, { search = search.tempered { precision = 0.01 }, seed = seed }))
    end
  end)

  it("is crossed by one chain that starts in either mode", function()
    for _, method in ipairs(sampled.METHODS) do
      for _, start in ipairs { { "x1", "x2", "x3", "x4" }, { "x5", "x6", "x7", "x8" }, {} } do
        local fit = sampled.select(options, { search = search[method] { chains = 1, start = start, precision = 0.01 } })
        sampled.agrees(expected, fit)
        assert.is_true(fit:diagnostics().jumps >= 1)
      end
    end
  end)
end)

-- Under so sparse a prior the noise has no weight to speak of, so an exact search of the other
-- columns has the answer.
local function agrees_despite_noise(options, kept, methods)
  local priors = { coef_prior = coef_prior.g { g = "n" }, model_prior = model_prior.loss { c = 16 } }
  local rows = options.x:to_table()
  for i, row in ipairs(rows) do
    rows[i] = table.move(row, 1, kept, 1, {})
  end
  local expected = sampled.select(priors, { x = rows, y = options.y, search = search.exact() }):inclusion()
  for _, method in ipairs(methods) do
    sampled.agrees(expected, sampled.select(options, priors, { search = search[method] { precision = 0.01 } }))
  end
  return expected
end

describe("among many columns of noise, the samplers", function()
  it("share each signal among its near-copies", function()
    local options = sampled.data(100, 100, function(x, rng)
      for j = 4, 15 do
        x[j] = x[(j - 1) % 3 + 1] + 0.01 * x[j]
      end
      return 2 * (x[1] + x[2] + x[3]) + rng:normal()
    end)
    agrees_despite_noise(options, 15, sampled.METHODS)
  end)

  it("find pairs that help only together", function()
    local options = sampled.data(150, 1000, function(x, rng)
      local y = x[2] + x[4] + 0.3 * rng:normal()
      x[2], x[4] = x[1] + 0.05 * x[2], x[3] + 0.05 * x[4]
      return y
    end)
    assert.is_near(1, agrees_despite_noise(options, 4, { "tempered", "gibbs" }).x4, 1e-6)
  end)

  it("weigh one such pair against another that explains the same", function()
    local options = sampled.data(150, 1000, function(x, rng)
      local signal = x[2]
      x[2], x[4] = x[1] + 0.05 * signal, x[3] + 0.05 * (signal + 0.02 * x[4])
      return signal + 0.5 * rng:normal()
    end)
    assert.is_near(0.5, agrees_despite_noise(options, 4, { "tempered" }).x4, 0.4)
  end)

  it("need not keep all the cross products", function()
    local options = sampled.data(40, 2100, function(x, rng)
      x[3], x[4] = x[1] + 0.02 * x[3], x[2] + 0.02 * x[4]
      return 3 * (x[1] + x[2]) + rng:normal()
    end)
    agrees_despite_noise(options, 4, { "tempered" })
    options.search = search.tempered { iterations = 200 }
    local fit = sampled.select(options, { threads = 3 })
    assert.same(fit:inclusion(), sampled.select(options, { threads = 1 }):inclusion())
  end)
end)

describe("a mode that no single flip leads to", function()
  local brief = { search = search.tempered { iterations = 100, chains = 2 } }
  local signs = { 1, -1, 1, 1, -1 }

  for _, case in ipairs {
    { "a product without main effects", traps.product { n = 300, d = 24, effect = 0.8 } },
    { "a product of columns far from centred", traps.product { n = 300, d = 24, effect = -0.8, offset = 10 } },
    { "a product under weak heredity", traps.product { n = 300, d = 24, effect = 0.8, heredity = "weak" } },
    { "a product of three", traps.product { n = 200, d = 10, effect = 1.2, order = 3 } },
    { "a product with a factor", traps.factor_product { n = 150, d = 14, factors = 3, effect = 1.5 } },
    { "a near identity in wide data", traps.identity { n = 150, d = 200, weights = signs, gap = 0.02 } },
    { "two near identities", traps.identity { n = 150, d = 200, weights = { 1, -2 }, count = 2 } },
    { "an identity whose items hide each other",
      traps.identity { n = 180, d = 150, weights = { 6, -6, 6, -6 }, twins = 0.99, gap = 0.02 } },
    { "a near identity with a factor", traps.factor_identity { n = 150, d = 200 } },
    { "effects that hide each other", traps.crowded { n = 32, d = 200, effects = { 9, -9, 9, 9, -9, 9, 9, -9 } } },
  } do
    it("is found when it is " .. case[1], function()
      local options, terms = case[2](1)
      assert.is_false(traps.is_missed(sampled.select(options, brief), terms))
    end)
  end

  it("is found through any likelihood", function()
    local options, terms = traps.identity { n = 120, d = 130, weights = { 1, 1 }, gap = 0.02 }(1)
    options.coef_prior = coef_prior.fbf()
    local fit = sampled.select(options, { search = search.metropolis { iterations = 500 } })
    assert.equal(fit:model(terms).log_bf, fit:best().log_bf)
  end)

  it("is found in the same way by any number of threads #replicates", function()
    local options = traps.identity { n = 100, d = 400, weights = { 1, 1 } }(2)
    local one, three = sampled.select(options, brief, { threads = 1 }), sampled.select(options, brief, { threads = 3 })
    assert.same({ one:inclusion(), one:top(5) }, { three:inclusion(), three:top(5) })
  end)
end)

describe("a sparse and a dense mode", function()
  it("share the mass as the exact search says", function()
    local options = traps.many_products { n = 300, d = 6, effect = 0.085 }(2)
    options.model_prior = model_prior.scott_berger()
    local exact = sampled.select(options, { search = search.exact() })
    local pmf = exact:size().pmf
    assert.is_true(pmf[1] > 10 * pmf[8] and pmf[21] > 10 * pmf[8])
    sampled.agrees(exact:inclusion(), sampled.select(options, { search = search.tempered { precision = 0.02 } }))
  end)

  -- As g vanishes the posterior is the prior, here with 0.3 of its mass about 28 terms of 40.
  it("are both found, though no model of the dense one has any mass to speak of", function()
    local sparse, dense = model_prior.bernoulli { omega = 0.01 }, model_prior.bernoulli { omega = 0.7 }
    local fit = varsel.select {
      data = varsel.simulate { n = 60, d = 40, beta = { 1 } }.data,
      formula = "y ~ .",
      coef_prior = coef_prior.g { g = 1e-9 },
      model_prior = model_prior.mixture { { 0.7, sparse }, { 0.3, dense } },
      search = search.tempered { precision = 0.02 },
    }
    sampled.agrees({ x1 = 0.7 * 0.01 + 0.3 * 0.7 }, fit)
  end)
end)

describe("the normalising constant", function()
  local function is_right(fit, log_evidence, most_error)
    local diagnostics = fit:diagnostics()
    assert.is_true(diagnostics.log_evidence_error < most_error)
    assert.is_near(log_evidence, diagnostics.log_evidence, 4 * diagnostics.log_evidence_error)
  end

  -- As g vanishes every Bayes factor is 1, and so is their mean.
  it("is right where no model is met twice", function()
    local data = varsel.simulate { n = 100, d = 60, beta = { 1 } }.data
    local options = { data = data, formula = "y ~ .", coef_prior = coef_prior.g { g = 1e-9 } }
    options.model_prior = model_prior.bernoulli { omega = 0.6 }
    is_right(sampled.select(options, { search = search.tempered { iterations = 1000 } }), 0, 0.2)
  end)

  it("is right among correlated terms under heredity, in short runs and long", function()
    local data = varsel.simulate { n = 60, d = 6, beta = { 0.3, 0, 0.3 }, correlation = 0.8 }.data
    local options = { data = data, formula = "y ~ .^2", model_prior = model_prior.uniform() }
    options.coef_prior = coef_prior.g { g = 2 }
    local best = sampled.select(options, { search = search.exact() }):best()
    for iterations, most_error in pairs { [100] = 0.2, [10000] = 0.05 } do
      local fit = sampled.select(options, { search = search.tempered { iterations = iterations } })
      local log_ratio = math.log(fit:model(best.terms).probability / best.probability)
      is_right(fit, fit:diagnostics().log_evidence + log_ratio, most_error)
    end
  end)
end)

describe("a model with more mass than a run allows", function()
  -- So many effects in so few rows are beyond any search.
  local effects = {}
  for j = 1, 36 do
    effects[j] = 1e4
  end
  local options, terms = traps.crowded { n = 70, d = 300, effects = effects }(1)
  options.model_prior = model_prior.loss { c = 7 }
  options.search = search.tempered { iterations = 1000, precision = 0.2 }
  local bytes = varsel.select(options):to_bytes()

  local function is_overturned(fit)
    assert.is_false(fit:diagnostics().converged)
    assert.matches("missed a mode", table.concat(fit:size_table():doubts(), " "))
  end

  it("shows its probability, overturns the run and changes no estimate", function()
    local fit = varsel.load_bytes(bytes)
    local before = { fit:inclusion(), fit:top(3) }
    assert.is_true(fit:diagnostics().converged)
    assert.is_true(fit:model(terms).probability > 1e6)
    is_overturned(fit)
    assert.same(before, { fit:inclusion(), fit:top(3) })
  end)

  it("is remembered in a saved fit and a merged one", function()
    local fit = varsel.load_bytes(bytes)
    fit:model(terms)
    is_overturned(varsel.load_bytes(fit:to_bytes()))
    is_overturned(varsel.merge { fit, sampled.select(options, { seed = 2 }) })
  end)

  it("is no proof against a run that started there", function()
    local start = search.tempered { iterations = 1000, precision = 0.2, start = terms }
    local fit = sampled.select(options, { search = start })
    assert.is_true(fit:model(terms).probability <= 1)
    assert.is_true(fit:diagnostics().converged)
  end)

  -- The large effect makes a mode that the first search is content with.
  it("moves all the chains if it is met during the run, and what they had done counts as burn-in", function()
    local beside_one_large = { 3000, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100 }
    local late, hidden = traps.crowded { n = 36, d = 100, effects = beside_one_large }(9)
    late.search = search.tempered { iterations = 20000, burn_in = 0 }
    local fit
    for seed = 1, 10 do
      fit = sampled.select(late, { seed = seed })
      if fit:diagnostics().burn_in > 0 then
        break
      end
    end
    assert.is_true(fit:diagnostics().burn_in > 0)
    assert.equal(20000, fit:diagnostics().iterations)
    assert.is_near(1, fit:inclusion()[hidden[#hidden]], 1e-6)
  end)
end)
