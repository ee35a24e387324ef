local support = require "spec.support"
local varsel = require "varsel"

local model_prior, coef_prior = varsel.model_prior, varsel.coef_prior
local near, fails = support.near, support.fails

local function mean_product(a, b)
  local sum = 0
  for i = 1, #a do
    sum = sum + a[i] * b[i]
  end
  return sum / #a
end

local function has_correlation(data, expected)
  for i, row in ipairs(expected) do
    for j, value in ipairs(row) do
      near(value, mean_product(data:column("x" .. i), data:column("x" .. j)), 4.5 * math.sqrt(2 / data:rows()))
    end
  end
end

local FULL_MODEL = model_prior.by_size { log_weight = function(k, d) return k == d and 0 or -math.huge end }

-- The columns, centred and of length 1, and the slopes on that scale.
local function standardised(truth)
  local columns, slopes = {}, {}
  for j, slope in ipairs(truth.beta) do
    local column, mean = truth.data:column("x" .. j), 0
    for _, value in ipairs(column) do
      mean = mean + value / #column
    end
    local length = math.sqrt(#column * (mean_product(column, column) - mean ^ 2))
    for i, value in ipairs(column) do
      column[i] = (value - mean) / length
    end
    columns[j], slopes[j] = column, slope * length
  end
  return varsel.matrix(columns):transpose(), varsel.matrix(slopes)
end

local function square(vector)
  return (vector:transpose() * vector):get(1, 1)
end

describe("varsel.simulate", function()
  it("makes y from the given slopes, the rest being zero, and noise of sd sigma", function()
    local truth = varsel.simulate { n = 20000, d = 4, beta = { 2, 0, -1 }, sigma = 0.5, rng = varsel.rng(1) }
    assert.same({ "x1", "x2", "x3", "x4", "y" }, truth.data:names())
    assert.same({ "x1", "x3" }, truth.terms)
    assert.same({ 2, 0, -1, 0 }, truth.beta)
    local noise = truth.data:with("e", function(row) return row.y - 2 * row.x1 + row.x3 end):column "e"
    near(0.25, mean_product(noise, noise), 0.011)
    near(0, mean_product(noise, truth.data:column "x1"), 0.016)
  end)

  it("correlates columns i and j by r^|i - j|, or as a matrix says", function()
    local chain = varsel.simulate { n = 40000, d = 3, beta = {}, correlation = -0.6 }
    has_correlation(chain.data, { { 1, -0.6, 0.36 }, { -0.6, 1, -0.6 }, { 0.36, -0.6, 1 } })
    local given = { { 1, 0.2, 0.9 }, { 0.2, 1, 0 }, { 0.9, 0, 1 } }
    has_correlation(varsel.simulate({ n = 40000, d = 3, beta = {}, correlation = given }).data, given)
  end)

  it("gives the same columns for r as for its matrix, across many panels", function()
    local d, correlation = 300, varsel.matrix(300, 300)
    for i = 1, d do
      for j = 1, d do
        correlation:set(i, j, 0.99 ^ math.abs(i - j))
      end
    end
    near(varsel.simulate({ n = 270, d = d, beta = { 1 }, correlation = 0.99 }).data:row(265),
      varsel.simulate({ n = 270, d = d, beta = { 1 }, correlation = correlation }).data:row(265), 1e-9)
  end)

  it("depends on the generator alone, and advances it", function()
    local function last_row(rng, threads)
      return varsel.simulate({ n = 50000, d = 3, beta = { 1 }, rng = rng, threads = threads }).data:row(50000)
    end
    local rng = varsel.rng(4)
    assert.same(last_row(varsel.rng(4), 1), last_row(rng, 3))
    assert.not_same(last_row(varsel.rng(4), 1), last_row(rng, 1))
  end)

  it("draws a g-prior's slopes so that |X beta|^2 / (g sigma^2) is chi-squared on k degrees", function()
    local rng, runs, mean = varsel.rng(2), 2000, 0
    for _ = 1, runs do
      local x, beta = standardised(varsel.simulate {
        n = 6, d = 3, correlation = 0.8, sigma = 2, rng = rng,
        model_prior = FULL_MODEL, coef_prior = coef_prior.g { g = 9 },
      })
      mean = mean + square(x * beta) / 36 / runs
    end
    near(3, mean, 4.5 * math.sqrt(6 / runs))
  end)

  -- The chance that the slopes are short, beside 1 / s_min, is compared with draws made here from the
  -- variances along the singular directions.
  for _, shape in ipairs { { n = 9, d = 3 }, { n = 4, d = 3 }, { n = 4, d = 6 } } do
    it(("draws FBF's slopes with n = %d and k = %d"):format(shape.n, shape.d), function()
      local n, k, rng, runs, difference = shape.n, shape.d, varsel.rng(3), 3000, 0
      local function draw_g()
        local a, b = k >= n - 1 and 0.5 or 0.25, k >= n - 1 and 0.5 or (n - k) / 2 - 0.75
        local first, second
        repeat -- Johnk's method
          first, second = rng:uniform() ^ (1 / a), rng:uniform() ^ (1 / b)
        until first + second <= 1
        return second / first
      end
      for _ = 1, runs do
        local x, beta = standardised(varsel.simulate {
          n = n, d = k, correlation = 0.7, rng = rng, model_prior = FULL_MODEL, coef_prior = coef_prior.fbf(),
        })
        local values, rank, g, expected = x:singular_values(), math.min(k, n - 1), draw_g(), 0
        for i = 1, k do
          expected = expected + (i <= rank and 1 + g - (values[rank] / values[i]) ^ 2 or g) * rng:normal() ^ 2
        end
        local bound = k >= n - 1 and 2 or 30
        difference = difference + (square(beta) * values[rank] ^ 2 < bound and 1 or 0) - (expected < bound and 1 or 0)
      end
      near(0, difference / runs, 4 * math.sqrt(0.5 / runs))
    end)
  end

  it("never draws a model that leaves a g-prior no residual degree of freedom", function()
    local rng, shares = varsel.rng(6), {}
    for _ = 1, 1500 do
      local size = #varsel.simulate({ n = 4, d = 8, model_prior = model_prior.scott_berger(), rng = rng }).terms
      shares[size] = (shares[size] or 0) + 1 / 1500
    end
    near({ [0] = 1 / 3, 1 / 3, 1 / 3 }, shares, 0.055)
  end)

  it("says why it cannot", function()
    for _, scorer in ipairs { coef_prior.bic(), coef_prior.aic(), coef_prior.empirical_bayes() } do
      fails(function() varsel.simulate { n = 9, d = 2, coef_prior = scorer } end, tostring(scorer), "no prior to draw")
    end
    local function with(correlation)
      return function() varsel.simulate { n = 9, d = 2, beta = {}, correlation = correlation } end
    end
    fails(with(1), "varsel.simulate", "correlation = 1", "below 1")
    fails(with { { 1 } }, "must be 2 x 2")
    fails(with { { 1, 2 }, { 2, 1 } }, "positive definite")
    fails(with { { 1, 0.5 }, { 0, 1 } }, "symmetric")
    fails(with { { 2, 0 }, { 0, 1 } }, "ones on its diagonal")
    fails(function() varsel.simulate { n = 9, d = 1, beta = { 1, 2 } } end, "beta has 2 values, but d = 1")
    fails(function() varsel.simulate { n = 9, d = 1, beta = {}, model_prior = FULL_MODEL } end, "not both")
    fails(function() varsel.simulate { n = 9, d = 2, model_prior = FULL_MODEL:with_cost { x3 = 1 } } end, "x1 to x2")
    fails(function() varsel.simulate { n = 1e9, d = 1000, beta = {} } end, "limit")
  end)
end)
