local near = require("spec.support").near
local problems = require "spec.support.problems"
local varsel = require "varsel"

local coef_prior, model_prior, search = varsel.coef_prior, varsel.model_prior, varsel.search
local EVERY_MODEL = search.exact { tolerance = 0 }

local function largest_error(pruned, whole)
  local worst = math.abs(pruned:best().probability - whole:best().probability)
  local truth, pmf = whole:inclusion(), whole:size().pmf
  for term, probability in pairs(pruned:inclusion()) do
    worst = math.max(worst, math.abs(probability - truth[term]))
  end
  for size, probability in pairs(pruned:size().pmf) do
    worst = math.max(worst, math.abs(probability - pmf[size]))
  end
  return worst
end

-- A model's probability is inflated by exactly the mass that was left out, over the mass kept.
local function assert_certified(pruned, whole, tolerance)
  local bound, best = pruned:diagnostics().error_bound, whole:best()
  assert.is_true(bound <= tolerance)
  assert.is_true(largest_error(pruned, whole) <= bound + 1e-10)
  assert.is_true(pruned:model(best.terms).probability / best.probability - 1 <= bound + 1e-9)
end

local COEF_PRIORS = {
  coef_prior.robust(), coef_prior.g { g = "d2" }, coef_prior.hyper_g(), coef_prior.zellner_siow(),
  coef_prior.empirical_bayes(), coef_prior.bic(), coef_prior.intrinsic(),
}

local function with_hard_columns(data)
  return data:with("x20", data:column "x1"):with("x21", function(row)
    return row.x2 + row.x3 + 1e9
  end)
end

local function nearly_perfect(data)
  return data:with("y", function(row)
    return row.x1 - row.x2 + 1e-7 * row.y
  end)
end

local KINDS = {
  plain = {},
  factors = { factors = { [2] = 3, [7] = 4, [15] = 3 }, d = 20 },
  heredity = { formula = "y ~ . + (x1 + x2 + x9)^3", d = 20 },
  ["weak heredity"] = { formula = "y ~ . + (x1 + x2 + x9)^2", d = 19, heredity = "weak" },
  costs = { costs = { x1 = 3, x4 = -2, x11 = -4, x12 = 6 } },
  ["dependent columns"] = { change = with_hard_columns },
  ["a near-perfect fit"] = { change = nearly_perfect },
  ["few rows"] = { n = 22 },
}

describe("certified pruning", function()
  for name, kind in pairs(KINDS) do
    it("never errs by more than its bound, before or after reweighting: " .. name, function()
      local rng, pruned_runs = varsel.rng(#name), 0
      local function priced(prior)
        return prior:with_cost(kind.costs or {})
      end
      for trial = 1, 6 do
        local data = problems.frame(rng, kind.n or rng:integer(60, 600), kind.d or 22, trial % 2 * 0.95, kind.factors)
        local whole = varsel.select {
          data = kind.change and kind.change(data) or data, formula = kind.formula or "y ~ .", heredity = kind.heredity,
          coef_prior = COEF_PRIORS[rng:integer(1, #COEF_PRIORS)], model_prior = priced(model_prior.loss()),
          search = EVERY_MODEL,
        }
        for _, tolerance in ipairs { 0.3, 1e-2, 1e-6 } do
          local pruned = whole:with { search = search.exact { tolerance = tolerance } }
          pruned_runs = pruned_runs + (pruned:diagnostics().error_bound > 0 and 1 or 0)
          assert_certified(pruned, whole, tolerance)
          for _, prior in ipairs { model_prior.loss { c = 2.5 }, model_prior.scott_berger() } do
            local other = { model_prior = priced(prior) }
            assert_certified(pruned:with(other), whole:with(other), tolerance)
          end
        end
      end
      assert.is_true(pruned_runs >= 6)
    end)
  end

  it("lists only models that it has proved to be the best", function()
    local data = problems.frame(varsel.rng(5), 300, 22, 0.3)
    local whole = varsel.select {
      data = data, formula = "y ~ .", model_prior = model_prior.loss(), search = EVERY_MODEL,
    }
    local top, truth = whole:with { search = search.exact { tolerance = 1e-2 } }:top(3000), whole:top(3000)
    assert.is_true(#top > 10 and #top < 3000)
    for i, model in ipairs(top) do
      assert.same(truth[i].terms, model.terms)
    end
  end)

  it("keeps to its tolerance in the slopes, and in shards, where a few models hold all the mass", function()
    for seed, c in pairs { [18] = 200, [32] = 200, [50] = 60 } do
      local whole = varsel.select {
        data = problems.frame(varsel.rng(seed), 1000, 21, 0, { [5] = 3, [9] = 4, [12] = 3 }), formula = "y ~ .",
        coef_prior = coef_prior.bic(), model_prior = model_prior.loss { c = c }, search = EVERY_MODEL,
      }
      near(whole:coef():column "mean", whole:with { search = search.exact() }:coef():column "mean", 1e-9)
      local shards = {}
      for index = 1, 2 do
        shards[index] = whole:with { search = search.exact { shard = { index = index, count = 2 } } }
      end
      assert_certified(varsel.merge(shards), whole, 1e-10)
    end
  end)

  it("has no limit at 64 terms", function()
    -- The models of at most four terms can all be visited, and hold all but the mass of larger sizes.
    local beta = { 1 }
    for j = 2, 70 do
      beta[j] = j == 69 and 1 or 0
    end
    local data = varsel.simulate { n = 2000, d = 70, beta = beta, rng = varsel.rng(6) }.data
    local fit = varsel.select {
      data = data, formula = "y ~ .", model_prior = model_prior.loss { c = 7 },
      search = search.exact { tolerance = 1e-8 },
    }
    local small = fit:with { model_prior = model_prior.loss { c = 7 }:truncate(4), search = EVERY_MODEL }
    assert.same({ "x1", "x69" }, fit:best().terms)
    assert.equal(1 + 70 + 2415 + 54740 + 916895, small:diagnostics().models)
    assert.is_true(largest_error(fit, small) <= 1 - fit:size().pmf[2] - fit:size().pmf[3] - fit:size().pmf[4] + 1e-8)
  end)
end)
