local support = require "spec.support"
local varsel = require "varsel"

local coef_prior, model_prior, near = varsel.coef_prior, varsel.model_prior, support.near

local COEF_PRIORS = {
  robust = coef_prior.robust(),
  g_n = coef_prior.g { g = "n" },
  hyper_g = coef_prior.hyper_g(),
  hyper_g_n = coef_prior.hyper_g_n(),
  zellner_siow = coef_prior.zellner_siow(),
}
local MODEL_PRIORS = {
  scott_berger = model_prior.scott_berger(),
  max_loss = model_prior.loss { c = "max_loss" },
  log_d = model_prior.loss(),
  generalised_beta_1_1 = model_prior.generalised_beta(),
  uniform = model_prior.uniform(),
}

describe("the exact search", function()
  for _, case in ipairs(require "spec.search.posteriors") do
    it(("matches an independent posterior: %s, %s, %s"):format(case.data, case.coef_prior, case.model_prior), function()
      for _, instruction_set in ipairs(varsel.instruction_sets()) do
        local fit = varsel.select {
          data = support.example(case.data),
          formula = case.response .. " ~ .",
          coef_prior = COEF_PRIORS[case.coef_prior],
          model_prior = MODEL_PRIORS[case.model_prior],
          instruction_set = instruction_set,
        }
        local inclusion, size = fit:inclusion(), fit:size()
        for j, term in ipairs(fit:terms()) do
          near(case.inclusion[j], inclusion[term], 1e-8, term)
        end
        near({ case.mean, case.sd, case.probability }, { size.mean, size.sd, fit:best().probability }, 1e-8)
        assert.same(case.best, fit:best().terms)
      end
    end)
  end

  for name, case in pairs(require "spec.search.hard.expected") do
    it(("gets a hard file right: %s (%s)"):format(name, case.about), function()
      local data = varsel.read_csv("spec/search/hard/" .. name .. ".csv")
      local reversed = data:names()
      table.sort(reversed, function(a, b)
        return a > b
      end)
      for _, instruction_set in ipairs(varsel.instruction_sets()) do
        for _, columns in ipairs { data, data:select(reversed) } do
          local fit = varsel.select {
            data = columns, formula = "y ~ .", model_prior = MODEL_PRIORS.log_d, instruction_set = instruction_set,
          }
          near(case.robust_log_d, fit:inclusion(), case.tolerance)
          fit = fit:with { coef_prior = COEF_PRIORS.g_n, model_prior = MODEL_PRIORS.uniform }
          near(case.g_n_uniform, fit:inclusion(), case.tolerance)
        end
      end
    end)
  end
end)

describe("Villa and Lee's Hald analysis", function()
  local fit = varsel.select { data = support.example "hald", formula = "y ~ ." }

  -- Tables 2 and 3. For x3 under c = 1.2785 the paper prints 0.09, but its column sums to its own
  -- mean of 2.09 only with 0.06 or 0.07.
  for name, row in pairs {
    scott_berger = { mean = 2.41, upper = 4, best = 0.47, 0.98, 0.76, 0.26, 0.42 },
    max_loss = { mean = 2.09, upper = 3, best = 0.69, 0.99, 0.75, 0.065, 0.29 },
    log_d = { mean = 2.08, upper = 3, best = 0.69, 0.99, 0.75, 0.06, 0.28 },
  } do
    it("has the printed figures under " .. name, function()
      local under = fit:with { model_prior = MODEL_PRIORS[name] }
      local size = under:size()
      near({ x1 = row[1], x2 = row[2], x3 = row[3], x4 = row[4] }, under:inclusion(), 0.006)
      near({ row.mean, row.best }, { size.mean, under:best().probability }, 0.005)
      assert.same({ 2, 2, row.upper }, { size.median, size.lower, size.upper })
      assert.same({ "x1", "x2" }, under:best().terms)
      assert.same({ "x1", "x2" }, under:median_model().terms)
    end)
  end
end)
