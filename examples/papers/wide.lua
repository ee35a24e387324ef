-- Maruyama and George's Bayes factor, FBF, with more columns than rows. Their paper has no study,
-- so this one is ours. The g-priors give no mass to models of n - 1 terms or more; FBF scores all.
-- Usage: lua5.4 wide.lua [FOLDER] [--small]

package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local common = require "common"
local varsel = require "varsel"
local model_prior, coef_prior = varsel.model_prior, varsel.coef_prior

local DATA_SETS, N, D, NEW_ROWS = 100, 12, 16, 50
if common.small then
  DATA_SETS, N, D = 2, 8, 10
end
local COEF_PRIORS = { { "FBF", coef_prior.fbf() }, { "robust", coef_prior.robust() }, { "g = n", coef_prior.g() } }
local MODEL_PRIORS = {
  { "uniform", model_prior.uniform() }, { "GB eq. 18", model_prior.generalised_beta() },
  { "c = log d", model_prior.loss() },
}
local MEASURES = { "mean size", "P(size >= n - 1)", "true terms", "other terms", "HPM is true", "rmse" }

local function measure(fit, truth, new)
  local size, inclusion, saturated, included = fit:size(), fit:inclusion(), 0, 0
  for k = N - 1, D do
    saturated = saturated + size.pmf[k]
  end
  for _, term in ipairs(truth.terms) do
    included = included + inclusion[term]
  end
  local found = table.concat(fit:best().terms, " ") == table.concat(truth.terms, " ")
  return {
    size.mean, saturated, included / #truth.terms, (size.mean - included) / (D - #truth.terms), found and 1 or 0,
    fit:score(new).rmse,
  }
end

-- The first `size` slopes are 2, and the errors' standard deviation is 1.
local function study(size)
  local rng, beta, rows = varsel.rng(size), {}, {}
  for j = 1, size do
    beta[j] = 2
  end
  for _ = 1, DATA_SETS do
    local truth = varsel.simulate { n = N, d = D, beta = beta, rng = rng }
    local new = varsel.simulate { n = NEW_ROWS, d = D, beta = beta, rng = rng }.data
    for i, on_slopes in ipairs(COEF_PRIORS) do
      local fit = varsel.select { data = truth.data, formula = "y ~ .", coef_prior = on_slopes[2] }
      for j, on_models in ipairs(MODEL_PRIORS) do
        local index = (i - 1) * #MODEL_PRIORS + j
        rows[index] = rows[index] or { on_slopes[1], on_models[1] }
        for m, value in ipairs(measure(fit:with { model_prior = on_models[2] }, truth, new)) do
          rows[index][m + 2] = (rows[index][m + 2] or 0) + value / DATA_SETS
        end
      end
    end
  end
  return common.tabulate({ "coefficient prior", "model prior", table.unpack(MEASURES) }, rows)
end

for _, size in ipairs { 3, D - 2 } do
  local title, results = ("n = %d, and %d of %d terms matter"):format(N, size, D), study(size)
  common.show(title .. ": means, with the inclusion probabilities of true and other terms", results)
  common.save(("wide-%d-terms"):format(size), varsel.plot {
    data = results, kind = "bars", x = "model prior", y = "rmse", group = "coefficient prior", title = title,
    x_label = "Model prior", y_label = "Root mean squared error on new rows",
  })
end
