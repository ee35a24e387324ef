-- The processor time to make a summary of z-scores, whose correlations come from n rows of d columns.

local harness = require "spec.bench.harness"
local varsel = require "varsel"

local function unit_column(values)
  local mean, square = 0, 0
  for _, value in ipairs(values) do
    mean = mean + value / #values
  end
  for _, value in ipairs(values) do
    square = square + (value - mean) ^ 2
  end
  for i, value in ipairs(values) do
    values[i] = (value - mean) / math.sqrt(square)
  end
  return values
end

local function locus(n, d)
  local data = varsel.simulate { n = n, d = d, correlation = 0.9, beta = { 0.3 }, rng = varsel.rng(1) }.data
  local columns = {}
  for j = 1, d do
    columns[j] = unit_column(data:column("x" .. j))
  end
  local transposed = varsel.matrix(columns)
  local z = transposed * unit_column(data:column "y")
  for j, r in ipairs(z) do
    z[j] = r * math.sqrt((n - 2) / (1 - r * r))
  end
  return { z = z, correlation = transposed * transposed:transpose(), n = n }
end

harness.heading "Checking and factoring z-scores and their correlations"
for _, shape in ipairs { { 500, 1000 }, { 500, 5000 }, { 2500, 2000 } } do
  local options = locus(shape[1], shape[2])
  local seconds = harness.seconds(function()
    varsel.summary.z_scores(options)
  end, 3, os.clock)
  harness.row(("%d variants, of rank %d"):format(shape[2], math.min(shape[1] - 1, shape[2])), harness.duration(seconds))
end
