local sampled = require "spec.search.sampled"
local support = require "spec.support"
local varsel = require "varsel"

local model_prior, search = varsel.model_prior, varsel.search

local crime = { data = support.example "uscrime", formula = "y ~ ." }
local exact = sampled.select(crime, { search = search.exact() })

local function sample(method, settings, more)
  return sampled.select(crime, { search = search[method](settings) }, more)
end

describe("a sampler's errors", function()
  for method, iterations in pairs { tempered = 1500, gibbs = 200, metropolis = 4000 } do
    it("cover the exact values about 95% of the time, for " .. method .. " #replicates", function()
      local covered, count = 0, 0
      for seed = 1, 30 do
        local fit = sample(method, { iterations = iterations }, { seed = seed, threads = 1 })
        local inclusion, errors = fit:inclusion(), fit:inclusion_error()
        for term, probability in pairs(exact:inclusion()) do
          covered = covered + (math.abs(inclusion[term] - probability) <= 2 * errors[term] and 1 or 0)
          count = count + 1
        end
      end
      assert.is_near(0.955, covered / count, 0.04)
    end)
  end

  it("reach the precision asked for", function()
    local fit = sample("tempered", { precision = 0.005 })
    local diagnostics, largest = fit:diagnostics(), 0
    for _, value in pairs(fit:inclusion_error()) do
      largest = math.max(largest, value)
    end
    assert.is_true(diagnostics.converged and largest <= 0.005 and largest > 0.001)
    assert.equal(largest, diagnostics.max_error)
    assert.is_near(1, diagnostics.r_hat, 0.01)
    assert.is_true(diagnostics.effective_sample_size > 1000)
    assert.is_nil(tostring(fit):find "not converged")
  end)

  it("are owned up to when the run is too short, or out of time", function()
    for _, settings in ipairs { { iterations = 1 }, { iterations = 50 }, { precision = 1e-6, max_seconds = 0.02 },
      { max_seconds = 1e-9 } } do
      for _, method in ipairs(sampled.METHODS) do
        local fit = sample(method, settings)
        assert.is_false(fit:diagnostics().converged)
        assert.equal(settings.max_seconds ~= nil, fit:diagnostics().timed_out)
        assert.matches("The sampler has not converged", tostring(fit))
      end
    end
  end)
end)

