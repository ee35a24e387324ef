-- Usage: lua5.4 cluster_check.lua FIT. The fit that examples/cluster merged is one machine's.

local varsel = require "varsel"

local options = dofile "examples/cluster/analysis.lua"
options.search = varsel.search.exact { tolerance = 1e-6 }
local whole, merged = varsel.select(options), varsel.load(arg[1])

local bound = whole:diagnostics().error_bound + merged:diagnostics().error_bound
assert(merged:diagnostics().converged and bound <= 2e-6)
for term, probability in pairs(whole:inclusion()) do
  assert(math.abs(probability - merged:inclusion()[term]) <= bound, term)
end
assert(table.concat(whole:best().terms, " ") == table.concat(merged:best().terms, " "))
