local helpers = require "spec.posterior.helpers"
local support = require "spec.support"
local varsel = require "varsel"

local by_column, fails, near = helpers.by_column, support.fails, support.near
local COEF_PRIORS, MODEL_PRIORS = helpers.COEF_PRIORS, helpers.MODEL_PRIORS

describe("fit:coef", function()
  local hald = helpers.fit "hald"

  it("has a row for the intercept, each `always` column and each candidate column", function()
    local fit = helpers.birthwt {}
    local coef = fit:coef()
    assert.same({ "term", "column", "inclusion", "mean", "sd", "lower", "upper", "p_positive", "conditional_mean",
      "conditional_sd" }, coef:names())
    assert.same({ "(intercept)", "lwt", "smoke", "factor(race)", "factor(race)", "ptl", "ht", "ftv" },
      coef:column "term")
    local inclusion = fit:inclusion()
    local race = inclusion["factor(race)"]
    assert.same({ 1, 1, 1, race, race, inclusion.ptl, inclusion.ht, inclusion.ftv }, coef:column "inclusion")
  end)

  it("ends an interval on the atom at zero", function()
    local x4 = by_column(hald:coef()).x4
    assert.equal(0, x4.upper)
    assert.is_true(x4.lower < -0.6 and x4.mean + 1.96 * x4.sd > 0.3)
  end)

  for name, coef_prior in pairs(COEF_PRIORS) do
    it("gives one model the posterior of an average that has only that model: " .. name, function()
      local only_full = varsel.model_prior.by_size {
        log_weight = function(k, d)
          return k == d and 0 or -math.huge
        end,
      }
      local fit = helpers.birthwt { coef_prior = coef_prior, model_prior = only_full }
      local average = fit:coef()
      for _, estimator in ipairs { "best", "median", "predictive" } do
        for i = 1, average:rows() do
          near(average:row(i), fit:coef({ estimator = estimator }):row(i), 1e-6 * math.max(average:row(i).sd, 1))
        end
      end
    end)
  end

  it("takes the best and the median model's terms", function()
    local fit = helpers.fit("uscrime", { model_prior = MODEL_PRIORS.uniform })
    for estimator, model in pairs { best = fit:best(), median = fit:median_model() } do
      local included = fit:coef({ estimator = estimator }):filter(function(row, i)
        assert.equal(row.inclusion == 0, row.mean == 0 and row.sd == 0 and helpers.is_nan(row.conditional_mean))
        return i > 1 and row.inclusion == 1
      end)
      assert.same(model.terms, included:column "term")
    end
  end)

  it("finds the model whose fitted values are nearest the average's", function()
    local g = 13
    local fit = helpers.fit("hald", { coef_prior = COEF_PRIORS.g_n })
    local data, target = support.example "hald", fit:residuals():column "fitted"
    local y, least = varsel.matrix({ data:column "y" }):transpose(), math.huge
    local centre = helpers.moments(data:column "y")
    local function distance(fitted)
      local sum = 0
      for i, value in ipairs(target) do
        sum = sum + (fitted(i) - value) ^ 2
      end
      return sum
    end
    for _, model in ipairs(fit:top(16)) do
      local columns = { (varsel.matrix(13, 1) + 1):transpose():to_table()[1] }
      for j, term in ipairs(model.terms) do
        columns[1 + j] = data:column(term)
      end
      local x = varsel.matrix(columns):transpose()
      local ols = x * x:solve(y)
      least = math.min(least, distance(function(i)
        return centre + g / (1 + g) * (ols:get(i, 1) - centre)
      end))
    end
    local nearest = fit:residuals({ estimator = "predictive" }):column "fitted"
    near(least, distance(function(i)
      return nearest[i]
    end), 1e-9)
  end)

  it("standardises to SDs of the response for each SD of the column", function()
    local data = support.example "hald"
    local fit = helpers.fit("hald", { always = "x2" })
    local plain, standard = by_column(fit:coef()), by_column(fit:coef { standardise = true })
    for _, name in ipairs { "x1", "x2", "x4" } do
      local ratio = select(2, helpers.moments(data:column(name))) / select(2, helpers.moments(data:column "y"))
      for _, field in ipairs { "mean", "sd", "lower", "upper", "conditional_mean", "conditional_sd" } do
        near(plain[name][field] * ratio, standard[name][field], 1e-9, name .. " " .. field)
      end
    end
    near({ 0, 0.5 }, { standard["(intercept)"].mean, standard["(intercept)"].p_positive }, 1e-9)
  end)

  it("follows a column's units and ignores its offset", function()
    local data = support.example "hald"
    local plain = by_column(helpers.fit("hald", { always = "x2" }):coef())
    for _, unit in ipairs { 2 ^ -500, 2 ^ 500 } do
      local moved = data:with("x1", function(row)
        return (row.x1 + 2 ^ 40) * unit
      end):with("x2", function(row)
        return row.x2 / unit
      end)
      local rows = by_column(helpers.fit("hald", { data = moved, always = "x2" }):coef())
      for _, field in ipairs { "mean", "sd", "lower", "upper" } do
        near({ plain.x1[field], plain.x2[field] }, { rows.x1[field] * unit, rows.x2[field] / unit }, 1e-7, field)
      end
    end
  end)

  it("keeps SDs that are far below the rounding of a squared mean", function()
    local beta = { 3, -2 }
    local function sds(sigma)
      local data = varsel.simulate({ n = 200, d = 5, beta = beta, sigma = sigma, rng = varsel.rng(3) }).data
      local fit = varsel.select { data = data, formula = "y ~ ." }
      local x1, predicted = fit:coef():row(2), fit:predict(data:head(1), { interval = "mean" }):row(1)
      return { x1.sd / sigma, x1.conditional_sd / sigma, (x1.upper - x1.lower) / sigma, predicted.sd / sigma }
    end
    near(sds(1e-5), sds(1e-9), 1e-4)
  end)

  for name in pairs(require "spec.search.hard.expected") do
    it("is finite and in order on a hard file: " .. name, function()
      local data = helpers.hard(name)
      for _, coef_prior in ipairs { COEF_PRIORS.robust, COEF_PRIORS.empirical_bayes, COEF_PRIORS.fbf } do
        local fit = varsel.select { data = data, formula = "y ~ .", coef_prior = coef_prior }
        local new = data:head(4)
        for _, frame in ipairs { fit:coef(), fit:predict(new), fit:predict(new, { interval = "mean" }) } do
          for i = 1, frame:rows() do
            local row = frame:row(i)
            -- Chebyshev's inequality bounds a 2.5% tail.
            local reach = 6.33 * row.sd
            assert.is_true(row.mean - reach <= row.lower and row.lower <= row.upper and row.upper <= row.mean + reach
              and reach < math.huge, tostring(frame))
          end
        end
      end
    end)
  end

  it("has infinite SDs but finite limits on three rows", function()
    local fit = varsel.select { x = { { 1 }, { 2 }, { 4 } }, y = { 1, 3, 4 } }
    for _, row in ipairs { fit:coef():row(1), fit:coef():row(2), fit:predict({ { 3 } }):row(1) } do
      assert.equal(math.huge, row.sd)
      assert.is_true(-100 < row.lower and row.lower < row.mean and row.mean < row.upper and row.upper < 100)
    end
  end)

  it("leaves out an `always` column that repeats another", function()
    local data = support.example("hald"):with("copy", support.example("hald"):column "x1")
    local rows = by_column(helpers.fit("hald", { data = data, always = { "x1", "copy" } }):coef())
    near(by_column(helpers.fit("hald", { always = "x1" }):coef()).x1, rows.x1, 1e-9)
    assert.same({ 0, 0, 0 }, { rows.copy.inclusion, rows.copy.mean, rows.copy.sd })
  end)

  it("does not depend on the number of threads", function()
    local one, two = helpers.fit("uscrime", { threads = 1 }), helpers.fit("uscrime", { threads = 3 })
    assert.equal(one:coef():to_csv(), two:coef():to_csv())
    assert.equal(one:draws(1500):to_csv(), two:draws(1500):to_csv())
  end)

  it("names a wrong option", function()
    fails(function() hald:coef { estimator = "mean" } end, "fit:coef", "estimator", '"predictive"')
    fails(function() hald:coef { level = 95 } end, "level = 95")
    fails(function() hald:coef { standardize = true } end, 'did you mean "standardise"')
  end)
end)

