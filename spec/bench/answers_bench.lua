-- Coefficients after a full enumeration, and predictions beside a BLAS product and beside BMS.

local harness = require "spec.bench.harness"
local varsel = require "varsel"

local duration = harness.duration

local function seconds(action)
  return harness.seconds(action, 3, os.clock)
end

local function held_kilobytes()
  collectgarbage()
  return collectgarbage "count"
end

local function simulate(n, d, seed)
  local beta = { 0.6, -0.5, 0.4, -0.3, 0.25, 0.2, -0.15, 0.1 }
  return varsel.simulate { n = n, d = d, beta = beta, correlation = 0.5, rng = varsel.rng(seed) }.data
end

harness.heading "The first fit:coef() after enumerating 2^26 models (processor time; at most 10 times the search)"
for _, coef_prior in ipairs { varsel.coef_prior.g { g = "n" }, varsel.coef_prior.robust() } do
  local options = { data = simulate(100, 26, 1), formula = "y ~ .", coef_prior = coef_prior, threads = 1 }
  options.search = varsel.search.exact { tolerance = 0 }
  local search, coef, kilobytes = math.huge, math.huge, 0
  for _ = 1, 3 do
    local started = os.clock()
    local fit = varsel.select(options)
    search = math.min(search, os.clock() - started)
    local before = held_kilobytes()
    started = os.clock()
    fit:coef()
    coef = math.min(coef, os.clock() - started)
    kilobytes = held_kilobytes() - before
  end
  local label = ("%s; the fit grows by %.1f MB"):format(coef_prior, kilobytes / 1000)
  harness.row(label, duration(coef), "search " .. duration(search), coef / search)
end

harness.heading "Predicting 1,000,000 rows of 20 columns (processor time, and its ratio to one BLAS product)"
do
  local rows, d = 1000000, 20
  local new = simulate(rows, d, 2)
  local x = varsel.matrix_from_bytes(string.pack("d", 0.5):rep(rows * d), rows, d)
  local slopes = varsel.matrix(d, 1) + 1
  local product = seconds(function()
    return x * slopes
  end)
  local function report(label, n, options)
    local fit = varsel.select { data = simulate(n, d, 3), formula = "y ~ .", threads = 1 }
    fit:predict(new:head(1))
    local ours = harness.seconds(function()
      fit:predict(new, options)
    end, options and 3 or 1, os.clock)
    harness.row(label, duration(ours), "product " .. duration(product), ours / product)
  end
  report('means alone, interval = "none"', 1000, { interval = "none" })
  for _, n in ipairs { 10000, 1000, 200, 60 } do
    report(("with prediction intervals, from a fit to %d rows"):format(n), n)
  end
end

harness.heading "95% prediction intervals for 10,000 rows, g = n (processor time; at least 20 times BMS's speed)"
for _, shape in ipairs { { n = 50, d = 15 }, { n = 500, d = 15 } } do
  local rows, subset = 10000, 50
  local data, new = simulate(shape.n, shape.d, 4), simulate(rows, shape.d, 5)
  local options = { data = data, formula = "y ~ .", model_prior = varsel.model_prior.uniform(), threads = 1 }
  options.coef_prior = varsel.coef_prior.g { g = "n" }
  local ours, predicted = math.huge, nil
  for _ = 1, 3 do
    local fit = varsel.select(options)
    local started = os.clock()
    predicted = fit:predict(new)
    ours = math.min(ours, os.clock() - started)
  end

  local data_file <close> = harness.scratch_file()
  local new_file <close> = harness.scratch_file()
  data:write_csv(data_file.path)
  new:head(subset):drop("y"):write_csv(new_file.path)
  local theirs = harness.r(([=[
    library(BMS)
    data <- read.csv("%s")
    fit <- bms(cbind(data["y"], data[names(data) != "y"]), g = "UIP", mprior = "uniform", mcmc = "enumerate",
               user.int = FALSE)
    new <- as.matrix(read.csv("%s"))
    seconds <- system.time(limits <- quantile(pred.density(fit, new), c(0.025, 0.975)))
    cat(seconds[["user.self"]] + seconds[["sys.self"]], limits[, 2])
  ]=]):format(data_file.path, new_file.path))

  local gap, bms = 0, theirs[1] * rows / subset
  for i = 1, subset do
    gap = math.max(gap, math.abs(predicted:row(i).upper - theirs[1 + i]) / predicted:row(i).sd)
  end
  local label = ("n = %d, d = %d; BMS's limits (500 models) within %.3f SD"):format(shape.n, shape.d, gap)
  harness.row(label, duration(ours), ("BMS %s (from %d rows)"):format(duration(bms), subset), bms / ours)
end
