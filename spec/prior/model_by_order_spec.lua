local oracle = require "spec.prior.by_order_oracle"
local problems = require "spec.support.problems"
local support = require "spec.support"
local varsel = require "varsel"

local model_prior, search = varsel.model_prior, varsel.search
local near, fails = support.near, support.fails

local HEDGED = model_prior.generalised_beta():hedged()
local G = varsel.coef_prior.g { g = "n" }

local pairs_data = varsel.read_csv "spec/prior/pairs.csv"
local few_rows = pairs_data:head(30)

local CASES = {
  { first = HEDGED },
  { first = model_prior.uniform(), heredity = "weak" },
  { first = model_prior.loss():truncate(2), costs = { x2 = 1.5, ["x1:x2"] = -2 } },
  { first = model_prior.scott_berger(), heredity = "weak", costs = { x1 = -1, ["x1:x2"] = 0.5 }, max_size = 4 },
  { first = HEDGED, max_size = 3 },
}

local function fit_of(formula, case, options)
  options = options or {}
  options.data, options.formula, options.coef_prior = options.data or few_rows, formula, G
  options.heredity, options.model_prior = case.heredity, oracle.prior(case)
  return varsel.select(options)
end

local function reloaded(fit)
  return varsel.load_bytes(fit:to_bytes())
end

local function is_by_order(fit)
  return tostring(fit):find "by_order" ~= nil
end

describe("by_order as a value", function()
  it("is its first where no term has parents", function()
    local first = model_prior.loss { mean = 2 }
    local prior = model_prior.by_order { first = first }
    assert.same(first:size_pmf(6), prior:size_pmf(6))
    assert.same(first:parameters(6), prior:parameters(6))
    assert.same(first:truncate(2):size_pmf(6), prior:truncate(2):truncate(4):size_pmf(6))
    assert.same(HEDGED:size_pmf(6), model_prior.by_order():size_pmf(6))
    assert.equal("by_order{ first = loss{ mean = 2 } }:truncate(2)", tostring(prior:truncate(2)))
    local fit = varsel.select { data = few_rows, formula = "y ~ .^2", heredity = "none", model_prior = first }
    assert.same(fit:inclusion(), fit:with { model_prior = prior }:inclusion())
    local function simulated(on_models)
      return varsel.simulate { n = 20, d = 6, model_prior = on_models, rng = varsel.rng(4) }.beta
    end
    assert.same(simulated(first), simulated(prior))
  end)

  it("refuses to stand for a prior on the total size", function()
    for _, prior in ipairs { model_prior.by_order(), model_prior.by_order():truncate(3):with_cost { x1 = 1 } } do
      fails(function() prior:hedged() end, "cannot be hedged", "by_order{ first")
      fails(function() model_prior.mixture { { 1, prior } } end, "cannot be part of a mixture")
      fails(function() model_prior.beta_binomial { match = prior } end, "cannot be matched")
      fails(function() model_prior.by_order { first = prior } end, "cannot be the first of another")
    end
    fails(function() model_prior.by_order { first = 3 } end, "first = 3")
    local never_empty = model_prior.by_size { log_weight = function(k) return k < 2 and -math.huge or 0 end }
    fails(function() fit_of("y ~ x1 * x2", { first = never_empty, max_size = 1 }) end, "raise max_size")
  end)

  it("takes the costs of its first as its own", function()
    local case = { first = HEDGED, costs = { x4 = -2 } }
    local fit = fit_of("y ~ x1 * x4", case)
    local prior = model_prior.by_order { first = HEDGED:with_cost(case.costs) }
    assert.same(fit:inclusion(), fit:with { model_prior = prior }:inclusion())
  end)
end)

