-- Everything that can take long. Each `prepare` makes its input, and returns the call to cancel,
-- which should last well over 100 ms.

local problem = dofile "spec/host/problem.lua"
local model_prior, coef_prior, search = varsel.model_prior, varsel.coef_prior, varsel.search

local operations = {}

-- `make` gives the first argument of `call`; the others follow.
local function operation(name, call, make, ...)
  local rest = table.pack(...)
  operations[#operations + 1] = {
    name = name,
    prepare = function()
      local first = make()
      return function()
        return (type(call) == "string" and first[call] or call)(first, table.unpack(rest, 1, rest.n))
      end
    end,
  }
end

local function given(value)
  return function() return value end
end

local function noise(n, d)
  return function() return problem { n = n, d = d }.x end
end

local function selection(options)
  return function() return problem(options) end
end

local function csv_text()
  return "y,x,kind\n" .. ("1.25,0.333333333,a\n-7.5,12.0625,b\n3,1e-3,c\n"):rep(1000000)
end

local function long_frame()
  return varsel.parse_csv(csv_text())
end

operation("matrix of zeros", varsel.matrix, given(6000), 6000)
operation("transpose", "transpose", noise(4000, 4000))
operation("matrix product", function(a) return a * a end, noise(3000, 3000))
operation("solve", function(a) return a:solve(a:column(1)) end, noise(3000, 3000))
operation("singular values", "singular_values", noise(2500, 2500))
operation("matrix to table", "to_table", noise(200000, 20))

operation("clusters", varsel.select, function()
  local options = problem { n = 1500, d = 600 }
  options.cluster = varsel.rng():permutation(1500)
  return options
end)

operation("z-scores", varsel.summary.z_scores, function()
  local correlation, z = varsel.matrix(3000, 3000), {}
  for j = 1, 3000 do
    correlation:set(j, j, 1)
    z[j] = math.sin(j)
  end
  return { z = z, correlation = correlation, n = 10000 }
end)

operation("permutation", "permutation", varsel.rng, 4000000)
operation("hierarchical prior", "size_pmf", given(model_prior.hierarchical { shape = 2, rate = 1 }), 100000)
operation("generalised beta prior", "size_pmf", given(model_prior.generalised_beta { p = 2.5, q = 1.5 }), 1000000)
operation("simulate", varsel.simulate, given { n = 500000, d = 50, beta = { 1 }, correlation = 0.5, threads = 1 })

operation("parse CSV", varsel.parse_csv, csv_text)
operation("write CSV", "to_csv", long_frame)
operation("sort a frame", "sort", long_frame, "x")
operation("filter a frame", "filter", long_frame, given(true))
operation("compute a column", "with", long_frame, "z", given(1))
operation("plot a frame", function(data)
  return varsel.plot { data = data, x = "x1", y = "y", kind = "points" }:to_svg()
end, function() return varsel.simulate { n = 500000, beta = { 1 } }.data end)

operation("design from a formula", function(data)
  return varsel.select { data = data, formula = "y ~ kind * log(x)" }
end, long_frame)
operation("reduce tall data", varsel.select, selection { n = 1000000, d = 20, threads = 1 })
operation("exact search", varsel.select, selection { n = 100, d = 36, threads = 1 })
operation("exact search on two threads", varsel.select, selection { n = 100, d = 36, threads = 2 })
operation("pruned search", varsel.select,
  selection { n = 100, d = 40, threads = 1, search = search.exact(), model_prior = model_prior.uniform() })
operation("exact search with an integrated prior", varsel.select,
  selection { n = 100, d = 36, threads = 1, coef_prior = coef_prior.zellner_siow() })
operation("exact search with fbf", varsel.select,
  selection { n = 100, d = 22, threads = 1, coef_prior = coef_prior.fbf() })
operation("reduce wide data", varsel.select, selection { n = 8000, d = 1000, threads = 1, search = search.auto(),
  model_prior = model_prior.uniform():truncate(2) })
operation("many terms, few rows", varsel.select, selection { n = 50, d = 1000, threads = 1, search = search.auto(),
  model_prior = model_prior.uniform():truncate(3) })

for _, kind in ipairs { "tempered", "gibbs", "metropolis" } do
  operation(kind .. " sampler", varsel.select,
    selection { n = 200, d = 1000, threads = 1, search = search[kind] { iterations = 10000000 } })
end
operation("sampler with large models, on two threads", varsel.select, selection { n = 1000, d = 600, threads = 2,
  search = search.tempered { precision = 1e-6 }, model_prior = model_prior.bernoulli { omega = 0.99 } })
