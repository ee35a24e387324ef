local sampled = require "spec.search.sampled"
local support = require "spec.support"
local varsel = require "varsel"

local coef_prior, model_prior = varsel.coef_prior, varsel.model_prior

local crime = {
  data = support.example "uscrime",
  formula = "y ~ M + So + Ed + Po1 + Po2 + LF + NW + U1 + U2 + Ineq + Prob",
}

local function crime_with(options)
  options.data, options.formula = crime.data, crime.formula
  return options
end

local function three_signals(x, rng)
  return x[1] + 0.5 * x[2] + 0.3 * x[3] + rng:normal()
end

local function only_sizes(...)
  local allowed = {}
  for _, size in ipairs { ... } do
    allowed[size] = 0
  end
  return model_prior.by_size {
    log_weight = function(k)
      return allowed[k] or -math.huge
    end,
  }
end

describe("every sampler agrees with the exact search", function()
  for _, name in ipairs { "robust", "g", "hyper_g", "zellner_siow", "intrinsic", "empirical_bayes", "bic", "fbf" } do
    it("under coef_prior." .. name, function()
      sampled.all_agree(crime_with { coef_prior = coef_prior[name]() })
    end)
  end

  for name, prior in pairs {
    ["the uniform prior"] = model_prior.uniform(),
    ["a sparse prior"] = model_prior.loss { c = 6 },
    ["truncation"] = model_prior.scott_berger():truncate(2),
    ["costs"] = model_prior.scott_berger():with_cost { Po1 = 2, Ineq = 5, LF = 0.5 },
    ["a prior on one size"] = only_sizes(4),
    ["a prior on the full model alone"] = only_sizes(11),
    ["a prior on even sizes"] = only_sizes(0, 2, 4, 6, 8, 10),
    ["a prior with a wide gap"] = only_sizes(1, 10),
    ["a prior with a deep valley"] = model_prior.by_size {
      log_weight = function(k)
        return (k == 2 or k == 9) and 0 or -500
      end,
    },
  } do
    it("under " .. name, function()
      sampled.all_agree(crime_with { model_prior = prior })
    end)
  end

  for _, heredity in ipairs { "strong", "weak", "none" } do
    it("with factors, always and heredity = " .. heredity, function()
      local options = {
        data = support.example("birthwt", { categorical = { "race", "ftv" } }),
        formula = "bwt ~ (race + smoke + lwt)^2 + ftv + ht + ui + age",
        always = "age",
        heredity = heredity,
        model_prior = model_prior.uniform():with_cost { race = 1 },
      }
      sampled.all_agree(options)
      options.model_prior, options.coef_prior = only_sizes(3, 7), coef_prior.fbf()
      sampled.all_agree(options)
    end)
  end

  it("with duplicated, constant and dependent columns", function()
    sampled.all_agree(sampled.data(60, 10, function(x, rng)
      x[4], x[5], x[6], x[7] = x[1], -2 * x[1], 3, x[2] + x[3]
      return 3 * x[1] + three_signals(x, rng)
    end))
  end)

  for _, gap in ipairs { 1e-2, 1e-4, 1e-6 } do
    it("with columns that differ by " .. gap, function()
      sampled.all_agree(sampled.data(60, 8, function(x, rng)
        local y = three_signals(x, rng) + 0.5 * x[4]
        x[4] = x[1] + gap * x[4]
        return y
      end))
    end)
  end

  it("with several near-copies that enter together", function()
    sampled.all_agree(sampled.data(20, 7, function(x, rng)
      local y = x[1] + x[2] + 3 * x[6] + rng:normal()
      x[3], x[4], x[5], x[7] = x[1] + 0.7 * x[2], x[1] + 1e-4 * x[4], x[2] + 1e-4 * x[5], x[1] + 2e-4 * x[7]
      return y
    end), { precision = 0.003 })
  end)

  for _, noise in ipairs { 1e-3, 1e-6, 1e-9, 0 } do
    it("with noise of " .. noise, function()
      local options = sampled.data(30, 9, function(x, rng)
        x[9] = x[2]
        return x[1] + x[2] + noise * (0.4 * x[3] + rng:normal())
      end)
      sampled.all_agree(options)
      options.coef_prior = coef_prior.bic()
      sampled.all_agree(options)
    end)
  end

  it("with Bayes factors beyond the range of a double", function()
    sampled.all_agree(sampled.data(3000, 6, function(x, rng)
      x[2] = x[1] + 0.002 * x[2]
      return 5 * x[1] + 5 * x[2] + 5 * x[3] + 0.04 * x[4] + rng:normal()
    end))
  end)

  it("with more terms than rows", function()
    local wide = { data = support.example "wide", formula = "y ~ .", model_prior = model_prior.uniform() }
    sampled.all_agree(wide)
    wide.coef_prior = coef_prior.fbf()
    sampled.all_agree(wide)
  end)

  it("with one term, or none", function()
    sampled.all_agree { data = crime.data, formula = "y ~ Ed" }
    sampled.all_agree { data = crime.data, formula = "y ~ Ed", always = "Ed" }
    sampled.all_agree(crime_with { model_prior = model_prior.uniform():truncate(0) })
  end)

  it("on every instruction set", function()
    for _, instruction_set in ipairs(varsel.instruction_sets()) do
      sampled.all_agree(crime_with { instruction_set = instruction_set })
    end
  end)
end)
