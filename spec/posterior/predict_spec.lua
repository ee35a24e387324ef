local helpers = require "spec.posterior.helpers"
local support = require "spec.support"
local varsel = require "varsel"

local fails, is_nan, near = support.fails, helpers.is_nan, support.near

local function simulate(n, seed)
  local beta = { 0.6, -0.5, 0.3, 0.2, 0.1 }
  return varsel.simulate({ n = n, d = 10, beta = beta, correlation = 0.5, rng = varsel.rng(seed) }).data
end

describe("fit:predict", function()
  local data = support.example "birthwt"
  local fit = varsel.select { data = data, formula = "bwt ~ log(lwt) + factor(race) + smoke * ht" }

  it("replays transforms and levels, by name", function()
    local coef = helpers.by_column(fit:coef())
    local expected = coef["(intercept)"].mean + math.log(120) * coef["log(lwt)"].mean + coef["factor(race)3"].mean
      + coef.smoke.mean + coef.ht.mean + coef["smoke:ht"].mean
    local record = { ht = 1, smoke = 1, race = 3, lwt = 120, other = "ignored" }
    for _, new in ipairs { record, { record }, varsel.frame { record } } do
      near(expected, fit:predict(new):row(1).mean, 1e-8)
    end
    assert.same({ "mean" }, fit:predict(record, { interval = "none" }):names())
    assert.same({ "mean", "sd", "lower", "upper" }, fit:predict(data:head(0)):names())
  end)

  it("gives NaN for a row with a missing value, in its own place", function()
    local new = data:head(3):with("ht", { 0, 0 / 0, 1 })
    for _, estimator in ipairs { "average", "best" } do
      local predicted = fit:predict(new, { estimator = estimator })
      for _, value in pairs(predicted:row(2)) do
        assert.is_true(is_nan(value))
      end
      assert.same(fit:predict(new:take { 3 }, { estimator = estimator }):row(1), predicted:row(3))
    end
  end)

  it("names a missing column, an unseen level and an infinity", function()
    local unseen = data:head(2):with("race", { 1, 4 })
    fails(function() fit:predict(data:drop "smoke") end, "fit:predict", "smoke")
    fails(function() fit:predict(unseen) end, "race", "4", "row 2")
    fails(function() fit:predict(data:head(2):with("ht", { 0, math.huge })) end, "ht", "row 2")
    fails(function() fit:predict(data, { interval = "confidence" }) end, "interval", '"mean"')
    fails(function() fit:predict() end, "new")
    local means = fit:predict(unseen, { unseen = "missing" }):column "mean"
    assert.same({ false, true }, { is_nan(means[1]), is_nan(means[2]) })
  end)

  it("takes rows and matrices after a fit to x and y, with one candidate too", function()
    local line = varsel.select { x = { { 1 }, { 2 }, { 4 }, { 7 }, { 8 } }, y = { 1, 3, 4, 9, 9 } }
    local coef = line:coef():column "mean"
    for _, new in ipairs { { { 3 }, { 5 } }, varsel.matrix { { 3 }, { 5 } }, { x1 = { 3, 5 } } } do
      near({ coef[1] + 3 * coef[2], coef[1] + 5 * coef[2] }, line:predict(new):column "mean", 1e-12)
    end
  end)

  it("reads a new row's weight as its precision", function()
    local weighted, row = helpers.birthwt {}, data:head(1)
    local function variance(new, interval)
      return weighted:predict(new, { interval = interval }):row(1).sd ^ 2
    end
    local of_mean, unit = variance(row, "mean"), variance(row:drop "age")
    near(of_mean + (unit - of_mean) / 4, variance(row:with("age", { 4 })), 1e-9 * unit)
    assert.equal(math.huge, variance(row:with("age", { 0 })))
  end)

  it("gives a row the same answer among any others, on any number of threads", function()
    local new = simulate(2500, 2)
    for _, n in ipairs { 40, 200, 600 } do
      local options = { data = simulate(n, 1), formula = "y ~ .", threads = 3 }
      local all = varsel.select(options):predict(new)
      options.threads = 1
      local alone = varsel.select(options)
      for _, i in ipairs { 1, 130, 1025, 2499, 2500 } do
        assert.same(all:row(i), alone:predict(new:take { i }):row(1))
      end
    end
  end)

  it("agrees with the draws, whichever shortcut a row takes", function()
    local new, count = simulate(4, 2), 40000
    for _, n in ipairs { 40, 200, 2000 } do
      local fit_n, rng = varsel.select { data = simulate(n, 1), formula = "y ~ ." }, varsel.rng(4)
      local draws, predicted = fit_n:draws(count), fit_n:predict(new, { level = 0.9 })
      local values, row, limits = draws:column "(intercept)", new:row(1), predicted:row(1)
      for _, term in ipairs(fit_n:terms()) do
        for i, slope in ipairs(draws:column(term)) do
          values[i] = values[i] + slope * row[term]
        end
      end
      local below, above = 0, 0
      for i, variance in ipairs(draws:column "variance") do
        local y = values[i] + math.sqrt(variance) * rng:normal()
        below, above = below + (y < limits.lower and 1 or 0), above + (y > limits.upper and 1 or 0)
      end
      near({ 0.05, 0.05 }, { below / count, above / count }, 4 * math.sqrt(0.05 * 0.95 / count))
    end
  end)

  it("keeps a small SD where duplicate columns have large ones that cancel", function()
    local plain = varsel.simulate({ n = 50, d = 2, beta = { 3, 1 }, sigma = 1e-8, rng = varsel.rng(5) }).data
    local twice = plain:with("copy", plain:column "x1")
    local expected = varsel.select({ data = plain, formula = "y ~ ." }):predict(plain:head(1)):row(1)
    near(expected, varsel.select({ data = twice, formula = "y ~ ." }):predict(twice:head(1)):row(1), 1e-4 * expected.sd)
  end)
end)

