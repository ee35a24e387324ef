-- Villa and Lee, section 4.1 and Figures 3 to 6: how well each model prior finds the size of a
-- model drawn at random. Every posterior is exact, to within a certified share of its mass.
-- Usage: lua5.4 noninformative.lua [FOLDER] [--small] [--threads=N]
--
-- Each cell of the study is kept in FOLDER as a CSV file, so a second run only does what is left.

package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local common = require "common"
local varsel = require "varsel"

local EXPERIMENTS, BATCH = common.small and 4 or 250, 10
local ROWS, TERMS = { 50, 100 }, common.small and { 5, 10 } or { 5, 10, 15, 30 }
local OMEGAS = { 0.05, 0.15, 0.3, 0.5, 0.75 }
local SEARCH = varsel.search.exact { tolerance = 1e-3 }

-- One search serves all the priors, unless what it left out could matter to one of them.
local function run_experiment(cell, experiment)
  local started = os.clock()
  local truth = varsel.simulate {
    n = cell.n, d = cell.d, rng = varsel.rng(cell.seed + experiment),
    model_prior = varsel.model_prior.bernoulli { omega = cell.omega }, coef_prior = varsel.coef_prior.robust(),
  }
  local first = varsel.select {
    data = truth.data, formula = "y ~ .", model_prior = common.priors[1].prior, search = SEARCH, progress = false,
  }
  for _, entry in ipairs(common.priors) do
    local fit = first:with { model_prior = entry.prior }
    local size, best, diagnostics, now = fit:size(), fit:best(), fit:diagnostics(), os.clock()
    table.insert(cell.records, {
      experiment = experiment, prior = entry.label, size = #truth.terms,
      mean = size.mean, lower = size.lower, upper = size.upper,
      found = table.concat(best.terms, " ") == table.concat(truth.terms, " ") and 1 or 0,
      error_bound = diagnostics.error_bound, models = diagnostics.models, seconds = now - started,
    })
    started = now
  end
end

local function open_cell(n, d, omega)
  local code = ("n%d-d%d-omega%02.0f"):format(n, d, 100 * omega)
  local cell = {
    n = n, d = d, omega = omega, records = {},
    path = ("%s/noninformative-%s.csv"):format(common.folder, code), seed = tonumber((code:gsub("%D", ""))) * 1000,
  }
  local file <close> = io.open(cell.path)
  local saved = file and varsel.read_csv(cell.path)
  for i = 1, saved and saved:rows() or 0 do
    cell.records[i] = saved:row(i)
  end
  return cell
end

local function extend(cell, experiments)
  local done = #cell.records // #common.priors
  if done < experiments then
    for experiment = done + 1, experiments do
      run_experiment(cell, experiment)
    end
    varsel.frame(cell.records):write_csv(cell.path)
  end
end

local cells = {}
for _, n in ipairs(ROWS) do
  for _, d in ipairs(TERMS) do
    for _, omega in ipairs(OMEGAS) do
      table.insert(cells, open_cell(n, d, omega))
    end
  end
end
for done = 0, EXPERIMENTS - 1, BATCH do
  for _, cell in ipairs(cells) do
    extend(cell, math.min(done + BATCH, EXPERIMENTS))
  end
end

local STATISTICS = {
  coverage = function(record) return record.lower <= record.size and record.size <= record.upper and 1 or 0 end,
  error = function(record) return (record.mean - record.size) ^ 2 end,
  found = function(record) return record.found end,
}

-- A row for each cell, with the statistic's mean under each prior.
local function summarise(statistic)
  local names, rows = { "n", "d", "omega" }, {}
  for i, cell in ipairs(cells) do
    rows[i] = { cell.n, cell.d, cell.omega }
    for j, entry in ipairs(common.priors) do
      local sum = 0
      for experiment = 1, EXPERIMENTS do
        sum = sum + statistic(cell.records[(experiment - 1) * #common.priors + j])
      end
      names[j + 3], rows[i][j + 3] = entry.label, sum / EXPERIMENTS
    end
  end
  return common.tabulate(names, rows)
end

local coverage, errors = summarise(STATISTICS.coverage), summarise(STATISTICS.error)
common.show("Coverage of the 95% interval for the number of terms", coverage)
common.show("Mean squared error of the posterior mean of the number of terms", errors)
common.show("How often the most probable model is the true one", summarise(STATISTICS.found))

local function draw(number, results, n, options)
  options.data = results:filter(function(row) return row.n == n end)
  options.x, options.y, options.panel = "omega", { table.unpack(results:names(), 4) }, "d"
  options.x_label, options.title = "Share of terms in the true model, ω", "n = " .. n
  common.save("figure" .. number, varsel.plot(options))
end

for i, n in ipairs(ROWS) do
  draw(2 + i, coverage, n, { y_label = "Coverage", y_range = { 0, 1 }, reference = 0.95 })
  draw(4 + i, errors, n, { y_label = "Mean squared error", log = "y", free_y = true })
end

local seconds, bound, searches = 0, 0, 0
for _, cell in ipairs(cells) do
  for i = 1, EXPERIMENTS * #common.priors do
    local record, first = cell.records[i], cell.records[i - (i - 1) % #common.priors]
    seconds, bound = seconds + record.seconds, math.max(bound, record.error_bound)
    searches = searches + ((record == first or record.models ~= first.models) and 1 or 0)
  end
end
print(("\n%d data sets, %d searches, %.0f CPU-seconds; no posterior leaves out more than %.2g of its mass"):format(
  #cells * EXPERIMENTS, searches, seconds, bound))
