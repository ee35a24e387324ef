-- Equations and tables are those of Villa and Lee (2019).

local support = require "spec.support"
local varsel = require "varsel"

local model_prior, special = varsel.model_prior, varsel.special
local near, fails = support.near, support.fails

local function relatively_near(expected, actual, tolerance, where)
  near(expected, actual, tolerance * math.abs(expected), where)
end

-- The total, mean and variance of the size, from the masses.
local function summed(prior, d)
  local pmf, total, mean, variance = prior:size_pmf(d), 0, 0, 0
  for k = 0, d do
    total, mean = total + pmf[k], mean + k * pmf[k]
  end
  for k = 0, d do
    variance = variance + (k - mean / total) ^ 2 * pmf[k]
  end
  return total, mean, variance
end

local function has_moments(prior, d, mean, variance)
  local where = tostring(prior) .. " at d = " .. d
  local total, summed_mean, summed_variance = summed(prior, d)
  near(1, total, 1e-10, where)
  relatively_near(mean, summed_mean, 1e-9, where)
  relatively_near(variance, summed_variance, 1e-9, where)
  relatively_near(mean, prior:mean(d), 1e-9, where)
  relatively_near(variance, prior:variance(d), 1e-9, where)
end

-- The size is Binomial given omega, whose first two moments are these.
local function mixes_binomials(prior, first, second)
  for _, d in ipairs { 0, 1, 2, 15, 16, 1000, 100000 } do
    has_moments(prior, d, d * first, d * (first - second) + d * d * (second - first * first))
  end
end

local function same_masses(expected, actual, d, tolerance)
  for k = 0, d do
    near(expected:log_mass(k, d), actual:log_mass(k, d), tolerance, "size " .. k)
  end
end

describe("the loss-based prior", function()
  it("expects d / (e^c + 1) terms, with variance d e^c / (e^c + 1)^2", function()
    for _, c in ipairs { 0, 0.7, 25 } do
      for _, d in ipairs { 0, 1, 30, 100000 } do
        has_moments(model_prior.loss { c = c }, d, d / (math.exp(c) + 1), d * math.exp(c) / (math.exp(c) + 1) ^ 2)
      end
    end
  end)

  it('has its greatest expected loss at c = "max_loss", which is W(1/e) + 1', function()
    local function expected_loss(c)
      return c * select(2, summed(model_prior.loss { c = c }, 15))
    end
    local c = model_prior.loss({ c = "max_loss" }):parameters(15).c
    near(1.2784645427610737, c, 1e-15)
    assert.is_true(expected_loss(c) > math.max(expected_loss(c - 1e-5), expected_loss(c + 1e-5)))
  end)

  it("takes c = log d by default, or any function of d", function()
    assert.same({ c = math.log(30) }, model_prior.loss():parameters(30))
    assert.same({ c = 0 }, model_prior.loss():parameters(0))
    assert.same({ c = 3 }, model_prior.loss({ c = math.sqrt }):parameters(9))
  end)

  it("holds the uniform and Bernoulli priors", function()
    same_masses(model_prior.loss { c = math.log(4) }, model_prior.bernoulli { omega = 0.2 }, 20, 1e-13)
    near(-20 * math.log(2), model_prior.uniform():log_mass(7, 20), 1e-14)
    mixes_binomials(model_prior.bernoulli { omega = 0.75 }, 0.75, 0.75 ^ 2)
  end)

  local TABLE_1 = { -- mean, c, variance, a, b
    { 1, 2.64, 0.93, 131, 1828 }, { 3, 1.39, 2.40, 672, 2687 },
    { 5, 0.69, 3.33, 233, 466 }, { 7, 0.13, 3.73, 3658, 4181 },
  }

  it("gives Table 1's c and variances", function()
    for _, row in ipairs(TABLE_1) do
      local prior = model_prior.loss { mean = row[1] }
      near({ row[1], row[2], row[3] }, { prior:mean(15), prior:parameters(15).c, prior:variance(15) }, 0.005)
    end
  end)

  it("is only nearly matched by Table 1's Beta-Binomials, whose variances are 0.2% to 2% over", function()
    for _, row in ipairs(TABLE_1) do
      local printed = model_prior.beta_binomial { a = row[4], b = row[5] }
      local excess = printed:variance(15) / model_prior.loss({ mean = row[1] }):variance(15) - 1
      near(row[1], printed:mean(15), 0.004)
      assert.is_true(excess > 0.0017 and excess < 0.0201)
    end
  end)
end)

