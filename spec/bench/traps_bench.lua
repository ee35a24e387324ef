-- How often the default search misses a hidden mode, and how often it then says that it converged.
-- $SEEDS sets the number of data sets of each shape, and $TRAPS a pattern that their labels must match.

local harness = require "spec.bench.harness"
local traps = require "spec.bench.traps"
local varsel = require "varsel"

local SEEDS = tonumber(os.getenv "SEEDS" or "10")
local PATTERN = os.getenv "TRAPS" or ""

local TWELVE = { 1, -1, 2, 1, -1, 0.5, 1, 1, -2, 1, -1, 1 }

local CASES = {
  { "product, 30 variables", traps.product { n = 500, d = 30, effect = 0.5 } },
  { "product, 50 variables", traps.product { n = 500, d = 50, effect = 0.5 } },
  { "product, far from centred", traps.product { n = 400, d = 40, effect = -0.6, offset = 10 } },
  { "product, weak heredity", traps.product { n = 500, d = 40, effect = 0.5, heredity = "weak" } },
  { "product, three at once", traps.product { n = 600, d = 30, effect = 0.6, count = 3 } },
  { "product of three", traps.product { n = 600, d = 14, effect = 0.7, order = 3 } },
  { "product with a factor", traps.factor_product { n = 450, d = 24, factors = 4, effect = 0.7 } },
  { "identity, 1000 x 800", traps.identity { n = 1000, d = 800, weights = { 1, 1 } } },
  { "identity, 500 x 480", traps.identity { n = 500, d = 480, weights = { 1, 1 } } },
  { "identity, 500 x 600", traps.identity { n = 500, d = 600, weights = { 1, 1 } } },
  { "identity of five", traps.identity { n = 1000, d = 800, weights = { 1, 1, 1, 1 } } },
  { "identity of 13, 600 x 700", traps.identity { n = 600, d = 700, weights = TWELVE } },
  { "identity, 400 x 3000", traps.identity { n = 400, d = 3000, weights = { 1, -2, 1 } } },
  { "identity, three at once", traps.identity { n = 400, d = 500, weights = { 1, -1 }, count = 3 } },
  { "identity among twins", traps.identity { n = 500, d = 420, weights = { 4, -4, 4, -4, 4, -4 }, twins = 0.98 } },
  { "identity with a factor", traps.factor_identity { n = 300, d = 400 } },
  { "suppressor pair, 150 x 2500", traps.identity { n = 150, d = 2500, weights = { -1 } } },
  { "crowded, 7 in 30 x 500", traps.crowded { n = 30, d = 500, effects = { 5, 5, 5, 5, 5, 5, 5 } } },
  { "crowded, 10 in 45 x 400", traps.crowded { n = 45, d = 400, effects = { 4, -4, 5, -5, 4, 4, -5, 4, -4, 5 } } },
}

harness.heading(("Hidden modes: misses in %d data sets, and processor time for each on one thread"):format(SEEDS))
for _, case in ipairs(CASES) do
  local label, trap = table.unpack(case)
  if label:find(PATTERN) then
    local missed, fooled, seconds = 0, 0, 0
    for seed = 1, SEEDS do
      local options, terms = trap(seed)
      options.threads = 1
      local started = os.clock()
      local fit = varsel.select(options)
      seconds = seconds + os.clock() - started
      if traps.is_missed(fit, terms) then
        missed = missed + 1
        fooled = fooled + (fit:diagnostics().converged and 1 or 0)
      end
    end
    harness.row(label, ("%d, %d converged"):format(missed, fooled), harness.duration(seconds / SEEDS))
  end
end
