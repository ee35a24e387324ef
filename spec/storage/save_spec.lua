local saved = require "spec.support.saved"
local support = require "spec.support"
local varsel = require "varsel"

local model_prior, coef_prior, search = varsel.model_prior, varsel.coef_prior, varsel.search
local fails = support.fails

local hald = support.example "hald"
local births = support.example("birthwt", { categorical = { "race" } })

local function on_hald(options)
  options.data, options.formula = hald, "y ~ ."
  return varsel.select(options)
end

local function reloaded(fit)
  return varsel.load_bytes(fit:to_bytes())
end

-- CSV writes every bit of a number.
local function answers(fit, new)
  return {
    tostring(fit), fit:terms(), fit:inclusion(), fit:inclusion_error(), fit:size(), fit:prior(), fit:top(7),
    fit:median_model(), fit:diagnostics(), fit:size_table():to_csv(), fit:coef():to_csv(),
    fit:predict(new):to_csv(), fit:residuals():to_csv(), fit:draws(5):to_csv(), fit:jointness():to_csv(),
    fit:score(new).log_score, fit:with { model_prior = model_prior.scott_berger() }:inclusion(),
  }
end

local function survives(fit, new)
  local copy = reloaded(fit)
  assert.same(answers(fit, new), answers(copy, new))
  assert.is_true(fit:to_bytes() == copy:to_bytes())
  return copy
end

describe("a loaded fit", function()
  it("answers as the saved one did, bit for bit, under every model prior", function()
    for _, prior in ipairs {
      model_prior.loss(), model_prior.loss { c = 2 }, model_prior.loss { mean = 1 }, model_prior.uniform(),
      model_prior.generalised_beta { mean = 1, variance = 0.9 }, model_prior.scott_berger(),
      model_prior.beta_binomial { mean = 1 }, model_prior.beta_binomial { match = model_prior.loss() },
      model_prior.hierarchical { shape = 2, rate = 1 }, model_prior.loss():truncate(2):with_cost { x1 = 1.5 },
      model_prior.hierarchical { log_density = function(c) return -c * c end },
      model_prior.mixture { { 1, model_prior.loss() }, { 2, model_prior.uniform() } },
      model_prior.by_size { log_weight = function(k) return k == 3 and -math.huge or -k end },
      model_prior.loss { c = function(d) return d / 3 end },
      model_prior.loss { c = function(d) return d / 3 end }:hedged(), model_prior.loss():hedged(1):truncate(3),
      model_prior.hierarchical { log_density = function(c) return -c * c end }:hedged():hedged():hedged():hedged(),
      model_prior.loss():hedged():hedged():hedged():hedged():hedged():hedged():hedged():hedged(),
    } do
      survives(on_hald { model_prior = prior }, hald)
    end
  end)

  it("does so under every built-in coefficient prior, which it can apply to other rows", function()
    for _, prior in ipairs {
      coef_prior.robust { a = 1, b = 2, rho = 0.5 }, coef_prior.g(), coef_prior.g { g = 7.5 },
      coef_prior.g { g = "d2" }, coef_prior.hyper_g { a = 4 }, coef_prior.hyper_g_n(), coef_prior.fbf(),
      coef_prior.zellner_siow { scale = 0.5 }, coef_prior.intrinsic(), coef_prior.empirical_bayes(),
      coef_prior.bic(), coef_prior.aic(),
    } do
      local fit = on_hald { coef_prior = prior }
      local copy = survives(fit, hald)
      assert.equal(fit:cross_validate { folds = 3 }.log_score, copy:cross_validate { folds = 3 }.log_score)
    end
  end)

  it("keeps a user's coefficient prior as its table, and asks for it again on other rows", function()
    for _, prior in ipairs {
      coef_prior.g { g = function(n) return 2 * n end },
      coef_prior.g_mixture { log_density = function(g, n) return -1.5 * math.log(1 + g / n) end },
    } do
      local fit = on_hald { coef_prior = prior }
      local copy = survives(fit, hald)
      fails(function() copy:cross_validate { folds = 3 } end, "give coef_prior again")
      assert.equal(fit:cross_validate { folds = 3 }.rmse, copy:cross_validate { folds = 3, coef_prior = prior }.rmse)
    end
  end)

  it("keeps factors, transforms, interactions, weights, `always` and dropped rows", function()
    local data = births:with("lwt", function(row) return row.age == 14 and 0 / 0 or row.lwt end)
    local fit = varsel.select { data = data, formula = "bwt ~ race * smoke + log(lwt) + factor(ftv) + ht",
      always = { "ui" }, weights = "age", heredity = "weak" }
    local copy = survives(fit, births:head(9))
    assert.equal(fit:cross_validate { folds = 4 }.rmse, copy:cross_validate { folds = 4 }.rmse)
    for _, change in ipairs { { heredity = "none" }, { always = "ht" }, { data = births:head(150) } } do
      assert.same(fit:with(change):inclusion(), copy:with(change):inclusion())
    end
  end)

  it("keeps fits from x and y, wide ones, collinear ones, and those with no candidates", function()
    local x, y = require("spec.support.problems").rows(varsel.rng(1), 8, 11, 0.3)
    survives(varsel.select { x = x, y = y, always = "x2", weights = { 1, 2, 1, 0, 1, 3, 1, 1 } }, { x = x, y = y })
    local twice = hald:with("twin", hald:column "x1"):with("flat", function() return 1 end)
    survives(varsel.select { data = twice, formula = "y ~ ." }, twice)
    survives(varsel.select { data = hald, formula = "y ~ x1", always = "x1" }, hald)
  end)

  it("keeps every sampler's chains", function()
    for _, sampler in ipairs {
      search.tempered { precision = 0.02, max_seconds = 30 }, search.gibbs { iterations = 50, start = { "x1" } },
      search.metropolis { iterations = 1, burn_in = 0, chains = 1 },
    } do
      local fit = on_hald { search = sampler }
      assert.equal(fit:plot "convergence":to_svg(), survives(fit, hald):plot "convergence":to_svg())
    end
    survives(on_hald { search = search.metropolis { iterations = 200 }, coef_prior = coef_prior.fbf() }, hald)
  end)

  it("keeps a pruned search's bound, and a reweighted fit's prior", function()
    local fit = varsel.select { data = support.example "fls", formula = "y ~ .",
      model_prior = model_prior.loss { c = 8 }, search = search.exact { tolerance = 1e-2 } }
    for _, each in ipairs { fit, fit:with { model_prior = model_prior.loss { c = 9 } } } do
      assert.is_true(each:diagnostics().error_bound > 0)
      assert.same({ each:diagnostics(), each:top(3) }, { reloaded(each):diagnostics(), reloaded(each):top(3) })
    end
  end)
end)