describe("the posterior by order", function()
  it("is the default under heredity, and agrees with R's lm.fit on every model", function()
    local fit = varsel.select { data = pairs_data, formula = "y ~ x1 * x2 * x3 + x4 + x5", coef_prior = G }
    near({
      x1 = 0.9994102897, x2 = 0.9943674142, x3 = 0.9386092758, x4 = 0.1357507548, x5 = 0.1870709113,
      ["x1:x2"] = 0.9562657647, ["x1:x3"] = 0.04867359154, ["x2:x3"] = 0.04411721346, ["x1:x2:x3"] = 0.0002321232326,
    }, fit:inclusion(), 1e-8)
    near({
      x1 = 0.9993293809, x2 = 0.9934338957, x3 = 0.9376575611, x4 = 0.06726069559, x5 = 0.09813798878,
      ["x1:x2"] = 0.9482401705, ["x1:x3"] = 0.045867081, ["x1:x4"] = 0.001363115724, ["x1:x5"] = 0.002319792947,
      ["x2:x3"] = 0.04159468278, ["x2:x4"] = 0.002030705455, ["x2:x5"] = 0.004112748523, ["x3:x4"] = 0.001188624038,
      ["x3:x5"] = 0.001830492049, ["x4:x5"] = 0.000208767233,
    }, fit:with { formula = "y ~ .^2" }:inclusion(), 1e-8)
  end)

  for number, case in ipairs(CASES) do
    it("agrees with a sum over all models in every search, in case " .. number, function()
      local formula = "y ~ x1 * x2 * x3 + x3 * x4 + x5"
      local fit = fit_of(formula, case, { search = search.exact { tolerance = 0 } })
      local inclusion, pmf, models = oracle.posterior(few_rows, fit:terms(), case)
      near(inclusion, fit:inclusion(), 1e-10)
      near(pmf, fit:size().pmf, 1e-10)
      for place, model in ipairs(fit:top(10)) do
        assert.same(models[place].terms, model.terms)
        near(models[place].probability, model.probability, 1e-10)
      end
      local shards = {}
      for index = 1, 3 do
        shards[index] = reloaded(fit:with { search = search.exact { shard = { index = index, count = 3 } } })
      end
      near(inclusion, varsel.merge(shards):inclusion(), 1e-8)
      local joint = 0
      for _, model in ipairs(models) do
        local held = " " .. table.concat(model.terms, " ") .. " "
        joint = joint + (held:find " x4 " and held:find " x1:x2 " and model.probability or 0)
      end
      near(joint, fit:jointness { terms = { "x4", "x1:x2" } }:row(1).joint, 1e-8)
      for _, sampler in ipairs { search.tempered, search.gibbs, search.metropolis } do
        local sampled = fit:with { search = sampler { precision = 0.01 } }
        near(inclusion, sampled:inclusion(), 0.04)
        assert.same(sampled:inclusion(), reloaded(sampled):inclusion())
      end
    end)
  end

  it("stays within its error bound when the search prunes", function()
    local data = problems.frame(varsel.rng(5), 150, 7, 0.3)
    data = data:with("y", function(row) return 3 * row.x1 + 2 * row.x1 * row.x2 + row.y end)
    for _, case in ipairs { CASES[1], { first = HEDGED, costs = { ["x6:x7"] = -4 }, max_size = 12 } } do
      local whole = fit_of("y ~ .^2 - x1:x7 - x2:x7", case, { data = data, search = search.exact { tolerance = 0 } })
      local pruned = whole:with { search = search.exact { tolerance = 1e-3 } }
      assert.is_true(pruned:diagnostics().models < whole:diagnostics().models)
      near(whole:inclusion(), pruned:inclusion(), pruned:diagnostics().error_bound + 1e-12)
    end
  end)
end)

