-- Timing, R beside us, and the printed rows of the benchmarks.

local varsel = require "varsel"

local harness = {}

-- The least seconds per call over at least `rounds` (3) rounds of 50 ms or more. The clock is the
-- wall's, unless `clock` is given: os.clock counts processor time.
function harness.seconds(action, rounds, clock)
  clock = clock or varsel.clock
  local least = math.huge
  for _ = 1, rounds or 3 do
    collectgarbage()
    local calls, started = 0, clock()
    repeat
      action()
      calls = calls + 1
    until clock() - started >= 0.05
    least = math.min(least, (clock() - started) / calls)
  end
  return least
end

-- A scratch file that is removed when its <close> variable goes out of scope.
function harness.scratch_file()
  return setmetatable({ path = os.tmpname() }, {
    __close = function(self)
      os.remove(self.path)
    end,
  })
end

-- Runs R code on one thread and returns the numbers that it prints.
function harness.r(code)
  local script <close> = harness.scratch_file()
  assert(assert(io.open(script.path, "w")):write(code)):close()
  local pipe = assert(io.popen("OPENBLAS_NUM_THREADS=1 Rscript " .. script.path))
  local output = pipe:read "a"
  assert(pipe:close(), "R failed; the benchmarks need Debian's r-cran-bms")
  local numbers = {}
  for word in output:gmatch "%S+" do
    numbers[#numbers + 1] = tonumber(word)
  end
  return numbers
end

-- The path of a data file that cannot ship, if the folder $BENCH_DATA holds it.
function harness.outside_data(name)
  local path = (os.getenv "BENCH_DATA" or "") .. "/" .. name
  local file <close> = io.open(path)
  return file and path
end

function harness.duration(seconds)
  for _, unit in ipairs { { 1, "s" }, { 1e-3, "ms" }, { 1e-6, "us" } } do
    if seconds >= unit[1] then
      return ("%.3g %s"):format(seconds / unit[1], unit[2])
    end
  end
  return ("%.3g ns"):format(seconds * 1e9)
end

function harness.heading(title)
  print("\n" .. title)
end

-- One result: what was timed, our figure, and optionally the other's and the ratio.
function harness.row(label, ours, other, ratio)
  local times = ratio and (ratio >= 100 and "%.0fx" or "%.3gx"):format(ratio)
  print(("  %-58s %12s %24s %9s"):format(label, ours, other or "", times or ""))
end

return harness
