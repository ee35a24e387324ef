-- How far certified pruning reaches in a minute on two threads. It takes several minutes, so
-- `make bench` leaves it out. Usage: LUA_CPATH='build/?.so' lua5.4 spec/bench/frontier.lua

local harness = require "spec.bench.harness"
local varsel = require "varsel"

local BUDGET, GLIMPSE, STEP = 60, 1.5, 5

local function selection(data, settings, progress)
  return varsel.select {
    data = data, formula = "y ~ .", threads = 2, progress = progress,
    search = varsel.search.exact { tolerance = 1e-6 }, model_prior = settings.model_prior,
  }
end

-- The seconds that a search would take, judged from its first moments.
local function forecast(data, settings)
  local started, seconds = varsel.clock(), math.huge
  local first_share, first_time
  local finished = pcall(selection, data, settings, function(share)
    local now = varsel.clock()
    if share > 0 and not first_share then
      first_share, first_time = share, now
    elseif first_share and share > first_share and now - first_time > GLIMPSE then
      seconds = now - started + (now - first_time) * (1 - share) / (share - first_share)
      error "seen enough"
    end
    assert(now - started < 4 * GLIMPSE)
  end)
  return finished and varsel.clock() - started or seconds
end

local function simulated(d, correlation)
  local beta = { 0.5, -0.5, 0.4, -0.4, 0.3, -0.3, 0.2, -0.2 }
  return varsel.simulate { n = 1000, d = d, correlation = correlation, beta = beta, rng = varsel.rng(1) }.data
end

harness.heading "The largest d certified to 1e-6 in a minute: n = 1000, 8 signals, the robust prior"
for _, case in ipairs {
  { label = "independent columns, c = log d", correlation = 0, from = 80, model_prior = varsel.model_prior.loss() },
  { label = "correlation 0.5, c = log d", correlation = 0.5, from = 65, model_prior = varsel.model_prior.loss() },
  { label = "independent columns, the default model prior", correlation = 0, from = 45 },
} do
  local d = case.from
  while forecast(simulated(d + STEP, case.correlation), case) < BUDGET do
    d = d + STEP
  end
  local seconds = selection(simulated(d, case.correlation), case, false):diagnostics().seconds
  harness.row(case.label, "d = " .. d, harness.duration(seconds))
end
local fls = forecast(varsel.read_csv "examples/data/fls.csv", {})
harness.row("fls.csv under the default priors, forecast", "d = 41", harness.duration(fls))
