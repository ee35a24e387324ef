-- Fixed effects: a panel of 400,000 rows, with 40,000 units that each have 10 of 30 years. Times are the
-- processor's, on one thread, and the ratios are to the same fit without fixed effects.

local harness = require "spec.bench.harness"
local varsel = require "varsel"

local UNITS, ROWS_EACH, YEARS, FIRMS = 40000, 10, 30, 5000
local TERMS = tonumber(os.getenv "BENCH_TERMS") or 10
local ROWS = UNITS * ROWS_EACH

local function make_panel()
  local rng = varsel.rng(1)
  local unit, year, firm = {}, {}, {}
  for number = 1, UNITS do
    local first_year = rng:integer(0, YEARS - ROWS_EACH)
    local employer = rng:integer(1, FIRMS)
    for period = 1, ROWS_EACH do
      employer = rng:uniform() < 0.1 and rng:integer(1, FIRMS) or employer
      table.insert(unit, "u" .. number)
      table.insert(year, 1990 + first_year + period)
      table.insert(firm, "f" .. employer)
    end
  end
  local data = varsel.simulate { n = ROWS, d = TERMS, beta = { 0.1, 0.05 }, rng = rng }.data
  return data:with("unit", unit):with("year", year):with("firm", firm)
end

local data = make_panel()

local function selection(options)
  options.data = data
  options.formula = "y ~ . - unit - year - firm"
  options.threads = 1
  options.progress = false
  return function()
    return varsel.select(options)
  end
end

local function seconds(action)
  return harness.seconds(action, 5, os.clock)
end

-- What a call allocates for Lua's collector, which is stopped meanwhile.
local function megabytes(action)
  collectgarbage()
  collectgarbage "stop"
  local before = collectgarbage "count"
  action()
  local used = collectgarbage "count" - before
  collectgarbage "restart"
  return used / 1024
end

local BOTH = { "unit", "factor(year)" }

harness.heading(("Fixed effects, with %d terms and %.0f MB of data"):format(TERMS, ROWS * (TERMS + 3) * 8 / 2 ^ 20))
local plain = seconds(selection {})
local clustered = seconds(selection { cluster = "unit" })
harness.row("without them", harness.duration(plain))
harness.row("without them, clustered by unit", harness.duration(clustered))
for _, case in ipairs {
  { "units", { always = "unit" }, plain },
  { "units and years", { always = BOTH }, plain },
  { "units and years, clustered by unit", { always = BOTH, cluster = "unit" }, clustered },
  { "units and 5,000 firms", { always = { "unit", "firm" } }, plain },
} do
  local action = selection(case[2])
  local taken = seconds(action)
  harness.row(case[1], harness.duration(taken), ("%.0f MB"):format(megabytes(action)), taken / case[3])
end

local fit = selection { always = BOTH }()
harness.row("predicting every row, with intervals", harness.duration(seconds(function() fit:predict(data) end)))
harness.row("residuals", harness.duration(seconds(function() fit:residuals() end)))
harness.row("printing", harness.duration(seconds(function() return tostring(fit) end)))
