-- Every public call that has no benchmark of its own: on a small input, a usual one, and ten times
-- the usual. Growth is from usual to ten times, so a linear job shows about 10. The last column is
-- the time at the largest size over that of its floor. A word on the command line picks rows.

local harness = require "spec.bench.harness"
local varsel = require "varsel"

local model_prior, coef_prior, search = varsel.model_prior, varsel.coef_prior, varsel.search
local scratch <close> = harness.scratch_file()

local function seconds(action, input)
  return harness.seconds(function() action(input) end, 1, os.clock)
end

-- `prepare(size)` makes an input. A case is { label, function(input), name of a floor }, and a
-- floor is a function of the input too.
local function survey(title, sizes, prepare, floors, cases)
  local inputs, floor_seconds = {}, {}
  for _, case in ipairs(cases) do
    local label, action, floor = table.unpack(case)
    if (title .. label):find(arg[1] or "", 1, true) then
      if #inputs == 0 then
        harness.heading(("%-42s %9d %9d %9d  growth  over its floor"):format(title, table.unpack(sizes)))
        inputs = { prepare(sizes[1]), prepare(sizes[2]), prepare(sizes[3]) }
      end
      local small, usual, large = seconds(action, inputs[1]), seconds(action, inputs[2]), seconds(action, inputs[3])
      local gap = ""
      if floor then
        floor_seconds[floor] = floor_seconds[floor] or seconds(floors[floor], inputs[3])
        gap = ("%6.1fx %s"):format(large / floor_seconds[floor], floor)
      end
      print(("  %-40s %9s %9s %9s %7.1f %s"):format(label, harness.duration(small), harness.duration(usual),
        harness.duration(large), large / usual, gap))
    end
  end
end

local function list(count, item)
  local items = {}
  for i = 1, count do
    items[i] = item(i)
  end
  return items
end

local function simulated(n, d)
  return varsel.simulate { n = n, d = d, beta = { 0.6, -0.5, 0.4, 0.2 }, correlation = 0.5, threads = 1 }.data
end

local function select(data, formula, chosen_search)
  return varsel.select { data = data, formula = formula, search = chosen_search, threads = 1 }
end

-- What plain Lua takes to make as many values as a call must give or read.
local function lua_rows(input)
  local rows = {}
  for i = 1, input.n do
    rows[i] = { i, i, i, i, i, i, i, i, i, i }
  end
  return rows
end

local function lua_records(input)
  local record
  for i = 1, input.n do
    record = { a = i, b = i, c = i, d = i, e = i, f = i, g = i, h = i, j = i, k = i }
  end
  return record
end

local function lua_list(input)
  return table.move(input.numbers, 1, input.n, 1, {})
end

local TABLE_FLOORS = {
  copy = function(input) return input.bytes:sub(2) end,
  product = function(input) return input.transposed * input.x end,
  ["%.17g"] = function(input)
    local format = ("%.17g,"):rep(10)
    return list(input.n, function(i) return format:format(table.unpack(input.rows[i])) end)
  end,
  ["Lua rows"] = lua_rows,
  ["Lua records"] = lua_records,
  ["Lua list"] = lua_list,
}

local function tables(n)
  local rng, data = varsel.rng(1), simulated(n, 9)
  local input = { n = n, numbers = data:column "y", order = rng:permutation(n), names = data:names(), columns = {} }
  input.words = list(n, function() return "level " .. rng:integer(1, 5) end)
  input.records = list(n, function(i) return data:row(i) end)
  input.rows = list(n, function() return list(10, function() return rng:normal() end) end)
  for _, name in ipairs(input.names) do
    input.columns[name] = data:column(name)
  end
  input.x, input.data, input.mixed = varsel.matrix(input.rows), data, data:with("group", input.words)
  input.bytes, input.transposed = input.x:to_bytes(), input.x:transpose()
  return input
end

