-- A fit's model and priors in words, for readers who do not know the code that makes them.

local core = require "varsel.core"
local fits = require "varsel.fit.class"
local sizes = require "varsel.fit.sizes"
local text = require "varsel.text"

local wording = {}

local MODELS = {
  gaussian = "Linear regression with normal errors",
  binomial = "Logistic regression; coefficients are log odds ratios",
  poisson = "Poisson regression; coefficients are log rate ratios",
  negative_binomial = "Negative binomial regression; coefficients are log rate ratios",
  cox = "Cox regression; coefficients are log hazard ratios",
}

---@param fit varsel.Fit
---@return string
function wording.model(fit)
  if fit.design.summary_kind == "estimates" then
    return "Another model's estimates, taken as normal with their covariance"
  end
  return MODELS[fit.design.family or "gaussian"]
end

---@param variables varsel.VariableRecipe[]
---@param separator string
---@return string
function wording.variables(variables, separator)
  local names = {}
  for i, variable in ipairs(variables) do
    names[i] = variable.name
  end
  return table.concat(names, separator)
end

---The family, and how it reads the response.
---@param fit varsel.Fit outside the gaussian family
---@return string
function wording.family(fit)
  local design, recipe = fit.design, fit.design.recipe
  local sample_size = fit.problem.coef_prior.n
  if design.family == "cox" then
    local strata = recipe.strata and ", in strata of " .. wording.variables(recipe.strata, " and ") or ""
    return ("cox; %s%s"):format(text.counted(sample_size, "event"), strata)
  elseif design.trials then
    return ("binomial; %s counts the successes, in %s"):format(recipe.response.name, text.counted(sample_size, "trial"))
  elseif design.family == "binomial" then
    return "binomial; a success is " .. (design.success and text.show(design.success) or "1")
  end
  return (design.family:gsub("_", " "))
end

---@param value number
---@return string
local function rounded(value)
  return value >= 10 and text.count(value) or text.number(value, 2)
end

---What the prior amounts to on these terms, after heredity, costs and truncation.
---@param fit varsel.Fit
---@return string
function wording.model_prior(fit)
  local d = #fit.design.terms
  if d == 0 then
    return "There is only one model"
  end
  local prior = fits.effective_prior(fit)
  local least, most = core.extremes(prior.inclusion)
  local chance = rounded(least)
  if rounded(most) ~= chance then
    chance = chance .. " to " .. rounded(most)
  end
  local expects = ("Expects %s of %s, each with probability %s"):format(
    rounded(sizes.summarise(prior.size_pmf, d, 0.95).mean), text.counted(d, "term"), chance)
  return fit.problem.dilution and expects .. ", before models of correlated terms lose mass" or expects
end

local COEF_PRIORS = {
  robust = "Centred on 0, with heavy tails that leave large effects alone",
  hyper = "Centred on 0, with a spread that the data help to set",
  zellner_siow = "Centred on 0, with the heavy tails of a Cauchy distribution",
  intrinsic = "Centred on 0, with the spread that the fewest rows would give",
  tabulated = "Centred on 0, with a spread drawn from the density given for g",
  empirical_bayes = "Centred on 0, with the spread that suits each model best",
  fbf = "Centred on 0, and shrinks most where the data say least",
}

---@param fit varsel.Fit
---@return string
function wording.coef_prior(fit)
  local prior = fit.problem.coef_prior --[[@as table<string, any>]]
  if prior.g then
    return ("Normal about 0, with 1/%s of the information in the data"):format(text.number(prior.g, 4))
  elseif prior.penalty then
    return ("Flat; each column costs %s in deviance"):format(text.number(prior.penalty, 3))
  end
  return COEF_PRIORS[prior.kind]
end

return wording
