-- The samplers: summed squared error of the inclusion probabilities times processor seconds, on one
-- thread and beside BMS, and the time to converge on large problems.
--
-- ozone35.csv is from Casella and Moreno (2006), and tgfb172.csv and tgfb1000.csv from Calon et al.
-- (2012). They cannot ship; unless $BENCH_DATA holds them, simulated data of the same shape stand in.

local harness = require "spec.bench.harness"
local varsel = require "varsel"

local coef_prior, model_prior, search = varsel.coef_prior, varsel.model_prior, varsel.search

local RUNS, BMS_RUNS = 20, 5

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

local function our_measure(case, method)
  local runs, started = {}, os.clock()
  for seed = 1, RUNS do
    runs[seed] = varsel.select {
      data = case.data, formula = "y ~ .", coef_prior = coef_prior.g { g = case.g }, model_prior = case.model_prior,
      search = search[method] { precision = method == "metropolis" and 0.01 or 0.005 }, seed = seed, threads = 1,
    }:inclusion()
  end
  return summed_variance(runs) * (os.clock() - started) / RUNS
end

-- bms seeds itself from the clock's whole seconds, hence the pause.
local BMS = [[
suppressMessages(library(BMS))
data <- read.csv(%q)
data <- data[c("y", setdiff(names(data), "y"))]
seconds <- system.time(runs <- sapply(1:%d, function(run) {
  Sys.sleep(1)
  coef(bms(data, burn = 2000, iter = 40000, g = %d, mprior = %q, nmodel = 0, user.int = FALSE),
    order.by.pip = FALSE)[, "PIP"]
}))
cat(sum(apply(runs, 1, var)) * sum(seconds[1:2]) / ncol(runs))
]]

local function bms_measure(case)
  local file <close> = harness.scratch_file()
  case.data:write_csv(file.path)
  return harness.r(BMS:format(file.path, BMS_RUNS, case.g, case.bms_prior))[1]
end

harness.heading "Sampling: summed squared inclusion error x processor seconds, one thread (less is better)"
for _, case in ipairs {
  { "ozone35.csv", 178, 35, g = 178, model_prior = model_prior.uniform(), bms_prior = "uniform" },
  { "tgfb172.csv", 262, 172, g = 172 * 172, model_prior = model_prior.scott_berger(), bms_prior = "random" },
} do
  local name
  case.data, name = data_like(table.unpack(case))
  local theirs = bms_measure(case)
  for _, method in ipairs { "tempered", "gibbs", "metropolis" } do
    local ours = our_measure(case, method)
    harness.row(name .. ", " .. method, ("%.2g"):format(ours), ("BMS %.2g"):format(theirs), theirs / ours)
  end
end

local function converge(label, options)
  options.formula = "y ~ ."
  local started = os.clock()
  local diagnostics = varsel.select(options):diagnostics()
  local outcome = diagnostics.converged and "" or (", stopped at an error of %.2g"):format(diagnostics.max_error)
  harness.row(label .. outcome, harness.duration(diagnostics.seconds),
    harness.duration(os.clock() - started) .. " processor")
end

harness.heading "Sampling to the default precision, on all threads"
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
