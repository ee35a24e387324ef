-- The samplers: summed squared error of the inclusion probabilities times processor seconds, on one
-- thread and beside mombf, BAS and BMS, and the time to converge on large problems.
--
-- ozone35.csv is from Casella and Moreno (2006), and tgfb172.csv and tgfb1000.csv from Calon et al.
-- (2012). They cannot ship; unless $BENCH_DATA holds them, simulated data of the same shape stand in.

local harness = require "spec.bench.harness"
local varsel = require "varsel"

local coef_prior, model_prior, search = varsel.coef_prior, varsel.model_prior, varsel.search

local RUNS = 20

local function data_like(name, n, d)
  local path = harness.outside_data(name)
  if path then
    return varsel.read_csv(path), name
  end
  local beta = { 0.5, 0, 0, -0.4, 0, 0, 0.3, 0, 0, 0.25, 0, 0, -0.2 }
  return varsel.simulate { n = n, d = d, beta = beta, correlation = 0.7 }.data, ("simulated %d x %d"):format(n, d)
end

-- The variance across seeds stands for the squared error, since every sampler here is consistent.
local function summed_variance(runs)
  local sum = 0
  for term in pairs(runs[1]) do
    local mean = 0
    for _, run in ipairs(runs) do
      mean = mean + run[term] / #runs
    end
    for _, run in ipairs(runs) do
      sum = sum + (run[term] - mean) ^ 2 / (#runs - 1)
    end
  end
  return sum
end

local function our_measure(case, sampler)
  local prior = case.uniform and model_prior.uniform() or model_prior.scott_berger()
  local runs, started = {}, os.clock()
  for seed = 1, RUNS do
    runs[seed] = varsel.select {
      data = case.data, formula = "y ~ .", coef_prior = coef_prior.g { g = case.g }, model_prior = prior,
      search = sampler, seed = seed, threads = 1,
    }:inclusion()
  end
  return summed_variance(runs) * (os.clock() - started) / RUNS
end

-- Each peer's `run` gives the inclusion probabilities from `data`, `g` and `uniform`, which is false
-- for Scott and Berger's prior.
local PEERS = {
  {
    package = "mombf", runs = 12,
    run = [[
      modelSelection(data$y, as.matrix(data[-1]), enumerate = FALSE, niter = 10000, priorCoef = zellnerprior(tau = g),
        priorDelta = if (uniform) modelunifprior() else modelbbprior(1, 1), verbose = FALSE)$margpp]],
  },
  {
    package = "BAS", runs = 6,
    run = [[
      bas.lm(y ~ ., data, prior = "g-prior", alpha = g, modelprior = if (uniform) uniform() else beta.binomial(1, 1),
        method = "MCMC", MCMC.iterations = 200000)$probne0.MCMC[-1] ]],
  },
  {
    -- bms seeds itself from the clock's whole seconds, hence the pause.
    package = "BMS", runs = 5,
    run = [[
      Sys.sleep(1)
      coef(bms(data, burn = 2000, iter = 40000, g = g, mprior = if (uniform) "uniform" else "random", nmodel = 0,
        user.int = FALSE), order.by.pip = FALSE)[, "PIP"] ]],
  },
}

-- Prints nothing if the package is not installed.
local PEER_MEASURE = [[
if (!suppressMessages(require(%s, quietly = TRUE))) quit()
data <- read.csv(%q)
data <- data[c("y", setdiff(names(data), "y"))]
g <- %d
uniform <- %s
seconds <- system.time(runs <- sapply(1:%d, function(seed) {
  set.seed(seed)
  %s
}))
cat(sum(apply(runs, 1, var)) * sum(seconds[1:2]) / ncol(runs))
]]

local function peer_measure(peer, case)
  local file <close> = harness.scratch_file()
  case.data:write_csv(file.path)
  local uniform = case.uniform and "TRUE" or "FALSE"
  return harness.r(PEER_MEASURE:format(peer.package, file.path, case.g, uniform, peer.runs, peer.run))[1]
end

harness.heading "Sampling: summed squared inclusion error x processor seconds, one thread (less is better)"
for _, case in ipairs {
  { "ozone35.csv", 178, 35, g = 178, uniform = true },
  { "tgfb172.csv", 262, 172, g = 172 * 172, uniform = false },
} do
  local name
  case.data, name = data_like(table.unpack(case))
  local ours = our_measure(case, search.tempered())
  for _, peer in ipairs(PEERS) do
    local theirs = peer_measure(peer, case)
    local other = theirs and ("%s %.2g"):format(peer.package, theirs) or peer.package .. " is not installed"
    harness.row(name .. ", tempered", ("%.2g"):format(ours), other, theirs and theirs / ours)
  end
  harness.row(name .. ", gibbs", ("%.2g"):format(our_measure(case, search.gibbs { precision = 0.005 })))
  harness.row(name .. ", metropolis", ("%.2g"):format(our_measure(case, search.metropolis { precision = 0.01 })))
end

local function converge(label, options)
  options.formula = options.formula or options.data and "y ~ ."
  options.threads = 1
  local started = os.clock()
  local diagnostics = varsel.select(options):diagnostics()
  local outcome = diagnostics.converged and "" or (", stopped at an error of %.2g"):format(diagnostics.max_error)
  harness.row(label .. outcome, harness.duration(os.clock() - started))
end

local function boston()
  local file <close> = harness.scratch_file()
  harness.r(("if (requireNamespace('MASS', quietly = TRUE)) write.csv(MASS::Boston, %q, row.names = FALSE)")
    :format(file.path))
  local found, data = pcall(varsel.read_csv, file.path)
  return found and data or nil
end

-- Every column is mostly a blend of the same few factors, as in gene expression.
local function expression(n, d)
  local rng = varsel.rng(1)
  local x = {}
  local y = {}
  local loadings = {}
  for place = 1, 6 * d do
    loadings[place] = rng:normal() * 0.7 ^ ((place - 1) % 6)
  end
  for i = 1, n do
    local factors = { rng:normal(), rng:normal(), rng:normal(), rng:normal(), rng:normal(), rng:normal() }
    x[i] = {}
    for j = 1, d do
      x[i][j] = 0.5 * rng:normal()
      for k, factor in ipairs(factors) do
        x[i][j] = x[i][j] + factor * loadings[6 * (j - 1) + k]
      end
    end
    y[i] = x[i][1] - x[i][2] + 0.8 * x[i][3] + 0.7 * rng:normal()
  end
  return { x = varsel.matrix(x), y = y }
end

harness.heading "Sampling to the default precision, in processor time on one thread"
local housing = boston()
if housing then
  converge("MASS::Boston, all pairs", { data = housing, formula = "medv ~ .^2" })
  converge("MASS::Boston, all pairs, generalised_beta()", {
    data = housing, formula = "medv ~ .^2", model_prior = model_prior.generalised_beta(),
  })
end
converge("simulated 47 x 7,000, strongly correlated", expression(47, 7000))
for _, case in ipairs { { "tgfb172.csv", 262, 172 }, { "tgfb1000.csv", 262, 1000 } } do
  local data, name = data_like(table.unpack(case))
  converge(name, { data = data })
end
converge("simulated 500 x 20,000, 10 signals", {
  data = varsel.simulate { n = 500, d = 20000, beta = { 1, -1, 0.8, -0.8, 0.6, -0.6, 0.5, -0.5, 0.4, -0.4 } }.data,
})
converge("simulated 50 x 200, FBF", {
  data = varsel.simulate { n = 50, d = 200, beta = { 2, -2, 1.5, 1 } }.data, coef_prior = coef_prior.fbf(),
})
