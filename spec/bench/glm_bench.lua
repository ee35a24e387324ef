-- Binary, count and survival responses, beside R's BAS, mombf, glm.fit and coxph.fit. All run on one thread under
-- BIC, which all of them have, and times are the processor's. A peer that R lacks is skipped.

local harness = require "spec.bench.harness"
local responses = require "spec.support.responses"
local varsel = require "varsel"

local ROWS, TERMS = 532, 12
local SEEDS = tonumber(os.getenv "BENCH_SEEDS") -- of every sampler; by default, the quicker ones have more
local OUR_RUNS = 40
local PART = os.getenv "BENCH_PART" -- "exact" or "sampling"; both by default

local function r_has(package)
  return harness.r(("cat(as.integer(requireNamespace('%s', quietly = TRUE)))"):format(package))[1] == 1
end

-- Runs R code that finds the data in `data`, and `seconds(expression)` to time with.
local function in_r(data, code)
  local file <close> = harness.scratch_file()
  data:write_csv(file.path)
  return harness.r(([[
    data <- read.csv("%s")
    x <- as.matrix(data[paste0("x", seq_len(sum(grepl("^x", names(data)))))])
    data <- cbind(data.frame(x), data[!grepl("^x", names(data))])
    seconds <- function(expression) sum(system.time(capture.output(expression))[1:2])
    %s
  ]]):format(file.path, code))
end

local function run(family, data, search, seed)
  return varsel.select {
    data = data,
    formula = responses.FORMULAS[family],
    family = family,
    coef_prior = varsel.coef_prior.bic(),
    model_prior = varsel.model_prior.scott_berger(),
    search = search,
    seed = seed,
    threads = 1,
    progress = false,
  }
end

local EVERY_MODEL = "for (m in seq_len(2^ncol(x) - 1)) {"
  .. " held <- x[, bitwAnd(m, 2^(seq_len(ncol(x)) - 1)) > 0, drop = FALSE]"
local BAS = "BAS::bas.glm(y ~ ., FAMILY(), data, betaprior = BAS::bic.prior(nrow(data)), "
local MOMBF = "mombf::modelSelection(data$y, cbind(1, x), family = 'FAMILY', priorCoef = mombf::bic(), "
  .. "includevars = c(TRUE, rep(FALSE, ncol(x))), center = FALSE, scale = FALSE, verbose = FALSE, "

local ENUMERATORS = {
  { name = "bas.glm", package = "BAS", code = BAS .. "method = 'deterministic', n.models = 2^ncol(x))" },
  { name = "mombf", package = "mombf", code = MOMBF .. "enumerate = TRUE)" },
  {
    name = "glm.fit",
    package = "stats",
    code = EVERY_MODEL .. "; glm.fit(cbind(1, held), data$y, family = FAMILY()) }",
  },
}
local COXPH = {
  name = "coxph.fit",
  package = "survival",
  code = "{ y <- survival::Surv(data$time, data$y); control <- survival::coxph.control(); " .. EVERY_MODEL
    .. "; survival::coxph.fit(held, y, NULL, NULL, NULL, control, NULL, 'efron', NULL, resid = FALSE) } }",
}

local function seconds_a_model(family, data, d)
  return harness.seconds(function()
    run(family, data, varsel.search.exact { tolerance = 0 })
  end, 5, os.clock) / 2 ^ d
end

local function enumerate(label, family, peers, options)
  local data = varsel.frame(responses.columns(family, ROWS, TERMS, options))
  local ours = seconds_a_model(family, data, TERMS)
  harness.row(label, harness.duration(ours))
  for _, peer in ipairs(peers) do
    if r_has(peer.package) then
      local code = ("invisible(loadNamespace('%s')); cat(seconds(%s))"):format(peer.package, peer.code)
      local theirs = in_r(data, (code:gsub("FAMILY", family)))[1] / 2 ^ TERMS
      harness.row("", "", peer.name .. " " .. harness.duration(theirs), theirs / ours)
    end
  end
end

