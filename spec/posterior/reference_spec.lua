local helpers = require "spec.posterior.helpers"
local support = require "spec.support"
local varsel = require "varsel"

local COEF_PRIORS, MODEL_PRIORS, near = helpers.COEF_PRIORS, helpers.MODEL_PRIORS, support.near

describe("model-averaged slopes", function()
  for _, case in ipairs(require "spec.posterior.slopes") do
    it(("match independent ones: %s, %s, %s"):format(case.data, case.coef_prior, case.model_prior), function()
      local fit = helpers.fit(case.data,
        { coef_prior = COEF_PRIORS[case.coef_prior], model_prior = MODEL_PRIORS[case.model_prior] })
      local rows = helpers.by_column(fit:coef())
      for name, slope in pairs(case.slopes) do
        near(slope, rows[name].mean, 1e-7 * math.abs(slope), name)
      end
    end)
  end
end)

describe("a brute-force mixture", function()
  -- In SDs. US crime has more models than the sample holds; the wide data's need many values of g each.
  local LIMIT_TOLERANCES = { hald = 1e-5, birthwt = 2e-3, uscrime = 0.02, wide = 0.02 }

  local function compare(expected, frame, tolerance)
    assert.equal(#expected, frame:rows())
    for i, row in ipairs(expected) do
      local found, sd = frame:row(i), row[2]
      near({ row[1], sd }, { found.mean, found.sd }, 1e-6 * sd, "moments " .. i)
      near({ row[3], row[4] }, { found.lower, found.upper }, tolerance * sd, "limits " .. i)
      if found.p_positive then
        near(row[5], found.p_positive, tolerance / 10, "sign " .. i)
        near(row[6], found.conditional_sd, 1e-6 * row[6], "conditional SD " .. i)
        near(row[1] / found.inclusion, found.conditional_mean, 1e-6 * row[6], "conditional mean " .. i)
      end
    end
  end

  for _, case in ipairs(require "spec.posterior.mixtures") do
    it(("has the same coefficients and predictions: %s, %s"):format(case.data, case.coef_prior), function()
      local new, tolerance = support.example(case.data):head(3), LIMIT_TOLERANCES[case.data]
      for _, instruction_set in ipairs(varsel.instruction_sets()) do
        local options = {
          coef_prior = COEF_PRIORS[case.coef_prior], model_prior = MODEL_PRIORS.uniform,
          instruction_set = instruction_set,
        }
        local fit = case.data == "birthwt" and helpers.birthwt(options) or helpers.fit(case.data, options)
        compare(case.coef, fit:coef(), tolerance)
        compare(case.mean, fit:predict(new, { interval = "mean" }), tolerance)
        compare(case.prediction, fit:predict(new), tolerance)
        -- A saturated model's density is unbounded at the rows that it interpolates.
        for i, log_density in ipairs(case.data ~= "wide" and fit:score(new).pointwise or {}) do
          near(case.prediction[i][5], log_density, tolerance)
        end
      end
    end)
  end
end)

describe("on data simulated from the prior #replicates", function()
  local function coverage(coef_prior, n, d, runs)
    local rng, model_prior = varsel.rng(11), MODEL_PRIORS.scott_berger
    local slopes, included, predictions = {}, {}, {}
    for run = 1, runs do
      local truth = varsel.simulate {
        n = n + 1, d = d, correlation = 0.4, model_prior = model_prior, coef_prior = coef_prior, rng = rng,
      }
      local new = truth.data:take { n + 1 }
      local options = { formula = "y ~ .", model_prior = model_prior, coef_prior = coef_prior, threads = 1 }
      options.data = truth.data:head(n)
      local predicted = varsel.select(options):predict(new):row(1)
      predictions[run] = predicted.lower <= new:row(1).y and new:row(1).y <= predicted.upper and 1 or 0

      -- An interval that ends on the atom at zero covers more than its level, by what the atom
      -- sticks out; the rest must cover exactly.
      options.data = truth.data
      local j = run % d + 1
      local row = varsel.select(options):coef():row(1 + j)
      slopes[run] = row.lower <= truth.beta[j] and truth.beta[j] <= row.upper and 1 or 0
      included[#included + 1] = row.lower ~= 0 and row.upper ~= 0 and slopes[run] or nil
    end
    return slopes, included, predictions
  end

  local function three_errors(hits)
    return 3 * math.sqrt(0.95 * 0.05 / #hits)
  end

  for _, case in ipairs { { "robust", 30, 4, 800 }, { "fbf", 30, 4, 800 }, { "fbf", 6, 6, 300 } } do
    it(("95%% intervals cover at 95%%: %s, n = %d, d = %d"):format(table.unpack(case)), function()
      local slopes, included, predictions = coverage(COEF_PRIORS[case[1]], table.unpack(case, 2))
      assert.is_true(helpers.moments(slopes) >= 0.95 - three_errors(slopes))
      near(0.95, helpers.moments(included), three_errors(included), "coefficients")
      near(0.95, helpers.moments(predictions), three_errors(predictions), "predictions")
    end)
  end
end)