describe("the Generalised Beta prior", function()
  local function equation_18(p, q, k, d)
    local sum = 0
    for m = 0, q - 1 do
      sum = sum + (-2) ^ m * math.exp(special.log_choose(q - 1, m)
        + special.log_incomplete_beta(0.5, m + k + p, d - k + 1))
    end
    return sum * math.exp(p * math.log(2) - special.log_beta(p, q))
  end

  local function mass(p, q, k, d)
    return math.exp(model_prior.generalised_beta({ p = p, q = q }):log_mass(k, d))
  end

  it("agrees with eq. 18 where that is well conditioned", function()
    for _, shapes in ipairs { { 1, 1 }, { 2.5, 1 }, { 1, 2 }, { 0.5, 3 } } do
      for k = 0, 30 do
        relatively_near(equation_18(shapes[1], shapes[2], k, 30), mass(shapes[1], shapes[2], k, 30), 1e-10)
      end
    end
    for _, k in ipairs { 0, 49000, 50000, 100000 } do
      local expected = math.log(2) + special.log_incomplete_beta(0.5, k + 1, 100000 - k + 1)
      near(expected, model_prior.generalised_beta():log_mass(k, 100000), 1e-10)
    end
  end)

  it("stays right at the paper's own p = 6, q = 23, where eq. 18 cancels to no digits at all", function()
    local truth = 8.845814583617485e-19
    relatively_near(truth, mass(6, 23, 25, 30), 1e-13)
    assert.is_true(math.abs(equation_18(6, 23, 25, 30) - truth) > truth)
  end)

  it("equals a sum of positive terms, for real p and q", function()
    local p, q, d = 0.3, 7.7, 40
    for k = 0, d do
      local sum = 0
      for j = 0, d - k do
        sum = sum + math.exp(special.log_choose(d - k, j) + special.log_beta(k + p, q + j) - special.log_beta(p, q))
      end
      relatively_near(sum / 2 ^ d, mass(p, q, k, d), 1e-12)
    end
  end)

  it("has the moments of half a Beta", function()
    for _, shapes in ipairs { { 1, 1 }, { 0.01, 0.02 }, { 3e9, 8e9 } } do
      local p, q = shapes[1], shapes[2]
      local first = p / (p + q) / 2
      mixes_binomials(model_prior.generalized_beta { p = p, q = q }, first, first * (p + 1) / (p + q + 1) / 2)
    end
  end)

  it("is calibrated from a mean, with a variance, an sd or p", function()
    has_moments(model_prior.generalised_beta { mean = 3, variance = 6 }, 30, 3, 6)
    has_moments(model_prior.generalised_beta { mean = 10, sd = 5 }, 5000, 10, 25)
    near({ p = 1, q = 14 }, model_prior.generalised_beta({ mean = 1, p = 1 }):parameters(30), 1e-13) -- Figure 2
  end)
end)

describe("the Beta-Binomial prior", function()
  it("is eq. 6, and Scott and Berger's at a = b = 1", function()
    for k = 0, 25 do
      local expected = special.log_beta(2.5 + k, 0.5 + 25 - k) - special.log_beta(2.5, 0.5)
      near(expected, model_prior.beta_binomial({ a = 2.5, b = 0.5 }):log_mass(k, 25), 1e-13)
      near(1 / 26, model_prior.scott_berger():size_pmf(25)[k], 1e-14)
    end
  end)

  it("has the moments of a Beta, however large a + b is", function()
    for _, shapes in ipairs { { 1, 1 }, { 1e-3, 2e-3 }, { 1e13, 4e13 } } do
      local a, b = shapes[1], shapes[2]
      mixes_binomials(model_prior.beta_binomial { a = a, b = b }, a / (a + b), a / (a + b) * (a + 1) / (a + b + 1))
    end
  end)

  it("is calibrated from a mean, or a mean and a variance", function()
    near({ a = 1, b = 9 }, model_prior.beta_binomial({ mean = 3 }):parameters(30), 1e-13)
    has_moments(model_prior.beta_binomial { mean = 20, variance = 50 }, 30, 20, 50)
  end)

  it("matches another prior's mean, and its variance as nearly as it can", function()
    local spread, binomial = model_prior.generalised_beta(), model_prior.loss { mean = 3 }
    has_moments(model_prior.beta_binomial { match = spread }, 15, spread:mean(15), spread:variance(15))
    has_moments(model_prior.beta_binomial { match = binomial }, 15, 3, 2.4 * 1.01)
    has_moments(model_prior.beta_binomial { match = binomial, variance_tolerance = 1e-6 }, 15, 3, 2.4 * (1 + 1e-6))
    has_moments(model_prior.beta_binomial { match = spread }, 1, 1 / 4, 3 / 16)
    has_moments(model_prior.beta_binomial { match = spread }, 0, 0, 0)
  end)
end)