survey("Matrices and frames of 10 columns, by rows", { 20, 5000, 50000 }, tables, TABLE_FLOORS, {
  { "varsel.matrix(rows)", function(t) varsel.matrix(t.rows) end, "Lua rows" },
  { "varsel.matrix_from_bytes", function(t) varsel.matrix_from_bytes(t.bytes, t.n, 10) end, "copy" },
  { "matrix:to_bytes", function(t) t.x:to_bytes() end, "copy" },
  { "matrix:copy", function(t) t.x:copy() end, "copy" },
  { "matrix:transpose", function(t) t.x:transpose() end, "copy" },
  { "matrix + matrix", function(t) return t.x + t.x end, "copy" },
  { "matrix * list", function(t) return t.transposed * t.numbers end, "copy" },
  { "matrix:solve", function(t) t.x:solve(t.numbers) end, "product" },
  { "matrix:singular_values", function(t) t.x:singular_values() end, "product" },
  { "matrix:to_table", function(t) t.x:to_table() end, "Lua rows" },
  { "matrix:column", function(t) t.x:column(2) end, "Lua list" },
  { "matrix:shape, get, set, row", function(t) t.x:set(t.x:shape()[1], 1, t.x:get(1, 1) + t.x:row(2)[1]) end },
  { "tostring(matrix)", function(t) tostring(t.x) end },
  { "varsel.frame(columns)", function(t) varsel.frame(t.columns) end, "Lua rows" },
  { "varsel.frame(records)", function(t) varsel.frame(t.records) end, "Lua records" },
  { "varsel.frame(words)", function(t) varsel.frame { group = t.words } end, "Lua list" },
  { "frame:column, numbers", function(t) t.data:column "y" end, "Lua list" },
  { "frame:column, levels", function(t) t.mixed:column "group" end, "Lua list" },
  { "frame:with(list)", function(t) t.data:with("z", t.numbers) end, "Lua list" },
  { "frame:with(function)", function(t) t.data:with("z", function(row) return row.y end) end, "Lua records" },
  { "frame:filter", function(t) t.data:filter(function(row) return row.y > 0 end) end, "Lua records" },
  { "frame:take", function(t) t.data:take(t.order) end, "copy" },
  { "frame:sort", function(t) t.data:sort "y" end, "copy" },
  { "frame:head(all)", function(t) t.data:head(t.n) end, "copy" },
  { "frame:select, drop, names", function(t) t.data:select(t.names):drop("y"):names() end },
  { "frame:rows, row, levels", function(t) return t.mixed:row(t.mixed:rows()), t.mixed:levels "group" end },
  { "frame:write_csv", function(t) t.data:write_csv(scratch.path) end, "%.17g" },
  { "tostring(frame)", function(t) tostring(t.mixed) end },
  { "varsel.plot, points", function(t) varsel.plot { data = t.data, x = "x1", y = "y", kind = "points" } end },
  { "varsel.plot, lines", function(t) varsel.plot { data = t.mixed, x = "x1", y = "y", group = "group" } end },
  { "rng:permutation", function(t) varsel.rng(1):permutation(t.n) end, "Lua list" },
})

local function wide(d)
  local data = simulated(50, d)
  return { data = data, names = data:names(), record = data:row(1) }
end

survey("Frames of 50 rows, by columns", { 5, 500, 5000 }, wide, {}, {
  { "frame:select, drop", function(t) t.data:select(t.names):drop(t.names) end },
  { "frame:with(function)", function(t) t.data:with("z", function(row) return row.y end) end },
  { "frame:sort", function(t) t.data:sort "y" end },
  { "varsel.frame(records)", function(t) varsel.frame { t.record, t.record } end },
  { "tostring(frame)", function(t) tostring(t.data) end },
})

-- A fit keeps what it works out, so each call is on a new one. Making that is the first row.
local function first(method, ...)
  local arguments = { ... }
  return function(input)
    local fit = input.fit:with {}
    return fit[method](fit, table.unpack(arguments))
  end
end