describe("other settings of a fit by order", function()
  local formula = "y ~ (x1 + x2 + x3)^2 + x4"

  it("give what a new selection would, before and after saving", function()
    local written = model_prior.by_size { log_weight = function(k) return -k end }
    local priors = {
      HEDGED, model_prior.by_order(), model_prior.by_order():truncate(3), model_prior.by_order():with_cost { x1 = 1 },
      model_prior.by_order { first = written },
    }
    local fits = {}
    for i, prior in ipairs(priors) do
      fits[i] = varsel.select { data = few_rows, formula = formula, model_prior = prior }
    end
    for _, from in ipairs(fits) do
      local loaded = reloaded(from)
      assert.equal(from:to_bytes(), loaded:to_bytes())
      assert.same(from:prior(), loaded:prior())
      near(from:inclusion(), loaded:with { seed = 2 }:inclusion(), 1e-12)
      local compared = loaded:compare(priors)
      for i, prior in ipairs(priors) do
        near(fits[i]:inclusion(), from:with { model_prior = prior }:inclusion(), 1e-9)
        near(fits[i]:inclusion().x1, compared:column(compared:names()[i + 1])[1], 1e-9)
      end
    end
  end)

  it("keep an unnamed prior the default, and a named one what it was", function()
    local plain = varsel.select { data = few_rows, formula = "y ~ ." }
    local crossed = varsel.select { data = few_rows, formula = formula }
    assert.is_false(is_by_order(plain))
    for _, fit in ipairs { plain, reloaded(plain), plain:with { coef_prior = varsel.coef_prior.robust() } } do
      assert.same(crossed:inclusion(), fit:with { formula = formula }:inclusion())
    end
    assert.is_false(is_by_order(reloaded(crossed):with { heredity = "none" }))
    assert.is_false(is_by_order(reloaded(plain:with { model_prior = HEDGED }):with { formula = formula }))
    assert.is_false(is_by_order(varsel.load("spec/storage/version1/sampled.varsel"):with { formula = "y ~ x1 * x2" }))
    local named = crossed:with { model_prior = model_prior.by_order() }
    assert.same(named:cross_validate { folds = 3 }.pointwise, reloaded(crossed):cross_validate { folds = 3 }.pointwise)
  end)

  it("vary c in the first order, for sensitivity", function()
    local fit = varsel.select { data = few_rows, formula = formula, coef_prior = G }
    local curve = fit:sensitivity { c = { 0.5, 2 } }
    for row, c in ipairs { 0.5, 2 } do
      local inclusion = oracle.posterior(few_rows, fit:terms(), { first = model_prior.loss { c = c } })
      for term, probability in pairs(inclusion) do
        near(probability, curve:row(row)[term], 1e-9)
      end
    end
  end)

  it("are not merged with it", function()
    local parts = {}
    for index, first in ipairs { HEDGED, model_prior.uniform() } do
      parts[index] = fit_of(formula, { first = first }, {
        search = search.exact { shard = { index = index, count = 2 } },
      })
    end
    fails(function() varsel.merge(parts) end, "differ in the model prior")
  end)
end)

