-- Assertions that a fit's estimates are those of spec/posterior/oracle.lua.

local assert = require "luassert"
local oracle = require "spec.posterior.oracle"
local support = require "spec.support"

local near = support.near

local agreement = {}

-- Moments are held to a share of the interval's width, or of 4 SDs, and limits to a probability.
agreement.EXACT = { moments = 1e-8, limits = 1e-6 }
agreement.EXACT_MOMENTS = { moments = 1e-8, limits = 0.002 }
agreement.SAMPLED = { moments = 0.01, limits = 0.005 }

local function summary_agrees(mixture, row, tolerance, where)
  local finite_sd = row.sd < math.huge and row.sd or 0
  local width = math.max(row.upper - row.lower, 4 * finite_sd, 1e-6)
  near(oracle.mean(mixture), row.mean, tolerance.moments * width, where .. " mean")
  near(oracle.sd(mixture), row.sd, tolerance.moments * width, where .. " sd")
  for limit, probability in pairs { lower = 0.025, upper = 0.975 } do
    local below, at = oracle.below(mixture, row[limit])
    assert(below - tolerance.limits <= probability and probability <= below + at + tolerance.limits,
      ("%s: %.9g lies below the %s limit"):format(where, below, limit))
  end
end

function agreement.coefficients(average, fit, tolerance)
  local coef = fit:coef()
  assert.equal(1 + #average.columns, coef:rows())
  for i = 1, coef:rows() do
    local row = coef:row(i)
    local mixture = i == 1 and oracle.intercept(average) or oracle.slope(average, i - 1)
    summary_agrees(mixture, row, tolerance, row.column)
    local below, at = oracle.below(mixture, 0)
    near(1 - below - at, row.p_positive, 4 * tolerance.limits, row.column .. " p_positive")
  end
end

-- At the first rows of the data, whose columns are `terms`.
function agreement.predictions(average, fit, data, terms, tolerance)
  local new = data:head(4)
  local of_mean = fit:predict(new, { interval = "mean" })
  local of_observation = fit:predict(new)
  local scored = fit:score(new).predictions
  for i = 1, new:rows() do
    local row = {}
    for _, columns in ipairs(terms) do
      for _, column in ipairs(columns) do
        row[#row + 1] = column[i]
      end
    end
    local mixture = oracle.prediction(average, row, 1)
    summary_agrees(oracle.prediction(average, row, 0), of_mean:row(i), tolerance, "mean at row " .. i)
    summary_agrees(mixture, of_observation:row(i), tolerance, "row " .. i)
    local density = oracle.density(mixture, scored:row(i).observed)
    near(math.log(density), scored:row(i).log_density, 10 * tolerance.limits, "log density at row " .. i)
  end
end

-- Draws fall below each coefficient's mean and 90% limits as often as they should.
function agreement.draws(average, fit)
  local count = 4000
  local draws, coef = fit:draws(count), fit:coef { level = 0.9 }
  for i = 1, coef:rows() do
    local row = coef:row(i)
    local mixture = i == 1 and oracle.intercept(average) or oracle.slope(average, i - 1)
    local values = draws:column(row.column)
    for _, x in ipairs { row.lower, row.mean, row.upper } do
      local below = 0
      for _, value in ipairs(values) do
        below = below + (value < x and 1 or 0)
      end
      local expected = oracle.below(mixture, x)
      near(expected, below / count, (1 + 4 * math.sqrt(count * expected * (1 - expected))) / count, row.column)
    end
  end
end

return agreement
