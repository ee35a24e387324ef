-- Deviances on hard data, against closed forms or an easy problem that must have the same answer.

local responses = require "spec.support.responses"
local support = require "spec.support"
local varsel = require "varsel"

local near = support.near

-- Of the model with every term. The exact search, which starts each fit from another, must agree with the lone fit.
local function deviance(family, formula, data, options)
  options = options or {}
  options.family, options.formula, options.data = family, formula, data
  options.coef_prior = varsel.coef_prior.bic()
  options.search = varsel.search.exact { tolerance = 0 }
  local fit = varsel.select(options)
  local full = fit:model(fit:terms()).deviance
  local total = 0
  for _, model in ipairs(fit:top(1 << #fit:terms())) do
    total = total + model.probability
  end
  near(1, total, 1e-6 + 1e-14 * full, "the lone fits' total probability")
  return full
end

local function column(n, value_of)
  local values = {}
  for i = 1, n do
    values[i] = value_of(i)
  end
  return values
end

-- Twice the binomial log likelihood at its maximum.
local function binomial(successes, trials)
  local failures = trials - successes
  return 2 * (successes * math.log(successes / trials) + failures * math.log(failures / trials))
end

local function log_factorial(n)
  return n > 1 and math.log(n) + log_factorial(n - 1) or 0
end

describe("a binary response", function()
  it("has the saturated deviance under complete separation, however narrow the gap", function()
    local y = column(50, function(i) return i > 20 and 1 or 0 end)
    for _, gap in ipairs { 1, 1e-6 } do
      local x = column(50, function(i) return i > 20 and i - 1 + gap or i end)
      near(-binomial(30, 50), deviance("binomial", "y ~ .", { y = y, x = x, w = column(50, math.sin) }), 1e-6)
    end
  end)

  it("loses only the separated rows under quasi-complete separation", function()
    local data = { y = column(60, function(i) return i > 20 and i % 4 == 0 and 1 or 0 end) }
    data.group = column(60, function(i) return i <= 20 and "a" or i <= 36 and "b" or "c" end)
    near(binomial(4, 16) + binomial(6, 24) - binomial(10, 60), deviance("binomial", "y ~ group", data), 1e-6)
  end)

  it("is fitted on the other rows where an always term separates some", function()
    local data = responses.columns("binomial", 80, 3)
    local expected = deviance("binomial", "y ~ .", data)
    for i = 81, 90 do
      data.y[i], data.x1[i], data.x2[i], data.x3[i] = 0, math.sin(i), math.cos(i), i / 90
    end
    data.exempt = column(90, function(i) return i > 80 and 1 or 0 end)
    near(expected, deviance("binomial", "y ~ .", data, { always = "exempt" }), 1e-6)
  end)

  it("may be as rare as three in a billion", function()
    local data = { x = { 0, 0, 1, 1 }, s = { 1, 2, 7, 5 }, f = { 5e8 - 1, 5e8 - 2, 5e8 - 7, 5e8 - 5 } }
    near(2 * (3 * math.log(3 / 7.5) + 12 * math.log(12 / 7.5)), deviance(nil, "cbind(s, f) ~ x", data), 1e-6)
  end)

  it("is not misled by a huge value in a row that it fits", function()
    local data = responses.columns("binomial", 80, 2)
    local successes = 0
    for _, y in ipairs(data.y) do
      successes = successes + y
    end
    local expected = deviance("binomial", "y ~ .", data) + binomial(successes, 80) - binomial(successes + 1, 81)
    for _, huge in ipairs { 9999999, 99999999999 } do
      data.y[81], data.x1[81], data.x2[81] = 1, huge, 0
      near(expected, deviance("binomial", "y ~ .", data), 1e-6 + 1e-15 * huge)
    end
  end)

  it("is separated by the difference of two nearly equal columns, beside an outlier", function()
    for rows = 12, 24 do
      local data = { u = column(rows, math.sin), x = column(rows, math.cos) }
      data.x[1] = 1e7
      data.w = column(rows, function(i) return data.u[i] + 1e-7 * math.sin(i * i) end)
      data.y = column(rows, function(i) return data.x[i] + math.sin(i * i) > 0 and 1 or 0 end)
      local successes = 0
      for _, y in ipairs(data.y) do
        successes = successes + y
      end
      near(-binomial(successes, rows), deviance("binomial", "y ~ .", data), 1e-5)
    end
  end)

  it("has a finite posterior with more columns than rows", function()
    local fit = varsel.select { data = responses.columns("binomial", 7, 9), formula = "y ~ ." }
    assert.equal(-math.huge, fit:model { "x1", "x2", "x3", "x4", "x5", "x6" }.log_bf)
    local total = 0
    for _, model in ipairs(fit:top(512)) do
      total = total + model.probability
    end
    near(1, total, 1e-5)
  end)
end)

describe("counts", function()
  it("keep their digits when they are huge", function()
    local m, gap = 1e13, 3e6
    local data = { x = { 0, 0, 1, 1 }, y = { m - gap - 5e5, m - gap + 5e5, m + gap - 5e5, m + gap + 5e5 } }
    near(4 * gap * gap / m, deviance("poisson", "y ~ x", data), 1e-6)
  end)

  it("may be all 0 in a group, and huge in another", function()
    local data = { group = { "a", "a", "b", "b", "c", "c" }, y = { 0, 0, 3, 5, 4e9, 4e9 } }
    local mean = (8 + 8e9) / 6
    near(2 * (8 * math.log(4 / mean) + 8e9 * math.log(4e9 / mean)), deviance("poisson", "y ~ group", data), 1e-3)
  end)

  it("have an infinite theta if they vary less than the Poisson's", function()
    local data = { x = column(40, math.sin), w = column(40, math.cos) }
    data.y = column(40, function(i) return math.floor(6 + 2 * data.x[i]) end)
    near(deviance("poisson", "y ~ .", data), deviance("negative_binomial", "y ~ .", data), 1e-7)
  end)

  -- The likelihood has one maximum at an infinite theta, which suits the two large counts, and one at a small theta.
  it("get the higher of two maxima in theta", function()
    local y = { 5000, 5000, 0, 9, 1, 12, 2, 7 }
    local function log_likelihood(theta, mean_of)
      local sum = 0
      for i, count in ipairs(y) do
        local mean = mean_of(i)
        sum = sum + count * math.log(mean) - (count + theta) * math.log(1 + mean / theta)
        for j = 0, count - 1 do
          sum = sum + math.log(1 + j / theta)
        end
      end
      return sum
    end
    local function at_best_theta(mean_of)
      local low, high = -4, 1
      for _ = 1, 16 do
        local middle = (low + high) / 2
        if log_likelihood(math.exp(middle + 1e-3), mean_of) > log_likelihood(math.exp(middle - 1e-3), mean_of) then
          low = middle
        else
          high = middle
        end
      end
      return log_likelihood(math.exp(low), mean_of)
    end
    local null = at_best_theta(function() return 10031 / 8 end)
    local poisson = 10000 * math.log(5000) + 31 * math.log(31 / 6) - 10031
    local data = { y = y, x = { 1, 1, 0, 0, 0, 0, 0, 0 } }
    near(2 * (poisson - null), deviance("negative_binomial", "y ~ x", data), 1e-5)
  end)

  it("tend to the gamma's deviance as overdispersed ones grow", function()
    local data = responses.columns("negative_binomial", 60, 3)
    local counts = data.y
    local function at_scale(scale)
      data.y = column(60, function(i) return (counts[i] + 1) * scale end)
      return deviance("negative_binomial", "y ~ .", data)
    end
    near(at_scale(1e9), at_scale(1e13), 1e-6)
  end)
end)

describe("survival times", function()
  local ones = column(150, function() return 1 end)

  it("have the saturated deviance if a column orders them all", function()
    local time = column(150, function(i) return i ^ 3 end)
    near(2 * log_factorial(150), deviance(nil, "Surv(t, d) ~ x", { t = time, d = ones, x = time }), 1e-5)
  end)

  -- Efron's denominators for m ties are then in proportion to m, m - 1, ..., 1.
  it("may be tied in two great groups that a column tells apart", function()
    local time = column(150, function(i) return i <= 60 and 1 or 2 end)
    local expected = 2 * (log_factorial(150) - log_factorial(60) - log_factorial(90))
    near(expected, deviance(nil, "Surv(t, d) ~ x", { t = time, d = ones, x = time }), 1e-6)
  end)

  it("learn nothing from a stratum without events, or a column that is constant in each stratum", function()
    local data = responses.columns("cox", 60, 2, { ties = 0.2 })
    data.ward = column(60, function(i) return i % 2 end)
    local formula = "Surv(time, y) ~ x1 + x2 + strata(ward)"
    local expected = deviance(nil, formula, data)
    for i = 61, 70 do
      data.y[i], data.time[i], data.ward[i], data.x1[i], data.x2[i] = 0, i, 2, i, -i
    end
    near(expected, deviance(nil, formula, data), 1e-7)
    assert.equal(0, varsel.select { data = data, formula = formula .. " + sqrt(ward)" }:inclusion()["sqrt(ward)"])
  end)
end)

describe("the columns of a likelihood", function()
  for family, all_terms in pairs(responses.FORMULAS) do
    local response = all_terms:match "^[^~]+~"

    it("may be powers that are nearly collinear: " .. family, function()
      local data = responses.columns(family, 120, 1)
      data.u = column(120, function(i) return 20 + data.x1[i] end)
      local powers = " u + I(u^2) + I(u^3) + I(u^4) + I(u^5) + I(u^6)"
      near(deviance(family, response .. powers:gsub("u", "x1"), data), deviance(family, response .. powers, data), 1e-5)
    end)

    it("count by their rank where terms overlap: " .. family, function()
      local data = responses.columns(family, 90, 1)
      data.a = column(90, function(i) return i % 3 == 0 and "none" or i % 2 == 0 and "p" or "q" end)
      data.b = column(90, function(i) return i % 3 == 0 and "none" or i % 5 < 2 and "r" or "s" end)
      data.is_r = column(90, function(i) return data.b[i] == "r" and 1 or 0 end)
      local function log_bf(terms)
        local formula = response .. table.concat(terms, " + ")
        return varsel.select { data = data, formula = formula, family = family }:model(terms).log_bf
      end
      near(log_bf { "a", "is_r", "x1" }, log_bf { "a", "b", "x1" }, 1e-7)
      deviance(family, response .. "a + b + x1 + is_r", data)
    end)
  end
end)