describe("fit:density", function()
  local fit = helpers.birthwt {}

  it("has the mass, the mean and the sign of the coefficient", function()
    for name, row in pairs(by_column(fit:coef())) do
      local found = fit:density(name, { points = 2000 })
      local step, mass, mean, positive = found.x[2] - found.x[1], 0, 0, 0
      for i, x in ipairs(found.x) do
        local piece = found.density[i] * step
        mass, mean, positive = mass + piece, mean + x * piece, positive + (x > 0 and piece or 0)
      end
      near(1 - row.inclusion, found.zero, 1e-12, name)
      near({ 0.999 * row.inclusion, row.p_positive }, { mass, positive }, 2e-3, name)
      near(row.conditional_mean, mean / mass, 0.01 * row.conditional_sd, name)
    end
  end)

  it("is all atom for a column outside the model", function()
    assert.same({ zero = 1, x = {}, density = {} }, fit:density("ftv", { estimator = "best" }))
  end)

  it("asks which column of a factor is meant", function()
    fails(function() fit:density "factor(race)" end, "several columns")
    fails(function() fit:density "smok" end, 'did you mean "smoke"')
  end)
end)

describe("fit:draws", function()
  local COUNT = 20000
  for name, fit in pairs {
    ["a factor, `always` terms and weights"] = helpers.birthwt {},
    ["FBF on more columns than rows"] = helpers.fit("wide", { coef_prior = COEF_PRIORS.fbf,
      model_prior = MODEL_PRIORS.uniform }),
  } do
    it("follows the coefficients' posteriors: " .. name, function()
      local draws = fit:draws(COUNT)
      near(fit:size().mean, helpers.moments(draws:column "size"), 4 * fit:size().sd / math.sqrt(COUNT))
      for column, row in pairs(by_column(fit:coef { level = 0.8 })) do
        local values, zeros, below, above = draws:column(column), 0, 0, 0
        for _, value in ipairs(values) do
          zeros = zeros + (value == 0 and 1 / COUNT or 0)
          below, above = below + (value < row.lower and 1 / COUNT or 0), above + (value > row.upper and 1 / COUNT or 0)
        end
        near(row.mean, helpers.moments(values), 4 * row.sd / math.sqrt(COUNT), column)
        near(1 - row.inclusion, zeros, 0.015, column)
        near({ row.lower == 0 and below or 0.1, row.upper == 0 and above or 0.1 }, { below, above }, 0.01, column)
      end
    end)
  end

  it("has variances whose mean is what a prediction adds to its mean's", function()
    local fit, new = helpers.fit "uscrime", support.example("uscrime"):head(1)
    local added = fit:predict(new):row(1).sd ^ 2 - fit:predict(new, { interval = "mean" }):row(1).sd ^ 2
    local mean, sd = helpers.moments(fit:draws(COUNT):column "variance")
    near(added, mean, 4 * sd / math.sqrt(COUNT))
  end)

  it("repeats for a seed, and names each model", function()
    local fit = helpers.fit "hald"
    assert.equal(fit:draws(50):to_csv(), fit:draws(50):to_csv())
    assert.not_equal(fit:draws(50):to_csv(), fit:draws(50, { seed = 2 }):to_csv())
    assert.same({ "model", "size", "variance", "(intercept)", "x1", "x2", "x3", "x4" }, fit:draws(0):names())
    fit:draws(50):filter(function(row)
      assert.equal(row.x3 ~= 0, row.model:find "x3" ~= nil)
    end)
  end)

  it("quotes a column whose name is taken", function()
    local fit = varsel.select { x = { { 1 }, { 2 }, { 4 }, { 7 } }, y = { 1, 3, 4, 9 }, names = { "size" } }
    assert.same({ "model", "size", "variance", "(intercept)", "`size`" }, fit:draws(1):names())
  end)
end)
