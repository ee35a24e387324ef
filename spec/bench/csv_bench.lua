-- Reading and writing CSV beside R, peak memory, and the cost of very wide files.

local harness = require "spec.bench.harness"
local varsel = require "varsel"

local ROWS = math.tointeger(os.getenv "BENCH_ROWS" or 1000000)
local COLUMNS, BLOCK_ROWS = 20, 50000

-- A block of random rows, repeated: generating them all would take longer than the benchmark.
local function write_numbers(path, rows, columns, pattern)
  local file <close> = assert(io.open(path, "w"))
  local rng, cells, lines = varsel.rng(1), {}, {}
  for j = 1, columns do
    cells[j] = j == 1 and "y" or "x" .. j
  end
  file:write(table.concat(cells, ","), "\n")
  for i = 1, math.min(rows, BLOCK_ROWS) do
    for j = 1, columns do
      cells[j] = pattern:format(rng:normal())
    end
    lines[i] = table.concat(cells, ",") .. "\n"
  end
  for i = 1, rows do
    file:write(lines[(i - 1) % #lines + 1])
  end
end

-- How far reading raises the resident memory of a fresh process, in bytes.
local function peak_bytes(path)
  local script <close> = harness.scratch_file()
  assert(assert(io.open(script.path, "w")):write [[
    local function peak() return io.open("/proc/self/status"):read("a"):match "VmHWM:%s*(%d+)" * 1024 end
    local varsel = require "varsel"
    local before = peak()
    varsel.read_csv(...)
    print(peak() - before)]]):close()
  local pipe <close> = assert(io.popen(("%s %s %s"):format(arg[-1], script.path, path)))
  return pipe:read "n"
end

-- R caches each string that it has seen, so it too gains from the repeated rows.
local function r_seconds(path)
  return harness.r(('cat(system.time(read.csv("%s"))[["elapsed"]])'):format(path))[1]
end

local function tall(label, pattern)
  local file <close> = harness.scratch_file()
  write_numbers(file.path, ROWS, COLUMNS, pattern)
  local function read()
    return varsel.read_csv(file.path)
  end
  local ours, theirs = harness.seconds(read, 2), r_seconds(file.path)
  harness.row("read_csv, " .. label, harness.duration(ours), "R " .. harness.duration(theirs), theirs / ours)
  local processor = harness.seconds(read, 1, os.clock)
  harness.row("  processor time, all threads", harness.duration(processor), "", theirs / processor)
  local peak, held = peak_bytes(file.path), 8 * ROWS * COLUMNS
  harness.row("  peak memory", ("%.0f MB"):format(peak / 1e6), ("columns %.0f MB"):format(held / 1e6), peak / held)
  local part = read():head(ROWS // 10)
  harness.row("  to_csv, a tenth of the rows", harness.duration(harness.seconds(function()
    part:to_csv()
  end, 1)))
end

local function wide(columns)
  local file <close> = harness.scratch_file()
  write_numbers(file.path, 50, columns, "%.6g")
  local function per_column(label, action)
    local seconds = harness.seconds(action, 3, os.clock)
    harness.row(("%s, %d columns"):format(label, columns), harness.duration(seconds),
      harness.duration(seconds / columns) .. " a column")
  end
  per_column("read_csv", function()
    varsel.read_csv(file.path)
  end)
  -- Every term is parsed and expanded, then removed, so that the search costs nothing.
  local frame = varsel.read_csv(file.path)
  local terms = table.concat(frame:names(), " + ", 2)
  local formula = "y ~ " .. terms .. " - . + x2"
  per_column("a formula that names them all", function()
    varsel.select { data = frame, formula = formula }
  end)
end

harness.heading(("CSV of %d x %d numbers"):format(ROWS, COLUMNS))
tall("6 digits", "%.6g")
tall("17 digits", "%.17g")

harness.heading "Wide files of 50 rows"
for _, columns in ipairs { 5000, 20000, 80000 } do
  wide(columns)
end