local function bench_exact()
  harness.heading(("Every model of %d terms on %d rows: time a model"):format(TERMS, ROWS))
  enumerate("binomial", "binomial", ENUMERATORS)
  enumerate("poisson", "poisson", ENUMERATORS)
  enumerate("negative binomial", "negative_binomial", {})
  enumerate("cox", "cox", { COXPH })
  enumerate("cox, nearly all times tied", "cox", { COXPH }, { ties = 0.02 })

  harness.heading "Every model of 10 terms: time a model and a row"
  for _, family in ipairs { "binomial", "cox" } do
    for _, n in ipairs { 1000, 10000, 100000 } do
      local seconds = seconds_a_model(family, varsel.frame(responses.columns(family, n, 10)), 10)
      harness.row(("%s, %d rows"):format(family, n), harness.duration(seconds / n))
    end
  end
end

-- Each sets `inclusion`, after about as many fits at any d.
local SAMPLERS = {
  {
    name = "bas.glm",
    package = "BAS",
    runs = 4,
    code = "inclusion <- " .. BAS .. "method = 'MCMC', burnin.iterations = 2000, MCMC.iterations = 100000, "
      .. "n.models = 102000)$probne0[-1]",
  },
  {
    name = "mombf",
    package = "mombf",
    runs = 16,
    code = "inclusion <- " .. MOMBF .. "enumerate = FALSE, niter = 200000 / ncol(x))$margpp[-1]",
  },
}

local function inclusion_list(fit, d)
  local by_name = fit:inclusion()
  local list = {}
  for j = 1, d do
    list[j] = by_name["x" .. j]
  end
  return list
end

-- The mean time of some runs, and the summed variance of their inclusion probabilities. The spread of the runs
-- leaves out any bias, since mombf counts the intercept in its prior on size.
local function measure(d, count, one_run)
  local seconds, runs = 0, {}
  for seed = 1, count do
    local time, inclusion = one_run(seed)
    seconds = seconds + time / count
    runs[seed] = inclusion
  end
  local variance = 0
  for j = 1, d do
    local mean = 0
    for _, inclusion in ipairs(runs) do
      mean = mean + inclusion[j] / count
    end
    for _, inclusion in ipairs(runs) do
      variance = variance + (inclusion[j] - mean) ^ 2 / (count - 1)
    end
  end
  return seconds, variance
end

-- Every sampler remembers the models that it has fitted, so longer runs are cheaper than in proportion. Ours is
-- therefore timed at the peer's error, as nearly as its shortest run allows, and the rest is scaled.
local function compare_sampler(data, d, peer)
  local runs = SEEDS or peer.runs
  -- In one R process, since mombf's own generator takes no seed.
  local code = ("invisible(loadNamespace('%s')); for (run in 1:%d) cat(seconds(%s), inclusion, '')")
    :format(peer.package, runs, peer.code)
  local numbers = in_r(data, (code:gsub("FAMILY", "binomial")))
  local their_seconds, their_variance = measure(d, runs, function(seed)
    local first = (seed - 1) * (d + 1) + 1
    return numbers[first], table.move(numbers, first + 1, first + d, 1, {})
  end)
  local search = varsel.search.tempered { precision = math.sqrt(their_variance) / 2 }
  local seconds, variance = measure(d, SEEDS or OUR_RUNS, function(seed)
    local started = os.clock()
    local fit = run("binomial", data, search, seed)
    return os.clock() - started, inclusion_list(fit, d)
  end)
  local label = ("d = %d: our error is %.2g, and theirs %.2g"):format(d, math.sqrt(variance), math.sqrt(their_variance))
  local ratio = their_seconds * their_variance / (seconds * variance)
  harness.row(label, harness.duration(seconds), peer.name .. " " .. harness.duration(their_seconds), ratio)
end

local function bench_sampling(d)
  local data = varsel.frame(responses.columns("binomial", ROWS, d))
  for _, peer in ipairs(SAMPLERS) do
    if r_has(peer.package) then
      compare_sampler(data, d, peer)
    end
  end
end

if PART ~= "sampling" then
  bench_exact()
end
if PART ~= "exact" then
  harness.heading "Sampling logistic models: the ratio is of time times the summed variance of inclusion probabilities"
  bench_sampling(50)
  bench_sampling(500)
end
