-- Fits that today's varsel would make differently from release 0.1.0, and the questions put to them.
-- The homes are synthetic. Those without a garage have "none" for its finish too.

local varsel = require "varsel"

local model_prior, coef_prior = varsel.model_prior, varsel.coef_prior

local homes = varsel.read_csv "spec/storage/version1/changed/homes.csv"

local consenting = homes:filter(function(row)
  return row.owner ~= "Withdrawn One"
end)

local OVERLAP = "price ~ garage + finish + area + age"

local options = {
  overlap = { data = homes, formula = OVERLAP, model_prior = model_prior.uniform(), coef_prior = coef_prior.g() },
  overlap_sampled = { data = homes, formula = OVERLAP, search = varsel.search.gibbs { iterations = 100, chains = 2 } },
  power = { data = homes, formula = "price ~ area + I(area^2) + age" },
  always_interaction = { data = homes, formula = "price ~ area * age + garage", always = "area:age" },
  interactions = { data = homes, formula = "price ~ (area + age + garage)^2" },
  bic = { data = homes:head(12), formula = "price ~ area + age", coef_prior = coef_prior.bic() },
  copies = { data = homes, formula = "price ~ area + I(2 * area) + I(3 * area)", heredity = "none" },
  withdrawn = { data = consenting, formula = "price ~ area + owner" },
}

-- Every number that is asked of a fit, by a name such as "coef mean 2".
local function answers(fit)
  local numbers = {}
  local function add(question, values)
    for key, value in pairs(values) do
      numbers[question .. " " .. key] = value
    end
  end
  add("inclusion", fit:inclusion())
  add("prior", fit:prior().inclusion)
  add("size", fit:size().pmf)
  for rank, model in ipairs(fit:top(3)) do
    add("model " .. rank, { probability = model.probability, log_bf = model.log_bf })
  end
  local coefficients, predictions = fit:coef(), fit:predict(homes:head(2))
  for _, name in ipairs { "mean", "sd", "lower", "upper" } do
    add("coef " .. name, coefficients:column(name))
    add("predict " .. name, predictions:column(name))
  end
  if fit:diagnostics().method == "exact" then
    add("reweighted", fit:with { model_prior = model_prior.scott_berger() }:inclusion())
    add("searched again", fit:with { coef_prior = coef_prior.hyper_g() }:inclusion())
  end
  return numbers
end

return { options = options, answers = answers }
