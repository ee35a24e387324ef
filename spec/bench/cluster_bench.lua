-- What `cluster` does for simulated panels, and what it costs: lua5.4 cluster_bench.lua [PANELS]
--
-- A panel has 20 years of each unit. Its 30 columns and its errors have variance 1, and all persist (AR 0.8). Five
-- columns have effects. A term is reported if its inclusion is above 1/2.

local harness = require "spec.bench.harness"
local varsel = require "varsel"

local PANELS = tonumber(arg[1] or 100)
local YEARS, PERSISTENCE = 20, 0.8
local EFFECTS = { 0.5, -0.5, 0.4, -0.4, 0.3 }

local function persistent(rng, sizes)
  local values = {}
  for _, size in ipairs(sizes) do
    local value = rng:normal()
    for _ = 1, size do
      values[#values + 1] = value
      value = PERSISTENCE * value + math.sqrt(1 - PERSISTENCE ^ 2) * rng:normal()
    end
  end
  return values
end

-- The treatment is given to whole units, and has an effect of 0.5.
local function panel(rng, case)
  local sizes, unit, treated = {}, {}, {}
  for g = 1, case.units do
    sizes[g] = case.uneven and math.ceil(YEARS * math.exp(rng:normal() - 0.5)) or YEARS
    for _ = 1, sizes[g] do
      unit[#unit + 1] = g
      treated[#unit] = g % 2
    end
  end
  local y = persistent(rng, sizes)
  local columns = { unit = unit, treated = treated, y = y }
  for j = 1, case.columns do
    local x = persistent(rng, sizes)
    columns["x" .. j] = x
    for i = 1, EFFECTS[j] and #y or 0 do
      y[i] = y[i] + EFFECTS[j] * x[i]
    end
  end
  for i = 1, #y do
    y[i] = y[i] + 0.5 * treated[i]
    y[i] = case.binary and (y[i] > 0 and 1 or 0) or y[i]
  end
  return varsel.frame(columns)
end

local function add_fit(totals, fit)
  local coefficients = fit:coef()
  for i = 2, coefficients:rows() do
    local row = coefficients:row(i)
    local effect = row.term == "treated" and 0.5 or EFFECTS[tonumber(row.term:match "%d+")]
    local covers = effect and row.lower <= effect and effect <= row.upper and 1 or 0
    if row.term == "treated" then
      totals.treated = totals.treated + covers
    elseif effect then
      totals.lost = totals.lost + (row.inclusion > 0.5 and 0 or 1)
      totals.covered = totals.covered + covers
    elseif row.inclusion > 0.5 then
      totals.invented = totals.invented + 1
    end
  end
end

local function describe(totals, case)
  local terms = ("%5.2f %5.2f"):format(totals.invented / PANELS, totals.lost / PANELS)
  if case.binary then -- whose true log odds ratios are not the effects
    return terms .. "     -     -"
  end
  return terms .. (" %4.0f%% %4.0f%%"):format(100 * totals.covered / PANELS / #EFFECTS, 100 * totals.treated / PANELS)
end

harness.heading(("Over %d panels: false terms and true terms lost in each; coverage of the effects, and of `always`")
  :format(PANELS))
print(("  %-34s %23s   %23s"):format("", "without cluster", "with"))
for _, case in ipairs {
  { units = 30, columns = 15 },
  { units = 30, columns = 28 },
  { units = 60, columns = 30 },
  { units = 200, columns = 30 },
  { units = 30, columns = 15, uneven = true },
  { units = 60, columns = 30, uneven = true },
  { units = 200, columns = 30, uneven = true },
  { units = 60, columns = 10, binary = true },
} do
  local rng = varsel.rng(case.units)
  local plain = { invented = 0, lost = 0, covered = 0, treated = 0 }
  local clustered = { invented = 0, lost = 0, covered = 0, treated = 0 }
  for _ = 1, PANELS do
    local options = {
      data = panel(rng, case), formula = "y ~ . - unit", always = "treated", progress = false,
      search = case.columns > 15 and varsel.search.gibbs { iterations = 1000, chains = 2 } or nil,
    }
    add_fit(plain, varsel.select(options))
    options.cluster = "unit"
    add_fit(clustered, varsel.select(options))
  end
  local label = ("%d %sunits, %d columns%s"):format(case.units, case.uneven and "uneven " or "", case.columns,
    case.binary and ", binary" or "")
  print(("  %-34s %s   %s"):format(label, describe(plain, case), describe(clustered, case)))
end

harness.heading "A million rows and 30 columns, in processor time"
local ROWS = 1000000
local data = varsel.simulate { n = ROWS, d = 30, beta = EFFECTS, rng = varsel.rng(1) }.data

local function seconds(frame, cluster)
  return harness.seconds(function()
    varsel.select { data = frame, formula = "y ~ .", cluster = cluster, threads = 1, progress = false }
  end, 3, os.clock)
end

local plain = seconds(data)
local shuffled = varsel.rng(2):permutation(ROWS)
for _, case in ipairs {
  { "50,000 clusters, one after another", function(i) return (i - 1) // 20 end },
  { "50,000 clusters, year after year", function(i) return i % 50000 end },
  { "50,000 clusters, in random order", function(i) return shuffled[i] % 50000 end },
  { "50 clusters, one after another", function(i) return (i - 1) // 20000 end },
  { "50 clusters, in random order", function(i) return shuffled[i] % 50 end },
  { "500,000 pairs", function(i) return (i - 1) // 2 end },
} do
  local units = {}
  for i = 1, ROWS do
    units[i] = case[2](i)
  end
  local clustered = seconds(data:with("unit", units), "unit")
  harness.row(case[1], harness.duration(clustered), "plain: " .. harness.duration(plain), clustered / plain)
end