describe("a sampled fit", function()
  it("is fixed by its seed, whatever the threads #replicates", function()
    for _, method in ipairs(sampled.METHODS) do
      local one = sample(method, { precision = 0.005 }, { threads = 1, seed = 7 })
      local three = sample(method, { precision = 0.005 }, { threads = 3, seed = 7 })
      assert.same({ one:inclusion(), one:inclusion_error(), one:top(20) },
        { three:inclusion(), three:inclusion_error(), three:top(20) })
      assert.are_not.same(one:inclusion(), sample(method, { precision = 0.005 }, { seed = 8 }):inclusion())
    end
  end)

  it("has the length and the chains asked for", function()
    local diagnostics = sample("gibbs", { iterations = 1001, burn_in = 50, chains = 3 }):diagnostics()
    assert.same({ "gibbs", 1001, 50, 3 },
      { diagnostics.method, diagnostics.iterations, diagnostics.burn_in, diagnostics.chains })
  end)

  it("has a mean size that is the sum of its inclusion probabilities", function()
    local fit, sum = sample("tempered", { iterations = 2000 }), 0
    for _, probability in pairs(fit:inclusion()) do
      sum = sum + probability
    end
    assert.is_near(sum, fit:size().mean, 1e-9)
  end)

  it("lists the best models that it kept, and asking for more changes nothing", function()
    local fit = sample("tempered", { precision = 0.005 })
    local before = { fit:top(20), fit:diagnostics(), fit:to_bytes() }
    local top, expected = fit:top(100000), exact:top(100000)
    assert.is_true(#top >= 100 and #top < #expected)
    for _, rank in ipairs { 1, 2, 3, 10, 100 } do
      assert.same(expected[rank].terms, top[rank].terms)
    end
    assert.is_near(1, top[#top].probability / expected[#top].probability, 0.1)
    assert.same(before, { fit:top(20), fit:diagnostics(), fit:to_bytes() })
  end)

  it("averages the coefficients as the exact search does", function()
    local expected, actual = exact:coef(), sample("tempered", { precision = 0.005 }):coef()
    for i = 1, expected:rows() do
      assert.is_near(expected:row(i).mean, actual:row(i).mean, 0.04 * expected:row(i).sd)
    end
  end)

  it("stays right under other priors on size, near or far", function()
    local fit = sample("tempered", { precision = 0.01 }, { model_prior = model_prior.uniform():truncate(9) })
    for _, prior in ipairs { model_prior.loss { c = 0.1 }:truncate(9), model_prior.loss { c = 8 },
      model_prior.bernoulli { omega = 0.95 } } do
      sampled.agrees(exact:with { model_prior = prior }:inclusion(), fit:with { model_prior = prior })
    end
  end)

  it("is reweighted, not run again, where that keeps its precision", function()
    local fit = sample("tempered", { precision = 0.05 })
    local near = fit:with { model_prior = model_prior.scott_berger():truncate(9) }
    assert.equal(fit:diagnostics().models, near:diagnostics().models)
    assert.equal(fit:model {}.log_bf, near:model {}.log_bf)
    sampled.agrees(exact:with { model_prior = model_prior.scott_berger():truncate(9) }:inclusion(), near)
  end)

  it("gains precision when merged with runs from other seeds", function()
    local parts = {}
    for seed = 1, 4 do
      parts[seed] = sample("tempered", { iterations = 4000 }, { seed = seed })
    end
    local merged = varsel.merge(parts)
    sampled.agrees(exact:inclusion(), merged)
    assert.equal(32, merged:diagnostics().chains)
    assert.is_near(0.5, merged:diagnostics().max_error / parts[1]:diagnostics().max_error, 0.25)
    assert.same(exact:top(3)[3].terms, merged:top(3)[3].terms)
  end)
end)

describe("search.auto", function()
  local wide = { data = varsel.simulate { n = 40, d = 300, beta = { 3, -3 } }.data, formula = "y ~ ." }

  it("samples what it cannot enumerate, and says so", function()
    local fit = sampled.select(wide, { model_prior = model_prior.loss() })
    assert.equal("tempered", fit:diagnostics().method)
    assert.is_true(fit:diagnostics().converged)
    assert.matches("tempered Gibbs sampling, 8 chains .* %(chosen by auto%)", tostring(fit))
    assert.same({ "x1", "x2" }, fit:best().terms)
  end)
end)

describe("the samplers' options", function()
  it("are shown as given", function()
    assert.equal("tempered()", tostring(search.tempered()))
    assert.equal('gibbs{ iterations = 10000, start = { "Ed" } }',
      tostring(search.gibbs { iterations = 1e4, start = "Ed" }))
  end)

  it("are checked", function()
    for _, case in ipairs {
      { { iterations = 0 }, "iterations = 0" },
      { { chains = 2.5 }, "chains = 2.5" },
      { { precision = 0 }, "precision = 0" },
      { { max_seconds = -1 }, "max_seconds = -1" },
      { { burnin = 5 }, 'did you mean "burn_in"' },
      { { start = { 1 } }, "start[1] = 1" },
      { { start = { "Edd" } }, 'there is no term "Edd"' },
    } do
      support.fails(function()
        local _ = varsel.select { data = crime.data, formula = crime.formula, search = search.metropolis(case[1]) }
      end, case[2])
    end
  end)

  it("refuse a start without mass, and a problem without any", function()
    local twins = { x = { { 1, 1 }, { 2, 2 }, { 4, 4 }, { 3, 3 }, { 7, 7 } }, y = { 1, 3, 2, 5, 4 } }
    support.fails(function()
      local _ = varsel.select { x = twins.x, y = twins.y, search = search.tempered { start = { "x1", "x2" } } }
    end, "start is a model with no mass")
    local both = model_prior.by_size { log_weight = function(k) return k == 2 and 0 or -math.huge end }
    support.fails(function()
      local _ = varsel.select { x = twins.x, y = twins.y, search = search.gibbs(), model_prior = both }
    end, "no model has any mass")
  end)
end)
