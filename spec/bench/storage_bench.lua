-- Saving and loading beside plain copies of as many bytes, merging, and the balance of shards.

local harness = require "spec.bench.harness"
local varsel = require "varsel"

local model_prior, search = varsel.model_prior, varsel.search

local function storage_rows(label, fit)
  local file <close> = harness.scratch_file()
  local bytes = fit:to_bytes()
  local function row(verb, ours, plain)
    local seconds, other = harness.seconds(ours), plain and harness.seconds(plain)
    harness.row(("%s, %s (%.3g MB)"):format(verb, label, #bytes / 1e6), harness.duration(seconds),
      other and "plain " .. harness.duration(other), other and other / seconds)
  end
  row("save", function() fit:save(file.path) end, #bytes > 1e7 and function()
    assert(assert(io.open(file.path, "wb")):write(bytes)):close()
    assert(os.execute("sync " .. file.path))
  end)
  row("load", function() varsel.load(file.path) end, #bytes > 1e7 and function()
    local input <close> = assert(io.open(file.path, "rb"))
    input:read(#bytes)
  end)
  row("to_bytes", function() fit:to_bytes() end)
  row("load_bytes", function() varsel.load_bytes(bytes) end)
end

local function simulated(n, d, signals)
  local beta = {}
  for j = 1, signals do
    beta[j] = 1 / j
  end
  return varsel.simulate { n = n, d = d, beta = beta, correlation = 0.5 }.data
end

harness.heading "Saved fits"
storage_rows("Hald", varsel.select { data = varsel.read_csv "examples/data/hald.csv", formula = "y ~ ." })
storage_rows("1,000,000 x 20", varsel.select { data = simulated(1000000, 20, 3), formula = "y ~ ." })

local function balance_row(label, options, tolerance, count)
  local parts, most_models, models, most_seconds, seconds = {}, 0, 0, 0, 0
  options.formula, options.threads, options.search = "y ~ .", 1, search.exact { tolerance = tolerance }
  local started = os.clock()
  varsel.select(options)
  local whole = os.clock() - started
  for index = 1, count do
    options.search = search.exact { tolerance = tolerance, shard = { index = index, count = count } }
    started = os.clock()
    parts[index] = varsel.select(options)
    local own_seconds, own_models = os.clock() - started, parts[index]:diagnostics().models
    most_seconds, seconds = math.max(most_seconds, own_seconds), seconds + own_seconds
    most_models, models = math.max(most_models, own_models), models + own_models
  end
  label = ("%s, %d shards: "):format(label, count)
  harness.row(label .. "slowest shard", harness.duration(most_seconds), "unsharded " .. harness.duration(whole),
    whole / most_seconds)
  harness.row(label .. "largest over mean", ("%.2f in time"):format(most_seconds * count / seconds),
    ("%.2f in models"):format(most_models * count / models))
  harness.row(label .. "merge", harness.duration(harness.seconds(function() varsel.merge(parts) end, 3, os.clock)))
end

harness.heading "Shards, in processor time"
for _, count in ipairs { 7, 32 } do
  balance_row("all of 2^30", { data = simulated(200, 30, 5) }, 0, count)
  balance_row("fls, pruned", { data = varsel.read_csv "examples/data/fls.csv", model_prior = model_prior.loss(),
    coef_prior = varsel.coef_prior.g { g = "d2" } }, 1e-6, count)
end