describe("fit:prior by order", function()
  -- The prior does not depend on the data, and three rows keep the search short.
  local function on_noise(variables, formula, case)
    return fit_of(formula, case, { data = problems.frame(varsel.rng(1), 3, variables, 0) })
  end

  for _, formula in ipairs {
    "y ~ (x1 + x2 + x3 + x4)^2 + x1:x2:x3", "y ~ x1 * x2 * x3 + x4 * x5 + x6", "y ~ x1 * (x2 + x3 + x4) + x5 + x6",
    "y ~ x1 * x2 + x2 * x3 + x3 * x4 + x5:x6 + x5:x6:x1",
  } do
    it("agrees with a sum over all models of " .. formula, function()
      for _, case in ipairs(CASES) do
        local fit = on_noise(6, formula, case)
        local inclusion, pmf = oracle.summarise(fit:terms(), oracle.models(fit:terms(), case))
        assert.is_true(fit:prior().exact)
        near(inclusion, fit:prior().inclusion, 1e-12)
        near(pmf, fit:prior().size.pmf, 1e-12)
      end
    end)
  end

  it("lets a parent come after its child", function()
    local formula = "y ~ I(x1^2) + I(x2^2) + x1 + x2"
    local fit = on_noise(2, formula, { first = model_prior.uniform() })
    assert.equal("I(x1^2)", fit:terms()[1])
    -- With x1 in, its square has the chance 1/2 without x2, and 1/3 with it.
    local square = (1 / 2 + 1 / 3) / 4
    near({ x1 = 0.5, x2 = 0.5, ["I(x1^2)"] = square, ["I(x2^2)"] = square }, reloaded(fit):prior().inclusion, 1e-14)
    near({ x1 = 2 / 3, x2 = 2 / 3, ["I(x1^2)"] = 1 / 3, ["I(x2^2)"] = 1 / 3 },
      fit:with { model_prior = model_prior.uniform() }:prior().inclusion, 1e-14)
  end)

  it("is exact for all pairs of 25 variables, and leaves their own prior alone", function()
    local interactions = 0
    for k, probability in pairs(HEDGED:size_pmf(25)) do
      local m = k * (k - 1) / 2
      interactions = interactions + probability * m / (m + 1)
    end
    local found = on_noise(25, "y ~ .^2", CASES[1]):prior()
    assert.is_true(found.exact)
    near(HEDGED:mean(25) / 25, found.inclusion.x17, 1e-12)
    near(interactions / 300, found.inclusion["x3:x9"], 1e-14)
    near(HEDGED:mean(25) + interactions, found.size.mean, 1e-10)
  end)

  describe("of 30 separate pairs, which are too many to count,", function()
    local products = {}
    for j = 1, 30 do
      products[j] = ("x%d * x%d"):format(2 * j - 1, 2 * j)
    end
    local formula = "y ~ " .. table.concat(products, " + ")

    it("is estimated, but exact for the terms without parents", function()
      -- The number of pairs that are allowed is Binomial (30, 1/4).
      local interactions = 0
      for m, probability in pairs(model_prior.bernoulli { omega = 0.25 }:size_pmf(30)) do
        interactions = interactions + probability * m / (m + 1)
      end
      local found = on_noise(60, formula, { first = model_prior.uniform() }):prior()
      assert.is_false(found.exact)
      assert.is_true(found.error > 0 and found.error < 0.005)
      near(0.5, found.inclusion.x7, 1e-14)
      near(interactions / 30, found.inclusion["x7:x8"], 4 * found.error)
      near(30 + interactions, found.size.mean, 0.05)
    end)

    it("is estimated under costs and truncation", function()
      -- Variables that are priced out leave a formula that can be summed over.
      for _, heredity in ipairs { "strong", "weak" } do
        local case = { first = model_prior.uniform(), heredity = heredity, max_size = 7 }
        case.costs = { x1 = -1, ["x1:x2"] = -1.5, ["x3:x4"] = 2 }
        local terms = {
          "x1", "x2", "x3", "x4", "x5", "x6", "x1:x2", "x3:x4", "x5:x6", "x1:x3", "x2:x3", "x1:x2:x3",
        }
        local inclusion, pmf = oracle.summarise(terms, oracle.models(terms, case))
        for j = 7, 60 do
          case.costs["x" .. j] = 50
        end
        local found = on_noise(60, formula .. " + x1 * x2 * x3", case):prior()
        assert.is_false(found.exact)
        assert.is_true(found.error < 0.02)
        for k, term in ipairs(terms) do
          near(inclusion[term], found.inclusion[term], 4 * found.error, term)
          near(pmf[k], found.size.pmf[k], 0.02)
        end
      end
    end)

    it("owns up to a favoured term that no draw holds", function()
      local case = { first = model_prior.loss { c = 12 }, costs = { ["x1:x2"] = -40 } }
      local found = on_noise(60, formula, case):prior()
      near(1, found.inclusion["x1:x2"], 2 * found.error)
    end)
  end)
end)