describe("a saved fit", function()
  it("holds the data once, and nothing of the columns that it does not use", function()
    local data = varsel.simulate { n = 5000, d = 10, beta = { 1 } }.data
    data = data:with("patient", function() return "a private name" end)
    local fit = varsel.select { data = data, formula = "y ~ . - patient - x9 - x10" }
    local bytes = fit:to_bytes()
    assert.is_true(#bytes < 5000 * 9 * 8 + 30000)
    assert.is_nil(bytes:find("a private name", 1, true))
    assert.same(fit:with { always = "x1" }:inclusion(), reloaded(fit):with { always = "x1" }:inclusion())
    fails(function() reloaded(fit):with { formula = "y ~ x1 + x9" } end, '"x9" was not saved')
  end)

  it("is the same in a file as in a string", function()
    local fit, path = on_hald {}, os.tmpname()
    fit:save(path)
    local file <close> = assert(io.open(path, "rb"))
    assert.is_true(file:read "a" == fit:to_bytes())
    assert.same(fit:inclusion(), varsel.load(path):inclusion())
    os.remove(path)
  end)
end)

describe("loading", function()
  local bytes = on_hald {}:to_bytes()

  local function refuses(damaged, ...)
    fails(function() varsel.load_bytes(damaged) end, "varsel.load_bytes: ", ...)
  end

  it("says that a file is cut short, wherever it was cut", function()
    for length = 1, #bytes - 1 do
      refuses(bytes:sub(1, length), "cut short")
    end
    refuses("", "is empty")
    refuses(bytes .. "\n", "damaged")
  end)

  it("notices a change to any byte", function()
    for place = 1, #bytes do
      local changed = string.char(bytes:byte(place) ~ (1 << place % 8))
      refuses(bytes:sub(1, place - 1) .. changed .. bytes:sub(place + 1))
    end
  end)

  it("tells a foreign file and a newer one from a damaged one", function()
    fails(function() varsel.load "examples/data/hald.csv" end, '"examples/data/hald.csv" is not a saved fit')
    fails(function() varsel.load "spec/no-such-file" end, "cannot read", "spec/no-such-file")
    fails(function() varsel.load "spec" end, "cannot read")
    refuses(string.dump(function() end), "is not a saved fit")
    refuses(bytes:sub(1, 8) .. ("<i8"):pack(3) .. bytes:sub(17), "format version 3", "newer varsel")
    fails(function() varsel.load(7) end, "path = 7")
    fails(function() varsel.load_bytes {} end, "bytes = a table")
  end)

  it("names the field that is wrong in a file whose checksum is right", function()
    local text = saved.text
    refuses(saved.edit(bytes, text "seconds", text "minutes"), "fit.seconds is missing")
    refuses(saved.edit(bytes, text "strong", text "mild"), "fit.design.heredity is not")
    refuses(saved.edit(bytes, text "rows_used" .. "I\13", text "rows_used" .. "I\14"), "right shape")
    refuses(saved.edit(bytes, text "exact", text "../init"), "fit.found.method is not a kind of search")
    refuses(saved.edit(bytes, ("<d"):pack(78.5), ("<d"):pack(0 / 0)), "fit.design.y is not made of numbers")
    refuses(saved.edit(bytes, text "strong", ("L\1\0\0\0"):rep(1000) .. "T"), "nested too deeply")
    refuses(saved.edit(bytes, text "strong", "N\255\255\255\255"), "ends too soon")
  end)

  it("refuses a set of models that is not one", function()
    local pair = varsel.select { data = hald, formula = "y ~ x1 + x2" }:to_bytes()
    local function column(...)
      local values = { ... }
      return ("<i8i8" .. ("d"):rep(#values)):pack(#values, 1, ...)
    end
    local function refuses_change(old, new)
      local first, last = assert(pair:find(old, 41, true))
      refuses(saved.reseal(pair:sub(1, first - 1) .. new .. pair:sub(last + 1)), "fit.found.best is not a set")
    end
    -- The null model, x2, x1, and both.
    local sizes, terms = column(0, 1, 1, 2), column(2, 1, 1, 2)
    refuses_change(terms, column(2, 1, 2, 1))
    refuses_change(terms, column(2, 1, 1, 3))
    refuses_change(terms, column(2, 1, 1, 1.5))
    refuses_change(terms, column(0 / 0, 1, 1, 2))
    refuses_change(sizes, column(0, 1, 1, 3))
    refuses_change(sizes, column(0, 1, 1, 1))
    refuses_change(sizes, column(1, 0, 1, 2))
  end)
end)

describe("saving over an old file", function()
  local folder

  local function shell(command)
    local pipe <close> = assert(io.popen("exec 2>&1; " .. command))
    return pipe:read "a"
  end

  -- Saves 1.7 MB in a process of its own, after some shell commands.
  local function save_after(commands)
    local script = [[local v = require "varsel"
      local fit = v.select{ data = v.simulate{ n = 20000, d = 10, beta = { 1 } }.data, formula = "y ~ ." }
      print(pcall(fit.save, fit, "]] .. folder .. [[/fit"))]]
    return shell(("%s; %s -e '%s'; echo status $?"):format(commands, arg[-1], script))
  end

  before_each(function()
    folder = shell "mktemp -d":gsub("\n", "")
    on_hald {}:save(folder .. "/fit")
  end)

  after_each(function()
    shell("rm -r " .. folder)
  end)

  it("leaves it whole, and nothing else behind, when there is no room", function()
    assert.matches("false.*cannot write .*File too large", save_after "ulimit -f 1000")
    assert.equal(13, varsel.load(folder .. "/fit"):diagnostics().rows_used)
    assert.equal("fit\n", shell("ls " .. folder))
  end)

  it("leaves it whole when the process is killed halfway", function()
    local script = [[local fit = require "varsel".load "fit"; for _ = 1, 10000 do fit:save "fit" end]]
    local await_draft = "until ls *.tmp || ! kill -0 $!; do :; done >/dev/null 2>&1"
    local command = "cd %s; %s -e '%s' & %s; kill -KILL $!; wait $!; echo status $?"
    assert.matches("status 137", shell(command:format(folder, arg[-1], script, await_draft)))
    assert.equal(13, varsel.load(folder .. "/fit"):diagnostics().rows_used)
  end)

  it("replaces it otherwise", function()
    assert.matches("^true", save_after "true")
    assert.equal(20000, varsel.load(folder .. "/fit"):diagnostics().rows_used)
  end)
end)
