-- Whether the samplers' standard errors are honest, on problems whose exact answers are known. It
-- fails if two errors cover too seldom, or if a converged run is far off.

local calibration = require "spec.search.calibration"
local harness = require "spec.bench.harness"
local varsel = require "varsel"

local LEAST_COVERAGE = 0.93
local WORST_MISS = 0.05

local function report(label, tally)
  local coverage = ("%.1f%%, %.1f%%"):format(100 * tally.covered / tally.terms, 100 * tally.open_covered / tally.open)
  harness.row(("%s: %d of %d converged"):format(label, tally.converged, tally.runs), coverage,
    ("worst miss %.4f"):format(tally.worst_miss))
end

local function is_calibrated(method, settings, seeds)
  local search = varsel.search[method](settings)
  local whole = calibration.new_tally()
  for place, shape in ipairs(calibration.SHAPES) do
    local tally = calibration.new_tally()
    for seed = 1, seeds do
      calibration.run(shape, 1000 * place + seed, search, tally, whole)
    end
    report(method .. ", " .. shape, tally)
  end
  report(method .. ", all", whole)
  local coverage = math.min(whole.covered / whole.terms, whole.open_covered / whole.open)
  return coverage >= LEAST_COVERAGE and whole.worst_miss <= WORST_MISS
end

harness.heading "Calibration: how often two standard errors cover, for all terms and for those between 0.01 and 0.99"
local passed = is_calibrated("tempered", {}, 50)
passed = is_calibrated("gibbs", { precision = 0.01 }, 15) and passed
passed = is_calibrated("metropolis", { precision = 0.01 }, 15) and passed
assert(passed, "a sampler's errors are not calibrated")
