-- Credible sets beside those of susie and susie_rss (Debian's r-cran-susier), on the same simulated loci.
-- $BENCH_LOCI sets how many loci have susieR's genotypes; a twenty-fifth as many have 5,000 variants.

local harness = require "spec.bench.harness"
local varsel = require "varsel"

local LOCI = tonumber(os.getenv "BENCH_LOCI") or 100

-- The settings of docs/credible-sets.md.
local function credible_sets(options)
  options.model_prior = varsel.model_prior.loss()
  options.search = varsel.search.tempered { precision = 0.01 }
  options.threads = 1
  options.progress = false
  local frame = varsel.select(options):credible_sets()
  local sets = {}
  for i = 1, #frame do
    local row = frame:row(i)
    sets[row.set] = sets[row.set] or {}
    table.insert(sets[row.set], tonumber(row.term:match "%d+"))
  end
  return sets
end

local function output_of(command)
  local pipe = assert(io.popen(command))
  local output = pipe:read "a"
  assert(pipe:close(), "this failed: " .. command)
  return output
end

local function read_matrix(path, rows, columns)
  local file <close> = assert(io.open(path, "rb"))
  return varsel.matrix_from_bytes(file:read "a", rows, columns)
end

-- A method's results: its `seconds` in all, and its `sets` by locus.
local function results_of(run, method)
  run[method] = run[method] or { seconds = 0, sets = {} }
  return run[method]
end

local function run_susie(folder, genotypes, loci)
  local command = ("OPENBLAS_NUM_THREADS=1 Rscript spec/bench/fine_mapping.R %s %s %d"):format(folder, genotypes, loci)
  local run = { truth = {} }
  for kind, method, place, rest in output_of(command):gmatch "(%a+) (%S+) (%d+)([^\n]*)" do
    local locus = tonumber(place)
    local numbers = {}
    for word in rest:gmatch "%S+" do
      numbers[#numbers + 1] = tonumber(word)
    end
    if kind == "size" then
      run.n, run.d = numbers[1], numbers[2]
    elseif kind == "truth" then
      run.truth[locus] = numbers
    elseif kind == "seconds" then
      local results = results_of(run, method)
      results.seconds = results.seconds + numbers[1]
      results.sets[locus] = {}
    else
      table.insert(run[method].sets[locus], numbers)
    end
  end
  return run
end

local function time_locus(results, locus, find)
  collectgarbage()
  local started = os.clock()
  results.sets[locus] = find()
  results.seconds = results.seconds + os.clock() - started
end

local function run_varsel(folder, run)
  local x = read_matrix(folder .. "/x", run.n, run.d)
  local correlation = read_matrix(folder .. "/correlation", run.d, run.d)
  for locus = 1, #run.truth do
    local y = read_matrix(folder .. "/y" .. locus, run.n, 1)
    local z = read_matrix(folder .. "/z" .. locus, run.d, 1)
    time_locus(results_of(run, "varsel, rows"), locus, function()
      return credible_sets { x = x, y = y }
    end)
    time_locus(results_of(run, "varsel, z-scores"), locus, function()
      return credible_sets { summary = varsel.summary.z_scores { z = z, correlation = correlation, n = run.n } }
    end)
  end
end

-- A set is false if it holds no signal, and a signal is found if some set holds it.
local function tally(truth, results)
  local counts = { signals = 0, found = 0, false_sets = 0, sizes = {} }
  for locus, signals in ipairs(truth) do
    local is_signal = {}
    for _, variant in ipairs(signals) do
      is_signal[variant] = true
    end
    local is_found = {}
    for _, set in ipairs(results.sets[locus]) do
      local is_false = true
      for _, variant in ipairs(set) do
        is_found[variant] = true
        is_false = is_false and not is_signal[variant]
      end
      counts.false_sets = counts.false_sets + (is_false and 1 or 0)
      table.insert(counts.sizes, #set)
    end
    for _, variant in ipairs(signals) do
      counts.signals = counts.signals + 1
      counts.found = counts.found + (is_found[variant] and 1 or 0)
    end
  end
  table.sort(counts.sizes)
  return counts
end

local function compare(genotypes, loci)
  local folder = output_of "mktemp -d":match "[^\n]+"
  local run = run_susie(folder, genotypes, loci)
  run_varsel(folder, run)
  output_of("rm -r " .. folder)

  harness.heading(("Fine-mapping %d loci of %d people and %d variants, on one thread"):format(loci, run.n, run.d))
  local layout = "  %-18s %6s %11s %9s %14s %12s %14s"
  print(layout:format("", "Sets", "False sets", "Coverage", "Signals found", "Median size", "Time a locus"))
  for _, method in ipairs { "varsel, rows", "susie", "varsel, z-scores", "susie_rss" } do
    local counts = tally(run.truth, run[method])
    local sets = #counts.sizes
    print(layout:format(method, sets, counts.false_sets, ("%.3f"):format(1 - counts.false_sets / sets),
      counts.found .. " of " .. counts.signals, counts.sizes[(sets + 1) // 2],
      harness.duration(run[method].seconds / loci)))
  end
end

compare("susie", LOCI)
compare("mosaic", math.max(LOCI // 25, 1))