operation("sampler on very wide data", varsel.select,
  selection { n = 200, d = 20000, threads = 1, search = search.auto() })
operation("sampler with fbf", varsel.select,
  selection { n = 200, d = 150, threads = 1, search = search.auto(), coef_prior = coef_prior.fbf() })

-- Noise whose response is 0 or 1 in a fixed pattern.
local function events(options)
  return function()
    local rows = options.n
    local pattern = string.pack("ddddd", 0, 1, 1, 0, 0)
    problem(options).y = varsel.matrix_from_bytes(pattern:rep(rows // 5), rows, 1)
    return options
  end
end

operation("logistic fits to tall data", varsel.select, events { n = 400000, d = 12, threads = 1 })
operation("negative binomial search on two threads", varsel.select,
  events { n = 200, d = 22, threads = 2, family = "negative_binomial" })
operation("Cox search", function(data)
  return varsel.select { data = data, formula = "Surv(y, status) ~ .", search = search.exact { tolerance = 0 } }
end, function()
  return varsel.simulate { n = 20000, d = 16, beta = { 0.1 } }.data:with("status", given(1))
end)

operation("absorbing two factors that are linked in a chain", varsel.select, function()
  local rows = 60000
  local first, second = {}, {}
  for row = 1, rows do
    first[row] = row // 4
    second[row] = (row + 2) // 4
  end
  local data = varsel.simulate { n = rows, d = 2, beta = { 1 } }.data:with("a", first):with("b", second)
  return { data = data, formula = "y ~ x1 + x2", always = { "factor(a)", "factor(b)" }, threads = 1 }
end)

local function fit()
  return varsel.select(problem { n = 100, d = 26, threads = 1 })
end

operation("top models", "top", fit, 100000)
operation("refit", "with", fit, { coef_prior = coef_prior.hyper_g_n() })

operation("second pass", "coef", fit)
operation("second pass with fbf", "coef", function()
  return varsel.select(problem { n = 100, d = 18, threads = 1, coef_prior = coef_prior.fbf() })
end)
operation("sensitivity", "sensitivity", function()
  return fit():with { search = search.tempered { iterations = 20000 } }
end)
operation("cross-validation", "cross_validate", fit, { folds = 100 })

-- Every model has weight, and their average is ready.
local function diffuse_fit()
  local prior = model_prior.bernoulli { omega = 0.9 }
  local diffuse = varsel.select(problem { n = 100, d = 16, threads = 1, model_prior = prior })
  diffuse:coef()
  return diffuse
end

-- Asks a fit about 200,000 new rows.
local function on_new_rows(name, ask)
  operation(name, function(both) return ask(both.fit, both.new) end, function()
    return { fit = diffuse_fit(), new = problem { n = 200000, d = 16 } }
  end)
end

on_new_rows("predict", function(diffuse, new) return diffuse:predict(new.x) end)
on_new_rows("score", function(diffuse, new) return diffuse:score { x = new.x, y = new.y } end)
operation("density", "density", diffuse_fit, "x1", { points = 100000 })
operation("draws", "draws", diffuse_fit, 1000000)

local function wide_fit()
  return varsel.select(problem { n = 300, d = 1000, threads = 1, search = search.tempered { iterations = 2000 } })
end

operation("coefficients after sampling", "coef", wide_fit)
operation("jointness", function(wide) return wide:jointness { terms = wide:terms() } end, wide_fit)
operation("plot the models", "plot", wide_fit, "models", { models = 1000, count = 1000 })
operation("report", "report", wide_fit)
operation("plot the residuals", "plot", function() return varsel.select(problem { n = 500000, d = 3 }) end, "residuals")
operation("prior under tangled heredity", "prior", function()
  return varsel.select { data = varsel.simulate { n = 30, d = 12, beta = { 1 } }.data, formula = "y ~ .^3",
    search = search.metropolis { iterations = 100 }, threads = 1 }
end)

local function tall_fit(index)
  return varsel.select(problem { n = 400000, d = 20, search = search.exact { shard = { index or 1, 2 } } })
end

operation("save a fit", "to_bytes", tall_fit)
operation("save a wide fit without its rows", "to_bytes", function()
  local brief = search.gibbs { iterations = 1, chains = 1 }
  return varsel.select(problem { n = 1000, d = 2500, threads = 1, search = brief })
end, { data = false })
operation("load a fit", varsel.load_bytes, function() return tall_fit():to_bytes() end)
operation("merge many shards", varsel.merge, function()
  local first, second, parts = tall_fit(1), tall_fit(2), {}
  for i = 1, 2000 do
    parts[i] = i == 1 and first or second
  end
  return parts
end)

return operations
