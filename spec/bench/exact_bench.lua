-- The exact search, through varsel.select, beside R's BMS.

local harness = require "spec.bench.harness"
local varsel = require "varsel"

local coef_prior, model_prior, search = varsel.coef_prior, varsel.model_prior, varsel.search
local EVERY_MODEL = search.exact { tolerance = 0 }

local function simulated(n, d, correlation)
  local beta = { 0.5, -0.5, 0.4, -0.4, 0.3, -0.3, 0.2, -0.2 }
  return varsel.simulate { n = n, d = d, correlation = correlation, beta = beta, rng = varsel.rng(d) }.data
end

-- Casella and Moreno's (2006) ozone data, as BayesVarSel's Ozone35, or else data of their shape.
local ozone_path = harness.outside_data "ozone35.csv"
local ozone = ozone_path and varsel.read_csv(ozone_path) or simulated(178, 35, 0.9)

local function first_columns(data, d)
  return data:select(table.move(data:drop { "y" }:names(), 1, d, 2, { "y" }))
end

local function selection(data, settings)
  local options = { data = data, formula = "y ~ .", search = EVERY_MODEL, threads = 1, progress = false }
  for name, value in pairs(settings or {}) do
    options[name] = value
  end
  return function()
    return varsel.select(options)
  end
end

local function seconds_per_model(data, settings, rounds)
  local action = selection(data, settings)
  return harness.seconds(action, rounds) / action():diagnostics().models
end

local function bms_seconds(data, repeats)
  local file <close> = harness.scratch_file()
  data:write_csv(file.path)
  return harness.r(([=[
    suppressMessages(library(BMS))
    data <- read.csv("%s")
    run <- function() system.time(bms(data, mcmc = "enumerate", g = "UIP", user.int = FALSE))[["elapsed"]]
    cat(min(replicate(%d, run())))
  ]=]):format(file.path, repeats))[1]
end

harness.heading(("Enumeration per model, one thread: d = 28, %s data; BMS at d = 16"):format(
  ozone_path and "ozone" or "simulated"))
local bms, columns_28 = bms_seconds(first_columns(ozone, 16), 3) / 2 ^ 16, first_columns(ozone, 28)
local instruction_sets = varsel.instruction_sets()
for i = #instruction_sets, 1, -1 do
  for _, prior in ipairs { coef_prior.robust(), coef_prior.g() } do
    local ours = seconds_per_model(columns_28, { coef_prior = prior, instruction_set = instruction_sets[i] })
    local label = instruction_sets[i] .. ", " .. tostring(prior)
    harness.row(label, harness.duration(ours), "BMS " .. harness.duration(bms), bms / ours)
  end
end
local one, two = seconds_per_model(columns_28), seconds_per_model(columns_28, { threads = 2 })
harness.row("two threads", harness.duration(two), "one " .. harness.duration(one), one / two)

harness.heading "Other priors and kinds of term per model, over the robust prior on plain columns (d = 26)"
local columns_26, correlated = first_columns(ozone, 26), simulated(300, 26, 0.5)
local plain = seconds_per_model(columns_26)
local function relative(label, data, settings)
  local ours = seconds_per_model(data, settings)
  harness.row(label, harness.duration(ours), "plain " .. harness.duration(plain), ours / plain)
end
for _, prior in ipairs {
  coef_prior.hyper_g(), coef_prior.hyper_g_n(), coef_prior.zellner_siow(), coef_prior.intrinsic(),
  coef_prior.empirical_bayes(), coef_prior.bic(), coef_prior.aic(),
  coef_prior.g_mixture { log_density = function(g, n) return -1.5 * math.log(g) - n / (2 * g) end },
} do
  relative(tostring(prior), columns_26, { coef_prior = prior })
end
relative("a diluted prior", columns_26, { model_prior = model_prior.uniform():diluted() })
local function with_factors(data, count)
  for j = 1, count do
    data = data:with("x" .. j, function(row) return "l" .. math.floor(3 * row["x" .. j]) % 3 end)
  end
  return data
end
relative("2 of 26 terms in every model", correlated, { always = { "x1", "x9" } })
relative("costs", correlated, { model_prior = model_prior.uniform():with_cost { x20 = 1 } })
relative("6 factors of 3 levels among 26 terms", with_factors(correlated, 6))
relative("24 factors of 3 levels", with_factors(first_columns(correlated, 24), 24))
relative("strong heredity, 7 columns and their pairs", first_columns(correlated, 7), { formula = "y ~ .^2" })
relative("weak heredity, the same", first_columns(correlated, 7), { formula = "y ~ .^2", heredity = "weak" })
relative("strong heredity, 6 columns, pairs and triples", first_columns(correlated, 6), { formula = "y ~ .^3" })

harness.heading "Small and tall jobs, with the default priors"
local small = first_columns(simulated(100, 10, 0.5), 10) -- BMS wants the response first
local ours, theirs = harness.seconds(selection(small)), bms_seconds(small, 10)
harness.row("n = 100, d = 10", harness.duration(ours), "BMS " .. harness.duration(theirs), theirs / ours)
local tall = simulated(1000000, 20, 0.5)
for threads = 1, 2 do
  local timer <close> = assert(io.popen(("OPENBLAS_NUM_THREADS=%d %s"):format(threads, os.getenv "DGEQRF")))
  local lapack = timer:read "n"
  ours = harness.seconds(selection(tall, { threads = threads }))
  harness.row(("n = 1,000,000, d = 20, threads = %d"):format(threads), harness.duration(ours),
    "dgeqrf " .. harness.duration(lapack), lapack / ours)
end

harness.heading "Certified pruning, two threads, tolerance = 1e-6, c = log d"
local function pruned(label, data, settings)
  settings.search, settings.threads = search.exact { tolerance = 1e-6 }, 2
  settings.model_prior = model_prior.loss()
  local fit = selection(data, settings)()
  local seconds, whole = fit:diagnostics().seconds, two * 2 ^ #fit:terms()
  harness.row(("%s; error bound %.1e"):format(label, fit:diagnostics().error_bound), harness.duration(seconds),
    "every model " .. harness.duration(whole), whole / seconds)
end
pruned("fls.csv, g = d^2", varsel.read_csv "examples/data/fls.csv", { coef_prior = coef_prior.g { g = "d2" } })
pruned("n = 1000, d = 60, 8 signals", simulated(1000, 60, 0), {})
pruned("the same, correlation 0.5", simulated(1000, 60, 0.5), {})
local noise = varsel.simulate { n = 100, d = 28, beta = { 0 }, rng = varsel.rng(1) }.data
local nothing = harness.seconds(selection(noise, { model_prior = model_prior.uniform(), search = search.exact() }))
local whole = harness.seconds(selection(noise, { model_prior = model_prior.uniform() }))
harness.row("nothing to prune (noise, uniform prior, d = 28)", harness.duration(nothing),
  "every model " .. harness.duration(whole), nothing / whole)
