-- A small use of every feature, for a sandbox with files off. Each gives its results as text that
-- holds every bit and no timing. The C tests run them with each allocation failing, on threads,
-- after fork and under a German locale; wrong_arguments.lua damages their calls.
--
-- Keep each small: failing its allocations in turn costs the square of their number.

local model_prior, coef_prior, search = varsel.model_prior, varsel.coef_prior, varsel.search

local features = {}

-- The order of a table's keys changes from state to state, so their parts are summed.
local function digest(value)
  if type(value) == "number" then
    return value ~= value and "NaN" or string.pack("d", value)
  elseif type(value) ~= "table" then
    return tostring(value)
  end
  local sum = 0
  for key, item in pairs(value) do
    local text, hash = digest(key) .. digest(item), 0
    for i = 1, #text do
      hash = hash * 1000003 + text:byte(i)
    end
    sum = sum + hash * (hash >> 17)
  end
  return string.pack("j", sum)
end

local function feature(name, use)
  features[#features + 1] = { name = name, use = use, run = function() return digest(use()) end }
end

local CSV = "y,x1,x2,kind\n1.5,0.25,3,a\n2.75,1.5,1,b\n2.5,2.25,4,a\n4.25,3.5,1,c\n4.5,4.25,5,b\n"
  .. "6.75,5.5,9,c\n6.5,NA,2,a\n8.25,7.5,6,b\n9.5,8.25,5,c\n9.75,9.5,3,a\n"

local function small_fit(options)
  options = options or {}
  options.x = { { 1, 3.5 }, { 2, 1 }, { 3, 4 }, { 4, 1 }, { 5, 5 }, { 6, 9 }, { 7, 2 } }
  options.y = { 1.5, 2.75, 2.5, 4.25, 4.5, 6.75, 6.5 }
  return varsel.select(options)
end

local NEW = { { 1.5, 2 }, { 4, 0.5 } }

local function sampled_fit(options)
  options = options or {}
  options.search = search.metropolis { iterations = 40, chains = 2 }
  return small_fit(options)
end

local function formula_fit(formula, options)
  options = options or {}
  options.data, options.formula = varsel.parse_csv(CSV), formula
  return varsel.select(options)
end

-- Made once, for the features that are long enough without it.
local kept
local function kept_fit()
  kept = kept or small_fit()
  return kept
end

local function untimed(text)
  return (text:gsub("[%d.e-]+ m?s%f[%A]", ""):gsub("[%d.e-]+ seconds", ""))
end

feature("matrices", function()
  local a = varsel.matrix { { 2.5, 1 }, { 1, 3 }, { 0, 1 } }
  local b = varsel.matrix_from_bytes(a:to_bytes(), 2, 3):copy()
  b:set(1, 1, a:get(3, 2))
  return { a:shape(), a:row(1), a:column(2), a:solve { 1, 2, 3 }, a:singular_values(), varsel.matrix(1, 2),
    (-a * b / 2 + 1):to_table(), a:transpose() - b }
end)

feature("limits and versions", function()
  return { varsel.limits {}, varsel.version, varsel.instruction_sets(), varsel.clock() > 0 }
end)

feature("special functions", function()
  local special = varsel.special
  return { special.lambert_w(0.5), special.log_beta(2, 3.5), special.log_incomplete_beta(0.3, 2, 3.5),
    special.log_gamma(4.5), special.log_choose(9, 4) }
end)

feature("random numbers", function()
  local rng = varsel.rng(7)
  return { rng, rng:uniform(), rng:normal(), rng:integer(1, 6), rng:permutation(5) }
end)

feature("reading and writing CSV", function()
  local frame = varsel.parse_csv(CSV, { categorical = { "x2" } })
  return { frame, frame:to_csv(), varsel.parse_csv("a;b\n1,5;x\n", { separator = ";", decimal = "," }):row(1) }
end)

feature("titles and row labels", function()
  local frame = varsel.parse_csv "Trial 7\nrownames,x\na,1.5\n"
  return { frame:skipped(), frame:row_labels() }
end)

feature("making frames", function()
  local frame = varsel.frame({ x = { 1.5, 0 / 0 }, kind = { "b", "a" } }, { names = { "x", "kind" } })
  return { frame:names(), frame:rows(), frame:column "x", frame:row(2), frame:levels "kind", #frame,
    frame:doubts(), frame:rename { x = "size" }:names(),
    varsel.frame { { x = 1.25 }, { x = 2 } } }
end)

feature("changing frames", function()
  return varsel.parse_csv(CSV):with("z", function(row) return row.x2 / 4 end)
    :filter(function(row) return row.y > 2 end):sort "kind":take { 3, 1, 2 }:drop { "x1" }:select { "z", "kind" }
    :head(2)
end)

feature("asking a model prior", function()
  local prior = model_prior.loss { mean = 1.5 }
  return { prior, prior:log_mass(1, 4), prior:size_pmf(4), prior:size_table(4), prior:mean(4), prior:variance(4),
    prior:parameters(4), prior:draw(4, varsel.rng(1)) }
end)

for _, case in ipairs {
  { "loss", { c = function(d) return d / 4 end } },
  { "generalised_beta", { mean = 1, p = 2 } },
  { "generalized_beta", { p = 1.5, q = 2 } },
  { "hierarchical", { shape = 2.5, rate = 1 } },
  { "hierarchical", { log_density = function(c) return -c end } },
  { "beta_binomial", { mean = 1.5, variance = 1.25 } },
  { "scott_berger" },
  { "uniform" },
  { "bernoulli", { omega = 0.25 } },
  { "by_size", { log_weight = function(k) return -k / 2 end } },
} do
  feature("model prior " .. case[1], function()
    local prior = model_prior[case[1]](case[2])
    return { prior, prior:size_pmf(4) }
  end)
end

feature("a prior by order", function()
  local prior = model_prior.by_order { first = model_prior.uniform() }:truncate(3)
  local fit = formula_fit("y ~ x1 * x2 + kind", { model_prior = prior })
  return { fit:inclusion(), fit:prior() }
end)

feature("composed model priors", function()
  local prior = model_prior.mixture { { 0.25, model_prior.uniform() }, { 0.75, model_prior.loss() } }
  return { prior:hedged(0.1):truncate(2):size_pmf(4), small_fit { model_prior = prior:with_cost { x1 = 0.5 } }:prior() }
end)

feature("a diluted prior", function()
  return small_fit { model_prior = model_prior.loss():diluted(0.5) }:prior()
end)

for _, case in ipairs {
  { "robust", { a = 0.75, b = 1 } },
  { "g", { g = function(n) return n / 2 end } },
  { "hyper_g", { a = 3.5 } },
  { "hyper_g_n", { a = 3.5 } },
  { "zellner_siow", { scale = 0.5 } },
  { "intrinsic" },
  { "empirical_bayes" },
  { "bic" },
  { "aic" },
  { "g_mixture", { log_density = function(g) return -2 * math.log(1 + g) end } },
} do
  feature("coefficient prior " .. case[1], function()
    local prior = coef_prior[case[1]](case[2])
    return { prior, prior:log_bf { n = 20, k = 2, r2 = 0.5, d = 4 } }
  end)
end

feature("simulating", function()
  local drawn = varsel.simulate { n = 6, d = 2, correlation = { { 1, 0.5 }, { 0.5, 1 } }, rng = varsel.rng(1),
    model_prior = model_prior.bernoulli { omega = 0.9 }, coef_prior = coef_prior.robust() }
  return { drawn, varsel.simulate { n = 3, d = 2, beta = { 1.5 }, correlation = 0.5, sigma = 2 }.data:row(3) }
end)

feature("a search with fbf", function()
  return small_fit { coef_prior = coef_prior.fbf(), search = search.auto() }:inclusion()
end)

feature("a search from a formula", function()
  return formula_fit("y ~ kind + I(x1 / 2.5) * log(x2)", { always = { "kind" }, weights = "x2", heredity = "weak",
    search = search.exact { tolerance = 0 }, progress = function() end }):inclusion()
end)

feature("curves, conditions and the plot of an effect", function()
  local fit = formula_fit "y ~ ns(x1, 2) + poly(x2, 2) + I(x1 > x2 | kind == 'a')"
  return tostring(fit:plot("effect", { variable = "x1", at = { x1 = { 1, 2 } }, by = false }))
end)

feature("asking a fit", function()
  local fit = small_fit { names = { "a", "b" } }
  return { fit:terms(), fit:inclusion_error(), fit:size { level = 0.9 }, fit:size_table(), fit:best(),
    fit:median_model(), fit:model { "b" }, fit:top(3), fit:diagnostics().models }
end)

feature("doubts and equivalent terms", function()
  local x, y = {}, {}
  for i = 1, 9 do
    x[i] = { i, 2 * i, i % 2 }
    y[i] = 1e6 * i + i % 2 + i % 3 / 8
  end
  return varsel.select { x = x, y = y, coef_prior = coef_prior.fbf() }:diagnostics().notes
end)

feature("printing a fit", function()
  return untimed(tostring(small_fit()))
end)

feature("a fit's prior under heredity", function()
  return formula_fit("y ~ x1 * x2", { model_prior = model_prior.loss():with_cost { x1 = 0.5 } }):prior { level = 0.9 }
end)

for _, kind in ipairs { "tempered", "gibbs", "metropolis" } do
  feature("the sampler " .. kind, function()
    local sampler = search[kind] { iterations = 40, burn_in = 8, chains = 2 }
    local fit = formula_fit("y ~ kind + x1 * x2", { search = sampler })
    return { sampler, fit:inclusion(), fit:inclusion_error(), fit:best(), fit:diagnostics().r_hat }
  end)
end

feature("sampling to a precision, and reweighting", function()
  local fit = small_fit { search = search.tempered { precision = 0.2, chains = 2, start = { "x1" } } }
  return { untimed(tostring(fit)), fit:with { model_prior = model_prior.uniform() }:inclusion() }
end)

feature("estimates after sampling", function()
  local fit = sampled_fit()
  return { fit:coef(), fit:jointness(), fit:predict(NEW) }
end)

feature("estimates under fbf", function()
  local fbf = coef_prior.fbf()
  return { small_fit { coef_prior = fbf }:coef(), sampled_fit { coef_prior = fbf }:predict(NEW) }
end)

feature("coefficients", function()
  local fit = small_fit()
  return { fit:coef { level = 0.9, standardise = true }, fit:coef { estimator = "predictive" },
    fit:density("x1", { points = 3 }), fit:draws(3, { seed = 2 }) }
end)

feature("predictions", function()
  local fit = small_fit()
  return { fit:predict(NEW, { interval = "mean" }), fit:residuals { estimator = "best" },
    fit:score({ x = NEW, y = { 2.5, 4 } }, { estimator = "median" }) }
end)

feature("predictions from a formula", function()
  return formula_fit("log(y) ~ kind + sqrt(x1)", { always = "kind" })
    :predict({ x1 = { 1.5, 2 }, kind = { "a", "z" } }, { unseen = "missing" })
end)

feature("cross-validation", function()
  return small_fit():cross_validate { folds = 2, seed = 3 }
end)

feature("jointness", function()
  return small_fit():jointness { terms = { "x1", "x2" }, measure = "ley_steel" }
end)

feature("credible sets", function()
  return small_fit():credible_sets { coverage = 0.5, purity = 0 }
end)

feature("tables for a paper", function()
  local coefficients = small_fit():with { labels = { x1 = "A & B" } }:coef()
  return { coefficients:to_markdown(), coefficients:to_latex() }
end)

feature("comparing priors", function()
  local fit = small_fit()
  return { fit:with { model_prior = model_prior.uniform() }:inclusion(), fit:compare { model_prior.loss() },
    fit:sensitivity { c = { 0.5, 2 } } }
end)

feature("plotting a frame", function()
  return varsel.plot { data = varsel.parse_csv(CSV), x = "x1", y = "y", group = "kind", reference = 2.5 }:to_svg()
end)

feature("plotting a prior", function()
  return model_prior.loss():plot(4):to_svg()
end)

for _, case in ipairs {
  { "inclusion", { title = "A & B" } },
  { "credible_sets", { coverage = 0.5, purity = 0 } },
  { "size" },
  { "models", { models = 2 } },
  { "coef", { level = 0.9 } },
  { "coef", { term = "x1" } },
  { "jointness" },
  { "sensitivity", { c = { 0.5, 2 } } },
  { "residuals" },
  { "convergence" },
} do
  feature("plotting " .. case[1], function()
    return kept_fit():plot(case[1], case[2]):to_svg()
  end)
end

feature("plotting chains", function()
  return sampled_fit():plot "convergence"
end)

feature("a report", function()
  return untimed(kept_fit():report { title = "<Small>", sections = { "inclusion" } })
end)

-- Made once, since the features that use it are large enough without it.
local saved_fit, saved_bytes

local function fit_to_save()
  saved_fit = saved_fit or varsel.select { data = varsel.parse_csv(CSV), formula = "y ~ kind" }
  return saved_fit
end

feature("saving a fit", function()
  return #fit_to_save():to_bytes()
end)

feature("saving a wide fit without its rows", function()
  local x = { { 1, 4, 2, 7 }, { 3, 1, 5, 2 }, { 2, 8, 1, 1 }, { 6, 2, 4, 9 } }
  return #varsel.select { x = x, y = { 1, 3, 2, 7 } }:to_bytes { data = false }
end)

feature("loading a fit", function()
  saved_bytes = saved_bytes or fit_to_save():to_bytes()
  return varsel.load_bytes(saved_bytes):inclusion()
end)

local COUNTS = { x = { 1, 2, 3, 4, 5 }, y = { 0, 9, 1, 30, 6 }, family = "poisson" }

feature("a search for a binary response", function()
  return varsel.select { x = { 1, 2, 3, 4 }, y = { 0, 0, 1, 1 } }:diagnostics().notes
end)

feature("a search for counts", function()
  return varsel.select(COUNTS):with { family = "negative_binomial" }:inclusion()
end)

feature("a search for survival times", function()
  return formula_fit("Surv(y, I(x2 / x2)) ~ x2 + strata(kind)"):inclusion()
end)

feature("estimates for counts", function()
  local fit = varsel.select(COUNTS)
  return { fit:coef { exponentiate = true, standardise = true }, fit:draws(2), fit:residuals() }
end)

feature("survival curves", function()
  local data = { time = { 5, 3, 3, 8, 2, 9 }, status = { 1, 1, 1, 0, 1, 1 }, x = { 1, 2, 0, 2, 3, 1 } }
  local fit = varsel.select { data = data, formula = "Surv(time, status) ~ x" }
  return { fit:survival({ x = 1 }, { 1, 4 }), fit:residuals() }
end)

local saved_counts

feature("saving counts without their rows", function()
  saved_counts = saved_counts or varsel.select(COUNTS):to_bytes()
  return #varsel.load_bytes(saved_counts):to_bytes { data = false }
end)

feature("clusters", function()
  local fit = small_fit { cluster = { "a", "a", "b", "c", "d", "e", "e" } }
  return { fit:inclusion(), fit:best().r2 }
end)

feature("clustered survival times", function()
  local data = { time = { 5, 3, 3, 8, 2, 9 }, status = { 1, 1, 1, 0, 1, 1 }, x = { 1, 2, 0, 2, 3, 1 } }
  return varsel.select { data = data, formula = "Surv(time, status) ~ x", cluster = { 1, 1, 2, 3, 4, 4 } }:inclusion()
end)

feature("fixed effects", function()
  local fit = formula_fit("y ~ x2", { always = "kind", absorb = "kind" })
  return fit:predict({ x2 = 2, kind = "b" }, { estimator = "best" })
end)

feature("z-scores", function()
  local correlation = { { 1, 0.5, 1 }, { 0.5, 1, 0.5 }, { 1, 0.5, 1 } }
  local summary = varsel.summary.z_scores {
    z = { 4.25, 1.5, 4.25 }, correlation = correlation, n = 50, names = { "a", "b", "c" }, trust_signs = false,
  }
  return { summary:names(), tostring(summary), varsel.select { summary = summary, always = "b" }:inclusion() }
end)

feature("cross products", function()
  local xtx = varsel.parse_csv ",a,b\na,4,1\nb,1,9\n"
  return tostring(varsel.summary.cross_products {
    xtx = xtx, xty = { b = 2, a = 3 }, yty = 8, n = 9, x_means = { 1, 2 }, y_mean = 3,
  })
end)

feature("estimates", function()
  return tostring(varsel.summary.estimates { estimate = { 3, 1 }, covariance = { { 2, 1 }, { 1, 3 } }, n = 9, df = 5 })
end)

feature("merging shards", function()
  local function shard(index)
    return small_fit { search = search.exact { shard = { index = index, count = 2 }, average = true } }
  end
  return varsel.merge { shard(1), shard(2) }:inclusion()
end)

feature("merging chains", function()
  return varsel.merge { sampled_fit { seed = 1 }, sampled_fit { seed = 2 } }:inclusion()
end)

local PATH = "no such folder/refused"

for _, case in ipairs {
  { "reading CSV", function() varsel.read_csv(PATH, { na = "?" }) end },
  { "writing CSV", function() varsel.frame { x = { 1, 2 } }:write_csv(PATH) end },
  { "saving", function() kept_fit():save(PATH) end },
  { "loading", function() varsel.load(PATH) end },
  { "merging", function() varsel.merge { PATH } end },
  { "a report", function() kept_fit():report(PATH, { sections = { "size" } }) end },
  { "a figure", function() kept_fit():plot "size":save(PATH) end },
} do
  -- Any other error, such as a failed allocation, goes on to the caller.
  feature("no file for " .. case[1], function()
    local ok, message = pcall(case[2])
    if ok or not message:find("allow_files", 1, true) then
      error(ok and "a file was used" or message, 0)
    end
    return true
  end)
end

return features
