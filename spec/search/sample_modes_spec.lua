local sampled = require "spec.search.sampled"
local support = require "spec.support"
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

  it("is sampled in the right proportion, whatever the seed", function()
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
