-- A host's calls beside the same jobs from a script. The host lends its arrays and sets every limit;
-- the script has no limits. A ratio above 1 means that the host is faster.

local varsel = require "varsel"
local harness = require "spec.bench.harness"
local host = require "bench_host"

local problem = dofile "spec/host/problem.lua"

local function compare(label, by_host, by_script)
  local ours, theirs = math.huge, math.huge
  for _ = 1, 3 do
    assert(host.limit(true))
    ours = math.min(ours, harness.seconds(by_host, 2, os.clock))
    assert(host.limit(false))
    theirs = math.min(theirs, harness.seconds(by_script, 2, os.clock))
  end
  harness.row(label, harness.duration(ours), "script " .. harness.duration(theirs), theirs / ours)
end

harness.heading "A host's calls, in processor time"

for _, shape in ipairs { { 100, 10 }, { 200, 24 }, { 500000, 16 } } do
  local n, d = table.unpack(shape)
  local options = problem { n = n, d = d, threads = 1 }
  local y, by_column, by_row = options.y:to_bytes(), options.x:to_bytes(), options.x:transpose():to_bytes()
  for _, layout in ipairs { { "column-major", by_column }, { "row-major", by_row, true } } do
    compare(("select, n = %d, d = %d, %s loan"):format(n, d, layout[1]), function()
      varsel.select { x = host.lend(layout[2], n, d, layout[3]), y = host.lend(y, n, 1), search = options.search,
        threads = 1 }
    end, function()
      varsel.select(options)
    end)
  end
end

local frame = varsel.frame { x = varsel.matrix(1000000, 1) }
compare("sum a column of 1,000,000", function()
  return host.sum(frame, "x")
end, function()
  local total = 0
  for _, value in ipairs(frame:column "x") do
    total = total + value
  end
  return total
end)