describe("a hyperprior on c", function()
  it("gives mpmath's integrals for a Gamma", function()
    for _, case in ipairs { -- shape, rate, d, k, log mass
      { 2, 1, 10, 0, -1.197234764357527 }, { 2, 1, 10, 10, -10.685333282256538 },
      { 0.5, 1, 30, 3, -12.342600202074703 }, { 0.01, 0.01, 30, 1, -9.3016932648293596 },
      { 50, 20, 1000, 80, -279.92250589050732 }, { 50, 20, 1000, 1000, -857.17835146947944 },
      { 0.5, 1, 100000, 0, -13.327542526753554 }, { 0.5, 1, 100000, 77777, -69319.834067953287 },
      { 3, 2, 100000, 49990, -69328.21457985982 },
    } do
      near(case[5], model_prior.hierarchical({ shape = case[1], rate = case[2] }):log_mass(case[4], case[3]), 2e-10)
    end
    mixes_binomials(model_prior.hierarchical { shape = 2, rate = 1 }, 1 - math.pi ^ 2 / 12, 0.048213113711718873)
    mixes_binomials(model_prior.hierarchical { shape = 0.5, rate = 1 }, 0.39510135657836963, 0.17030752576642328)
  end)

  it("stays right when the sizes' integrands peak far apart", function()
    -- With a vanishing rate, E[omega] is the rate times the integral of 1 / (1 + e^c), which is log 2.
    local vague = model_prior.hierarchical { shape = 1, rate = 1e-12 }
    for _, d in ipairs { 10, 100000 } do
      relatively_near(d * 1e-12 * math.log(2), vague:mean(d), 1e-9)
    end
    -- Where e^-c vanishes, the mass is the Gamma's Laplace transform.
    local severe = model_prior.hierarchical { shape = 1e6, rate = 1 }
    for k = 1, 40 do
      relatively_near(-1e6 * math.log(1 + k), severe:log_mass(k, 40), 1e-12)
    end
  end)

  it("may be written in Lua, up to a constant", function()
    local gamma = model_prior.hierarchical { log_density = function(c) return 7 - math.log(c) / 2 - c end }
    same_masses(model_prior.hierarchical { shape = 0.5, rate = 1 }, gamma, 300, 1e-10)
    local equation_16 = model_prior.hierarchical {
      log_density = function(c)
        local omega = 1 / (1 + math.exp(c))
        return 6 * math.log(omega) + 22 * math.log(1 - 2 * omega) + math.log(1 - omega)
      end,
    }
    same_masses(model_prior.generalised_beta { p = 6, q = 23 }, equation_16, 300, 1e-10)
  end)

  it("may jump", function()
    local flat = model_prior.hierarchical { log_density = function(c) return c > 1 and c < 2 and 0 or -math.huge end }
    local first = math.log((1 + math.exp(-1)) / (1 + math.exp(-2)))
    mixes_binomials(flat, first, first + 1 / (1 + math.exp(2)) - 1 / (1 + math.exp(1)))
  end)
end)

describe("an impossible model prior", function()
  it("states the feasible range", function()
    fails(function() model_prior.loss({ mean = 9 }):mean(15) end, "above d / 2 = 7.5", "bernoulli{ omega = 0.6 }")
    fails(function() model_prior.generalised_beta({ mean = 8 }):mean(15) end, "below d / 2 = 7.5")
    fails(function() model_prior.generalised_beta({ mean = 3, variance = 2 }):mean(15) end, "above 2.4 and below 15")
    fails(function() model_prior.beta_binomial({ mean = 3, variance = 40 }):mean(15) end, "above 2.4 and below 36")
    fails(function() model_prior.beta_binomial({ mean = 8, sd = 1 }):mean(16) end, "sd = 1", "above 2 and below 8")
    fails(function() model_prior.uniform():log_mass(5, 4) end, "k = 5", "at most 4")
    fails(function() model_prior.uniform():size_pmf(1e12) end, "at most 10000000")
  end)

  it("names a wrong or clashing option at once", function()
    fails(function() model_prior.loss { c = -1 } end, "varsel.model_prior.loss", "c = -1", "at least 0")
    fails(function() model_prior.loss { maen = 2 } end, 'did you mean "mean"')
    fails(function() model_prior.loss { c = 1, mean = 2 } end, "not both")
    fails(function() model_prior.generalised_beta { variance = 2 } end, "needs a mean")
    fails(function() model_prior.beta_binomial { a = 0 } end, "a = 0", "above 0")
    fails(function() model_prior.beta_binomial { match = 3 } end, "match = 3", "a model prior")
    fails(function() model_prior.bernoulli { omega = 1.5 } end, "below 1")
    fails(function() model_prior.hierarchical { shape = 1 } end, "rate is missing")
    fails(function() model_prior.uniform { omega = 0.1 } end, "bernoulli")
  end)

  it("names the user's function that failed, and how", function()
    local function density(f)
      return function() model_prior.hierarchical { log_density = f } end
    end
    fails(density(function() return 0 end), "does not integrate")
    fails(density(function(c) return -math.log(c) - c end), "does not integrate")
    fails(density(function() return 0 / 0 end), "log_density(", "returned NaN")
    fails(density(function() error "oops" end), "raised an error", "oops")
    fails(function() model_prior.loss({ c = function(d) return -d end }):mean(4) end, "c(4) returned -4")
    fails(function() model_prior.by_size({ log_weight = function() end }):mean(4) end, "log_weight(0, 4) returned nil")
    fails(function() model_prior.by_size({ log_weight = function() return -math.huge end }):mean(4) end, "every size")
  end)
end)
