local helpers = require "spec.posterior.helpers"
local support = require "spec.support"
local varsel = require "varsel"

local near, search = support.near, varsel.search

describe("after sampling", function()
  local function agree(exact, sampled, tolerances)
    for i = 1, exact:rows() do
      for name, tolerance in pairs(tolerances) do
        near(exact:row(i)[name], sampled:row(i)[name], tolerance * exact:row(i).sd, name .. " " .. i)
      end
    end
  end

  for _, case in ipairs { { "tempered", "robust" }, { "gibbs", "hyper_g" }, { "metropolis", "fbf" } } do
    it(("the estimates are the exact ones, within Monte Carlo error: %s, %s"):format(case[1], case[2]), function()
      local exact = helpers.fit("uscrime", { coef_prior = helpers.COEF_PRIORS[case[2]] })
      local sampled, new = exact:with { search = search[case[1]] { precision = 0.005 } }, support.example "uscrime"
      agree(exact:coef(), sampled:coef(), { mean = 0.06, sd = 0.08, lower = 0.3, upper = 0.3 })
      agree(exact:predict(new), sampled:predict(new), { mean = 0.04, sd = 0.03, lower = 0.06, upper = 0.06 })
      assert.equal(sampled:inclusion().Po1, helpers.by_column(sampled:coef()).Po1.inclusion)
      local terms = { terms = { "Po1", "Po2", "M", "Prob" } }
      near(exact:jointness(terms):column "joint", sampled:jointness(terms):column "joint", 0.03)
      assert.equal("sampled", sampled:jointness(terms):row(1).method)
    end)
  end

  it("models that predict alike give the exact predictions, whatever their frequencies", function()
    local data = helpers.hard("duplicate_column"):select { "y", "x1", "x2" }
    local exact = varsel.select { data = data, formula = "y ~ ." }
    local sampled = exact:with { search = search.tempered() }
    agree(exact:predict(data:head(3)), sampled:predict(data:head(3)), { mean = 1e-3, sd = 1e-3, upper = 1e-3 })
  end)

  it("thousands of columns need no covariance matrix", function()
    local truth = varsel.simulate { n = 60, d = 3000, beta = { 3, -2 }, rng = varsel.rng(1) }
    local fit = varsel.select { data = truth.data, formula = "y ~ .", search = search.tempered { iterations = 1000 } }
    local coef, new = fit:coef(), truth.data:head(1)
    near({ 3, -2 }, { coef:row(2).mean, coef:row(3).mean }, 4 * coef:row(2).sd)
    local draws, predicted = fit:draws(1000), fit:predict(new, { interval = "mean" }):row(1)
    local values = draws:column "(intercept)"
    for term, x in pairs(new:drop("y"):row(1)) do
      for i, slope in ipairs(draws:column(term)) do
        values[i] = values[i] + slope * x
      end
    end
    near({ predicted.mean, predicted.sd }, { helpers.moments(values) }, 0.15 * predicted.sd)
  end)
end)

describe("a loaded fit", function()
  it("gives the same estimates, and cross-validates once it is told a prior written in Lua", function()
    local coef_prior = varsel.coef_prior.g { g = function(n) return 2 * n end }
    local fit, path = helpers.birthwt { coef_prior = coef_prior }, os.tmpname()
    fit:save(path)
    local loaded = varsel.load(path)
    os.remove(path)
    assert.equal(fit:coef():to_csv(), loaded:coef():to_csv())
    support.fails(function() loaded:cross_validate() end, "coef_prior")
    near(fit:cross_validate().pointwise, loaded:cross_validate({ coef_prior = coef_prior }).pointwise, 1e-9)
  end)
end)
