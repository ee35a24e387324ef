-- What the specs of estimates share.

local support = require "spec.support"
local varsel = require "varsel"

local coef_prior, model_prior = varsel.coef_prior, varsel.model_prior

local helpers = {}

helpers.COEF_PRIORS = {
  robust = coef_prior.robust(),
  g_n = coef_prior.g { g = "n" },
  hyper_g = coef_prior.hyper_g(),
  hyper_g_n = coef_prior.hyper_g_n(),
  zellner_siow = coef_prior.zellner_siow(),
  intrinsic = coef_prior.intrinsic(),
  empirical_bayes = coef_prior.empirical_bayes(),
  bic = coef_prior.bic(),
  fbf = coef_prior.fbf(),
}

helpers.MODEL_PRIORS = {
  scott_berger = model_prior.scott_berger(),
  max_loss = model_prior.loss { c = "max_loss" },
  log_d = model_prior.loss(),
  generalised_beta_1_1 = model_prior.generalised_beta(),
  uniform = model_prior.uniform(),
}

-- A fit of an example, with the options that differ from the usual.
function helpers.fit(name, options)
  local all = { data = support.example(name), formula = name == "longley" and "Employed ~ ." or "y ~ ." }
  for key, value in pairs(options or {}) do
    all[key] = value
  end
  return varsel.select(all)
end

-- A factor, `always` terms and weights at once.
function helpers.birthwt(options)
  options.formula, options.weights = "bwt ~ lwt + smoke + factor(race) + ptl + ht + ftv", "age"
  options.always = { "lwt", "smoke" }
  return helpers.fit("birthwt", options)
end

function helpers.hard(name)
  return varsel.read_csv("spec/search/hard/" .. name .. ".csv")
end

-- The rows of fit:coef(), by column.
function helpers.by_column(frame)
  local rows = {}
  for i = 1, frame:rows() do
    rows[frame:row(i).column] = frame:row(i)
  end
  return rows
end

function helpers.moments(values)
  local sum, square = 0, 0
  for _, value in ipairs(values) do
    sum = sum + value
  end
  for _, value in ipairs(values) do
    square = square + (value - sum / #values) ^ 2
  end
  return sum / #values, math.sqrt(square / (#values - 1))
end

function helpers.is_nan(value)
  return value ~= value
end

return helpers