describe("fit:residuals", function()
  it("has the rows that the fit used, under their numbers in the data", function()
    local data = support.example("hald"):with("x1", function(row, i)
      return i == 2 and 0 / 0 or row.x1
    end)
    local fit = helpers.fit("hald", { data = data })
    local residuals, sum = fit:residuals(), 0
    assert.same({ "row", "observed", "fitted", "residual" }, residuals:names())
    assert.same({ 1, 3, 4 }, residuals:head(3):column "row")
    residuals:filter(function(row)
      near({ data:row(row.row).y, fit:predict(data:take { row.row }):row(1).mean }, { row.observed, row.fitted }, 1e-12)
      sum = sum + row.residual
    end)
    near(0, sum, 1e-10)
  end)
end)

describe("fit:score", function()
  it("has the predictive density in closed form, far tails too", function()
    -- With no slopes, a new value is Student's t on n - 1 degrees about the mean; here n = 3.
    local only_null = varsel.model_prior.uniform():truncate(0)
    local fit = varsel.select { x = { { 1 }, { 2 }, { 4 } }, y = { 1, 2, 6 }, model_prior = only_null }
    local square_scale, score = 7 * (1 + 1 / 3), fit:score { x = { { 0 }, { 0 }, { 0 } }, y = { 5, 0 / 0, -1e6 } }
    local function log_density(y)
      return -1.5 * math.log(2 + (y - 3) ^ 2 / square_scale) - math.log(square_scale) / 2
    end
    near({ log_density(5), log_density(-1e6) }, { score.pointwise[1], score.pointwise[3] }, 1e-10)
    near((log_density(5) + log_density(-1e6)) / 2, score.log_score, 1e-10)
    near(math.sqrt((2 ^ 2 + (1e6 + 3) ^ 2) / 2), score.rmse, 1e-6)
    assert.is_true(is_nan(score.pointwise[2]))
    assert.equal(1, score.unscored)
  end)

  it("needs the response", function()
    fails(function() helpers.fit("hald"):score(support.example("hald"):drop "y") end, "fit:score", '"y"')
  end)
end)

describe("fit:cross_validate", function()
  local function by_hand(options, folds, fold)
    local data = options.data
    local function rows(held)
      return data:filter(function(_, i)
        return (folds[i] == fold) == held
      end)
    end
    local training = { data = rows(false), formula = options.formula, weights = options.weights }
    return varsel.select(training):score(rows(true), { unseen = "missing" }).pointwise
  end

  local birthwt = support.example "birthwt"
  for name, options in pairs {
    ["numeric columns"] = { data = support.example "hald", formula = "y ~ ." },
    -- One mother has ftv = 6, so her own fold has never seen that level.
    ["a rare level"] = { data = birthwt, formula = "bwt ~ lwt + smoke + factor(ftv)", weights = "age", unscored = 1 },
  } do
    it("scores each fold by a selection on the others: " .. name, function()
      local fit = varsel.select { data = options.data, formula = options.formula, weights = options.weights }
      local found = fit:cross_validate { folds = 4 }
      local folds = found.predictions:column "fold"
      assert.equal(options.unscored or 0, found.unscored)
      for fold = 1, 4 do
        local expected, next_held = by_hand(options, folds, fold), 1
        for i, log_density in ipairs(found.pointwise) do
          if folds[i] == fold then
            assert.is_true(is_nan(expected[next_held]) and is_nan(log_density)
              or math.abs(expected[next_held] - log_density) < 1e-9)
            next_held = next_held + 1
          end
        end
        assert.is_true(math.abs(#expected - #folds / 4) < 1)
      end
      assert.equal(found.log_score, fit:cross_validate({ folds = folds }).log_score)
    end)
  end

  it("deals by the seed, which leave-one-out does not need", function()
    local fit = helpers.fit "hald"
    assert.not_equal(fit:cross_validate({ folds = 3 }).rmse, fit:cross_validate({ folds = 3, seed = 9 }).rmse)
    assert.equal(fit:cross_validate({ folds = 13 }).rmse, fit:cross_validate({ folds = 13, seed = 9 }).rmse)
    fails(function() fit:cross_validate { folds = 14 } end, "folds = 14", "at most 13")
    fails(function() fit:cross_validate { folds = { 1, 2 } } end, "2 values", "13 rows")
    fails(function() fit:cross_validate { folds = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2 } } end, "leaves 1 row")
  end)
end)
