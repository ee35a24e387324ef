-- Tables of model priors, and simulated data.

local harness = require "spec.bench.harness"
local varsel = require "varsel"

local model_prior = varsel.model_prior

local costs = {}
for j = 1, 100 do
  costs["x" .. j] = j / 50
end

local PRIORS = {
  model_prior.generalised_beta(),
  model_prior.loss(),
  model_prior.scott_berger(),
  model_prior.hierarchical { shape = 0.5, rate = 1 },
  model_prior.hierarchical { log_density = function(c) return -math.log(1 + c * c) end },
  model_prior.by_size { log_weight = function(k) return -k end },
}

-- A prior remembers its latest d, so d alternates to make each call build its table.
local function time(prior, d, use)
  local odd = 0
  return harness.duration(harness.seconds(function()
    odd = 1 - odd
    use(prior, d + odd)
  end, 3, os.clock))
end

local function masses(prior, d)
  prior:log_mass(0, d)
end

local function size_table(prior, d)
  prior:size_table(d)
end

harness.heading "Model priors: the masses of all sizes at d = 10, and size_table at d = 100,000"
for _, prior in ipairs(PRIORS) do
  harness.row(tostring(prior), time(prior, 10, masses), time(prior, 100000, size_table))
end
harness.row("generalised_beta() with 100 costs", "", time(PRIORS[1]:with_cost(costs), 100000, size_table))

harness.heading "varsel.simulate with correlation 0.5, beside the same data made in R"
for _, shape in ipairs { { 100, 15 }, { 1000000, 20 }, { 500, 20000 } } do
  local n, d = shape[1], shape[2]
  local ours = harness.seconds(function()
    varsel.simulate { n = n, d = d, beta = { 1, -1 }, correlation = 0.5 }
  end)
  local theirs = harness.r(([[
    n <- %d; d <- %d; calls <- max(1, 1e6 %%/%% (n * d))
    cat(system.time(for (call in seq_len(calls)) {
      x <- matrix(rnorm(n * d), n)
      for (j in 2:d) x[, j] <- 0.5 * x[, j - 1] + sqrt(0.75) * x[, j]
      y <- x[, 1] - x[, 2] + rnorm(n)
    })["elapsed"] / calls)]]):format(n, d))[1]
  harness.row(("n = %d, d = %d"):format(n, d), harness.duration(ours), "R " .. harness.duration(theirs), theirs / ours)
end