local FIT_CASES = {
  { "fit:with{}, part of each row below", function(t) t.fit:with {} end },
  { "fit:with{ model_prior }", first("with", { model_prior = model_prior.loss() }) },
  { "tostring(fit)", function(t) tostring(t.fit:with {}) end },
  { "fit:terms, inclusion, error, diagnostics", function(t)
    return t.fit:terms(), t.fit:inclusion(), t.fit:inclusion_error(), t.fit:diagnostics()
  end },
  { "fit:size, size_table, prior", function(t)
    local fit = t.fit:with {}
    return fit:size(), fit:size_table(), fit:prior()
  end },
  { "fit:best, median_model, model", function(t) return t.fit:best(), t.fit:median_model(), t.fit:model "x1" end },
  { "fit:top(100)", first("top", 100) },
  { "fit:compare, 2 priors", first("compare", { model_prior.loss(), coef_prior.bic() }) },
  { "fit:sensitivity, 3 values", first("sensitivity", { c = { 5, 6, 7 } }) },
  { "fit:coef", first "coef" },
  { "fit:coef, median", first("coef", { estimator = "median" }) },
  { "fit:coef, predictive", first("coef", { estimator = "predictive" }) },
  { "fit:density", first("density", "x1") },
  { "fit:draws(1000)", first("draws", 1000) },
  { "fit:predict, one record, again", function(t) t.fit:predict(t.record) end },
  { "fit:residuals", first "residuals" },
  { "fit:score", function(t) t.fit:with {}:score(t.data) end },
  { "fit:cross_validate, 3 folds", first("cross_validate", { folds = 3 }) },
  { "fit:jointness", first "jointness" },
  { "fit:report", first "report" },
}
for _, kind in ipairs { "inclusion", "size", "models", "coef", "jointness", "residuals", "convergence" } do
  FIT_CASES[#FIT_CASES + 1] = { ("fit:plot(%q)"):format(kind), first("plot", kind) }
end
for _, case in ipairs(FIT_CASES) do
  case[3] = "select"
end

local FIT_FLOORS = { select = function(t) select(t.data, "y ~ .", t.search) end }

local function fitted(data, chosen_search)
  local fit, record = select(data, "y ~ .", chosen_search), data:row(1)
  fit:predict(record)
  return { data = data, search = chosen_search, record = record, fit = fit }
end

survey("Exact fits of 15 terms, by rows", { 40, 2000, 20000 }, function(n)
  return fitted(simulated(n, 15), search.exact())
end, FIT_FLOORS, FIT_CASES)

survey("Sampled fits of 200 rows, by terms", { 10, 100, 1000 }, function(d)
  return fitted(simulated(200, d), search.tempered { iterations = 1000 })
end, FIT_FLOORS, FIT_CASES)

local function with_groups(n)
  local rng = varsel.rng(1)
  local data = simulated(n, 6):with("group", list(n, function() return "level " .. rng:integer(1, 5) end))
  return { data = data, gaps = data:with("x1", function(row, i) return i % 10 == 0 and 0 / 0 or row.x1 end) }
end

survey("Formulas on 7 columns, by rows", { 40, 10000, 100000 }, with_groups, {
  numbers = function(t) select(t.data, "y ~ . - group") end,
}, {
  { "a factor", function(t) select(t.data, "y ~ .") end, "numbers" },
  { "transforms", function(t) select(t.data, "y ~ exp(x1) + I(x2^2) + log(abs(x3)) + x4 + x5 + x6") end, "numbers" },
  { "interactions", function(t) select(t.data, "y ~ x1 * group + x2 * x3") end, "numbers" },
  { "missing values", function(t) select(t.gaps, "y ~ . - group") end, "numbers" },
})

local function with_levels(levels)
  local data = simulated(2000, 6):with("group", function(_, i) return "level " .. i % levels end)
  return { data = data, x = varsel.matrix(2000, levels) + 1, transposed = varsel.matrix(levels, 2000) + 1 }
end

survey("A factor on 2,000 rows, by levels", { 3, 30, 300 }, with_levels, {
  product = TABLE_FLOORS.product,
}, {
  { "as a candidate", function(t) select(t.data, "y ~ .") end, "product" },
  { "in always, and fit:coef", function(t)
    varsel.select { data = t.data, formula = "y ~ .", always = "group", threads = 1 }:coef()
  end, "product" },
})

survey("Model priors, by terms", { 10, 1000, 10000 }, function(d)
  return { d = d, rng = varsel.rng(1), prior = model_prior.generalised_beta() }
end, {}, {
  { "prior:mean, variance", function(t) return t.prior:mean(t.d), t.prior:variance(t.d) end },
  { "prior:size_pmf", function(t) t.prior:size_pmf(t.d) end },
  { "prior:draw", function(t) t.prior:draw(t.d, t.rng) end },
  { "prior:parameters, calibrated", function(t) model_prior.generalised_beta { mean = 3, sd = 2 }:parameters(t.d) end },
  { "prior:plot, figure:save", function(t) t.prior:plot(t.d):save(scratch.path) end },
})

survey("Single values, by the argument", { 10, 1000, 10000 }, function(n)
  return { n = n, rng = varsel.rng(1), robust = coef_prior.robust(), cauchy = coef_prior.zellner_siow() }
end, {}, {
  { "robust:log_bf", function(t) t.robust:log_bf { n = t.n, k = 3, r2 = 0.5 } end },
  { "zellner_siow:log_bf", function(t) t.cauchy:log_bf { n = t.n, k = 3, r2 = 0.5 } end },
  { "rng:uniform, normal, integer", function(t) return t.rng:uniform(), t.rng:normal(), t.rng:integer(1, t.n) end },
  { "special.log_gamma, log_beta, log_choose", function(t)
    return varsel.special.log_gamma(t.n), varsel.special.log_beta(t.n, 3), varsel.special.log_choose(t.n, 3)
  end },
  { "special.log_incomplete_beta", function(t) varsel.special.log_incomplete_beta(0.5, t.n, t.n) end },
  { "special.lambert_w", function(t) varsel.special.lambert_w(t.n) end },
  { "limits, clock, instruction_sets", function()
    return varsel.limits(), varsel.clock(), varsel.instruction_sets()
  end },
})
