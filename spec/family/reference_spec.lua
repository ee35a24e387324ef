local support = require "spec.support"
local varsel = require "varsel"

local coef_prior, model_prior, near = varsel.coef_prior, varsel.model_prior, support.near

local COEF_PRIORS = { g_n = coef_prior.g(), bic = coef_prior.bic(), robust = coef_prior.robust() }
local MODEL_PRIORS = {
  uniform = model_prior.uniform(),
  scott_berger = model_prior.scott_berger(),
  generalised_beta = model_prior.generalised_beta(),
}

local function options_of(case, answer)
  local is_separated = case.file == "separated.csv"
  return {
    data = varsel.read_csv((is_separated and "spec/family/" or "examples/data/") .. case.file),
    formula = case.formula,
    family = case.family,
    always = case.always[1] and case.always,
    coef_prior = COEF_PRIORS[answer.coef],
    model_prior = MODEL_PRIORS[answer.model],
  }, is_separated and 1e-4 or 1e-6
end

describe("a search under a test-based Bayes factor", function()
  for _, case in ipairs(require "spec.family.posteriors") do
    it(("matches R's fits of every model: %s, %s"):format(case.family, case.formula), function()
      for _, answer in ipairs(case.answers) do
        local options, tolerance = options_of(case, answer)
        for _, instruction_set in ipairs(varsel.instruction_sets()) do
          options.instruction_set = instruction_set
          local fit = varsel.select(options)
          near(answer.inclusion, fit:inclusion(), tolerance)
          near(answer.best_probability, fit:best().probability, tolerance)
        end
      end
    end)

    it(("samples the same posterior: %s, %s"):format(case.family, case.formula), function()
      local answer = case.answers[3]
      local options = options_of(case, answer)
      for _, sampler in ipairs { "tempered", "gibbs", "metropolis" } do
        options.search = varsel.search[sampler] { iterations = sampler == "gibbs" and 400 or 4000 }
        near(answer.inclusion, varsel.select(options):inclusion(), 0.04, sampler)
      end
    end)
  end
end)
