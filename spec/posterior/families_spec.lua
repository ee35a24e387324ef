local support = require "spec.support"
local varsel = require "varsel"

local near, fails, read = support.near, support.fails, support.example
local Z = 1.959963985

local DOSES = varsel.frame {
  x = { 1, 2, 3, 4, 5 }, z = { 0, 1, 0, 1, 1 }, s = { 1, 4, 5, 9, 17 }, f = { 9, 8, 5, 3, 2 },
}

local function relatively_near(expected, actual, tolerance)
  assert.equal(#expected, #actual)
  for i, value in ipairs(expected) do
    near(1, actual[i] / value, tolerance or 1e-5)
  end
end

-- From R 4's glm, MASS::glm.nb, predict and residuals.
local ONE_MODEL = {
  {
    data = read "pima", formula = "type ~ glu + bmi", always = "age", rows = { 1, 2 },
    mean = { -9.4289389, 0.048964141, 0.034365511, 0.083986377 },
    sd = { 0.86680715, 0.010466221, 0.00407016, 0.017564499 },
    link = { -2.761977, 2.0734216 }, link_sd = { 0.23032607, 0.3907079 },
    response = { 0.05941379, 0.88829293 }, response_sd = { 0.012871494, 0.038769397 },
    pearson = { -0.25133, 0.35461918 }, deviance = { -0.35000563, 0.48673137 },
  },
  {
    data = read "ships", formula = "incidents ~ year + offset(log(service))", always = "period", rows = { 1, 9 },
    family = "poisson",
    mean = { -8.4975054, 0.025830921, 0.75420171, 1.05087, 0.70405074 },
    sd = { 0.52885601, 0.0078738029, 0.14876968, 0.15756997, 0.22031034 },
    link = { -2.1034631, 3.191082 }, link_sd = { 0.12693626, 0.14129832 },
    response = { 0.12203309, 24.314721 }, response_sd = { 0.015490423, 3.4356293 },
    pearson = { -0.34933234, 0.95016883 }, deviance = { -0.49403054, 0.92187081 },
  },
  {
    data = read "quine", formula = "Days ~ Eth + Lrn", always = "Sex", rows = { 1, 100 },
    family = "negative_binomial", sd_tolerance = 0.05, -- R's information is the expected one, and ours the observed
    mean = { 2.925023, 0.2224757, -0.56694736, 0.06883885 },
    sd = { 0.15657989, 0.16115938, 0.15877066, 0.16206941 },
    link = { 3.2163376, 2.5805514 }, link_sd = { 0.1794407, 0.1515709 },
    response = { 24.936624, 13.204417 }, response_sd = { 4.4746453, 2.0014053 },
    pearson = { -0.97363019, -0.25190181 }, deviance = { -1.8118273, -0.27462807 },
  },
  {
    data = DOSES, formula = "cbind(s, f) ~ x", always = "z", rows = { 1, 4 },
    mean = { -2.9779209, 0.28043978, 0.96835935 }, sd = { 0.84730368, 0.72135209, 0.27367385 },
    link = { -2.0095616, 1.1759563 }, link_sd = { 0.65701753, 0.41611223 },
    response = { 0.11820267, 0.76421995 }, response_sd = { 0.068481461, 0.074978355 },
    pearson = { -0.17829413, -0.11604488 }, deviance = { -0.18254947, -0.11526241 },
  },
}

local function unshrunk(case)
  return varsel.select {
    data = case.data, formula = case.formula, always = case.always, family = case.family,
    coef_prior = varsel.coef_prior.bic(), model_prior = varsel.model_prior.uniform(),
  }
end

local function mean_and_sd(values)
  local sum, squares = 0, 0
  for _, value in ipairs(values) do
    sum = sum + value
    squares = squares + value ^ 2
  end
  return sum / #values, math.sqrt(squares / #values - (sum / #values) ^ 2)
end

describe("estimates outside the gaussian family", function()
  for _, case in ipairs(ONE_MODEL) do
    it("are R's for one model under BIC: " .. case.formula, function()
      local fit = unshrunk(case)
      local coef = fit:coef { estimator = "full" }
      relatively_near(case.mean, coef:column "mean")
      relatively_near(case.sd, coef:column "sd", case.sd_tolerance)

      local new = case.data:take(case.rows)
      local link = fit:predict(new, { estimator = "full", scale = "link" })
      relatively_near(case.link, link:column "mean")
      relatively_near(case.link_sd, link:column "sd", case.sd_tolerance)
      near(case.link[1] + Z * link:column("sd")[1], link:column("upper")[1], 1e-5)

      local response = fit:predict(new, { estimator = "full" })
      local lower = math.exp(link:column("lower")[1])
      relatively_near(case.response, response:column "mean")
      relatively_near(case.response_sd, response:column "sd", case.sd_tolerance)
      near(case.family and lower or lower / (1 + lower), response:column("lower")[1], 1e-9)

      local residuals = fit:residuals({ estimator = "full" }):take(case.rows)
      relatively_near(case.pearson, residuals:column "pearson", 1e-4)
      relatively_near(case.deviance, residuals:column "deviance", 1e-4)
    end)
  end

  it("are coxph's for one model, with no intercept, and relative to the columns' means", function()
    local veteran = read "veteran"
    local formula = "Surv(time, status) ~ karno + age + strata(celltype)"
    local fit = unshrunk { data = veteran, formula = formula, always = "trt" }
    local coef = fit:coef { estimator = "full" }
    relatively_near({ 0.29143861, -0.037497694, -0.011831953 }, coef:column "mean")
    relatively_near({ 0.20737417, 0.0057429429, 0.009744828 }, coef:column "sd")
    local link = fit:predict(veteran:take { 1, 50 }, { estimator = "full", scale = "link" })
    relatively_near({ -0.32482616, -0.84997294 }, link:column "mean")
    relatively_near({ 0.16504793, 0.16017126 }, link:column "sd")
    fails(function() fit:density "(intercept)" end, "no intercept")
  end)

  it("give a Cox model without terms a hazard ratio of exactly 1", function()
    local fit = unshrunk { data = read "veteran", formula = "Surv(time, status) ~ age" }
    near({ mean = 1, sd = 0, lower = 1, upper = 1 }, fit:predict({ age = 30 }, { estimator = "null" }):row(1), 1e-9)
  end)

  for _, case in ipairs(require "spec.family.posteriors") do
    if case.bic_uniform_slopes then
      it("average R's fits of every model: " .. case.formula, function()
        local data = varsel.read_csv("examples/data/" .. case.file)
        local always = case.always[1] and case.always
        local coef = unshrunk({ data = data, formula = case.formula, family = case.family, always = always }):coef()
        local found = {}
        for i, name in ipairs(coef:column "column") do
          found[name] = case.bic_uniform_slopes[name] and coef:column("mean")[i]
        end
        near(case.bic_uniform_slopes, found, 1e-6)
      end)
    end
  end

  it("agree with their draws under shrinkage, for the intercept and always terms too", function()
    local fit = varsel.select { data = read "pima", formula = "type ~ glu + bp + ped", always = "age" }
    local coef, count = fit:coef(), 20000
    local draws = fit:draws(count)
    for i, name in ipairs(coef:column "column") do
      local mean, sd = mean_and_sd(draws:column(name))
      near(coef:column("mean")[i], mean, 4 * sd / math.sqrt(count))
      near(1, coef:column("sd")[i] / sd, name == "bp" and 0.15 or 0.03)
    end
  end)

  it("keep the fitted total near the observed one, however much the slopes shrink", function()
    local halving = varsel.coef_prior.g { g = 1 }
    local fit = varsel.select { data = read "pima", formula = "type ~ glu + bmi", coef_prior = halving }
    near(0, (mean_and_sd(fit:residuals():column "residual")), 1e-8)
  end)

  it("give ratios, and coefficients for one SD of each column", function()
    local case = ONE_MODEL[1]
    local fit = unshrunk(case)
    local ratios = fit:coef({ estimator = "full", exponentiate = true }):row(3)
    near(math.exp(case.mean[3]), ratios.mean, 1e-7)
    near(math.exp(case.mean[3] - Z * case.sd[3]), ratios.lower, 1e-7)

    local standard = fit:coef({ estimator = "full", standardise = true }):column "mean"
    local _, sd = mean_and_sd(case.data:column "glu")
    near(case.mean[3] * sd * math.sqrt(532 / 531), standard[3], 1e-6)
    near(mean_and_sd(fit:predict(case.data, { estimator = "full", scale = "link" }):column "mean"), standard[1], 1e-9)
  end)

  it("give a new count the negative binomial that a flat prior on a log rate implies", function()
    -- 20 events in 4 rows: R's qnbinom(c(0.025, 0.975), size = 20, mu = 5).
    local data = { y = { 3, 7, 4, 6 }, x = { 1, 2, 3, 5 } }
    local fit = unshrunk { data = data, formula = "y ~ x", family = "poisson" }
    local found = fit:predict({ x = 1 }, { estimator = "null", interval = "prediction" }):row(1)
    near({ mean = 5, sd = 2.5, lower = 1, upper = 11 }, found, 1e-6)
  end)

  it("refuse an interval for a new binary response", function()
    fails(function() unshrunk(ONE_MODEL[4]):predict(DOSES, { interval = "prediction" }) end, 'use interval = "mean"')
  end)
end)

describe("an offset in a gaussian fit", function()
  it("is added to the predictions for the response less the offset", function()
    local hald = read "hald"
    local with_offset = varsel.select { data = hald, formula = "y ~ x1 + x2 + offset(x4)" }
    local subtracted = varsel.select { data = hald, formula = "I(y - x4) ~ x1 + x2" }
    near(subtracted:predict(hald):row(2).upper + hald:row(2).x4, with_offset:predict(hald):row(2).upper, 1e-9)
    near(subtracted:residuals():column "residual", with_offset:residuals():column "residual", 1e-9)
    near(subtracted:score(hald).log_score, with_offset:score(hald).log_score, 1e-9)
    near(subtracted:cross_validate({ folds = 3 }).rmse, with_offset:cross_validate({ folds = 3 }).rmse, 1e-9)
  end)
end)
