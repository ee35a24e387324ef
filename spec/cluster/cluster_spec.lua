local support = require "spec.support"
local varsel = require "varsel"

local near, fails = support.near, support.fails

local panel = support.example "panel"
local FORMULA = "y ~ x1 + x2 + x3 + x4"

local function select(options)
  options.data = options.data or panel
  options.formula = options.formula or FORMULA
  options.cluster = options.cluster or "unit"
  return varsel.select(options)
end

-- Clusters of the given sizes, whose rows share part of x and part of the error.
local function simulate(sizes)
  local rng = varsel.rng(#sizes)
  local rows = {}
  for unit, size in ipairs(sizes) do
    local shared_x, shared_error = rng:normal(), rng:normal()
    for _ = 1, size do
      local x, z = shared_x + rng:normal(), unit % 2 + rng:normal()
      local y = 0.3 * x + z + shared_error + rng:normal()
      rows[#rows + 1] = { unit = unit, x = x, z = z, y = y, w = rng:uniform(0.5, 2) }
    end
  end
  return varsel.frame(rows)
end

-- The coefficients of y ~ z + x by weighted least squares, and their SEs from refitting without each unit.
local function jackknife(data)
  local rows = {}
  for i = 1, data:rows() do
    rows[i] = data:row(i)
  end
  local function refit(without)
    local x, y = {}, {}
    for _, row in ipairs(rows) do
      if row.unit ~= without then
        local root = math.sqrt(row.w)
        x[#x + 1] = { root, root * row.z, root * row.x }
        y[#y + 1] = root * row.y
      end
    end
    return varsel.matrix(x):solve(y)
  end
  local estimate, errors = refit(), { 0, 0, 0 }
  for unit = 1, rows[#rows].unit do
    for j, value in ipairs(refit(unit)) do
      errors[j] = math.sqrt(errors[j] ^ 2 + (value - estimate[j]) ^ 2)
    end
  end
  return estimate, errors
end

-- With one candidate and BIC, log BF = (n / 2) log(1 + z^2 / (G - 2)) - log(n) / 2, where n = G + k0 - 1.
local function wald_z(fit, term, clusters, k0)
  local n = clusters + k0 - 1
  local log_bf = fit:with { coef_prior = varsel.coef_prior.bic() }:model { term }.log_bf
  return math.sqrt((clusters - 2) * (math.exp((2 * log_bf + math.log(n)) / n) - 1))
end

describe("the jackknife over clusters", function()
  local cases = {
    ["a few, one of them large"] = { 3, 1, 7, 600, 2, 40, 5, 9 },
    ["many small ones"] = {},
  }
  for unit = 1, 120 do
    cases["many small ones"][unit] = 1 + unit % 3
  end
  for name, sizes in pairs(cases) do
    it("is that of refitting without each, for " .. name, function()
      local data = simulate(sizes)
      local estimate, errors = jackknife(data)
      local fit = select { data = data, formula = "y ~ z + x", always = "z", weights = "w" }
      near(1, wald_z(fit, "x", #sizes, 2) / math.abs(estimate[3] / errors[3]), 1e-4)
      local full = fit:with { coef_prior = varsel.coef_prior.bic() }:coef { estimator = "full" }
      near(estimate, full:column "mean", 1e-9)
    end)
  end

  it("gives an `always` term its own jackknife error", function()
    local data = simulate(cases["many small ones"])
    local _, errors = jackknife(data)
    local fit = select { data = data, formula = "y ~ z + x", always = { "z", "x" }, weights = "w" }
    for j, sd in ipairs(fit:coef():column "sd") do
      near(math.sqrt(119 / 117), sd / errors[j], 1e-4) -- the SD of Student's t on G - 1 degrees of freedom
    end
  end)

  it("sees no more evidence in ten copies of each row than in one", function()
    local copies = {}
    for i = 1, 10 * panel:rows() do
      copies[i] = (i - 1) % panel:rows() + 1
    end
    near(select {}:inclusion(), select { data = panel:take(copies) }:inclusion(), 1e-4)
  end)
end)

describe("a clustered fit", function()
  local fit = select {}

  it("depends neither on the order of the rows and columns, nor on the clusters' names, nor on units", function()
    local shuffled = panel:take(varsel.rng(1):permutation(panel:rows())):with("x2", function(row)
      return 1e6 + 1e3 * row.x2
    end)
    local numbers = {}
    for i, name in ipairs(shuffled:column "unit") do
      numbers[i] = -0.5 * tonumber(name:match "%d+")
    end
    near(fit:inclusion(), select { data = shuffled, formula = "y ~ x4 + x3 + x2 + x1", cluster = numbers }:inclusion(),
      1e-8)
  end)

  it("is the same when very many rows are in random order", function()
    local rows = 140000
    local units, weights = {}, {}
    for i = 1, rows do
      units[i], weights[i] = i // 20, 1 + i % 3
    end
    local data = varsel.simulate { n = rows, d = 30, beta = { 0.01 }, rng = varsel.rng(1) }.data
    data = data:with("unit", units):with("w", weights)
    local function inclusion(frame)
      local model_prior = varsel.model_prior.uniform():truncate(1)
      return select { data = frame, formula = "y ~ . - w", weights = "w", model_prior = model_prior }:inclusion()
    end
    near(inclusion(data), inclusion(data:take(varsel.rng(2):permutation(rows))), 1e-7)
  end)

  it("does not depend on a factor's reference level", function()
    local function with_reference(levels)
      local data = panel:with("era", function(row)
        return ({ "a", "b", "c" })[row.year % 3 + 1]
      end)
      return select { data = varsel.frame(data, { levels = { era = levels } }), formula = FORMULA .. " + era" }
    end
    near(with_reference { "a", "b", "c" }:inclusion(), with_reference { "c", "a", "b" }:inclusion(), 1e-8)
  end)

  it("is the same from x and y", function()
    local x = varsel.matrix { panel:column "x1", panel:column "x2", panel:column "x3", panel:column "x4" }:transpose()
    local from_matrix = varsel.select { x = x, y = panel:column "y", cluster = panel:column "unit" }
    near(fit:inclusion(), from_matrix:inclusion(), 1e-9)
  end)

  it("leaves its column out of the dot, and prints it", function()
    local all = select { formula = "y ~ ." }
    assert.same({ "x1", "x2", "x3", "x4", "x5", "x6", "year" }, all:terms())
    assert.matches("Clusters +%d+, by unit", tostring(all))
  end)

  it("keeps the rows' R2 and their standard deviations", function()
    local plain = fit:with { cluster = false }
    near(plain:model { "x1", "x3" }.r2, fit:model { "x1", "x3" }.r2, 1e-12)
    local function scale(of)
      return of:coef { standardise = true }:column "mean"[2] / of:coef():column "mean"[2]
    end
    near(scale(plain), scale(fit), 1e-12)
  end)

  it("drops a row without a cluster", function()
    local units = panel:column "unit"
    units[5] = 0 / 0
    assert.matches("Dropped 1 row with missing values in cluster: row 5", tostring(select { cluster = units }))
  end)

  it("takes each unit's own intercept in `always`", function()
    local function within(data)
      return select { data = data, formula = FORMULA .. " + unit", always = "unit" }
    end
    local shifted = panel:with("y", function(row)
      return row.y + tonumber(row.unit:match "%d+") ^ 2
    end)
    near(within(panel):inclusion(), within(shifted):inclusion(), 1e-4)
    assert.matches("each belong to one cluster", tostring(within(panel)))
  end)

  it("finds no evidence in a column that marks one cluster", function()
    local data = panel:with("first", function(row)
      return row.unit == "u1" and 1 or 0
    end):with("y", function(row)
      return row.y + 20 * row.first
    end)
    local marked = select { data = data, formula = FORMULA .. " + first" }
    assert.is_true(marked:inclusion().first < 0.5)
    assert.matches("one cluster alone.*: first", (tostring(marked):gsub("%s+", " ")))
  end)

  it("allows columns that are collinear or constant", function()
    local data = panel:with("copy", panel:column "x1"):with("one", function()
      return 1
    end)
    local wider = select { data = data, formula = FORMULA .. " + copy + one" }
    near(wider:inclusion().x1, wider:inclusion().copy, 1e-9)
    near(0, wider:inclusion().one, 0)
  end)

  it("says how many clusters it needs", function()
    local few = panel:with("unit", function(row)
      return row.year % 5
    end)
    fails(function() select { data = few } end, "too few clusters: there are 5", "at least 6", "4 candidate columns")
    fails(function() select { cluster = "uint" } end, 'did you mean "unit"')
    fails(function() select { cluster = { 1, 2 } } end, "cluster has 2 values")
  end)

  it("keeps clusters whole in cross-validation", function()
    local folds, units = fit:cross_validate { folds = 3 }.predictions:column "fold", panel:column "unit"
    local fold_of = {}
    for i, unit in ipairs(units) do
      fold_of[unit] = fold_of[unit] or folds[i]
      assert.equal(fold_of[unit], folds[i])
    end
    folds[2] = folds[2] % 3 + 1
    fails(function() fit:cross_validate { folds = folds } end, "folds[2]", "one cluster")
  end)

  it("is saved, with or without its rows", function()
    for _, original in ipairs { fit, select { cluster = panel:column "unit" } } do
      for _, data in ipairs { true, false } do
        local loaded = varsel.load_bytes(original:to_bytes { data = data })
        near(fit:coef { standardise = true }:column "sd", loaded:coef { standardise = true }:column "sd", 1e-9)
        near(fit:best().r2, loaded:best().r2, 1e-9)
      end
      local refitted = varsel.load_bytes(original:to_bytes()):with { always = "x2" }
      near(fit:with { always = "x2" }:inclusion(), refitted:inclusion(), 1e-9)
    end
  end)

  it("is merged from shards, but not with unclustered ones", function()
    local function shard(index, cluster)
      return fit:with { cluster = cluster, search = varsel.search.exact { shard = { index = index, count = 2 } } }
    end
    near(fit:inclusion(), varsel.merge { shard(1, "unit"), shard(2, "unit") }:inclusion(), 1e-12)
    fails(function() varsel.merge { shard(1, "unit"), shard(2, false) } end, "their clusters")
  end)
end)

describe("clusters in other families", function()
  local function paired(data, size)
    return data:with("unit", function(_, i)
      return (i - 1) // size
    end)
  end

  -- From R's glm, refitted without each cluster.
  it("are close to the logistic jackknife", function()
    local fit = select { data = paired(support.example "pima", 4), formula = "type ~ glu" }
    near(1, wald_z(fit, "glu", 133, 1) / (0.04038741978 / 0.00403502165), 0.01)
  end)

  -- From the robust variance of R's survival::coxph. With many copies, each its own strata, the jackknife is that.
  it("are Lin and Wei's sandwich in a large Cox model with ties", function()
    local veteran, copies, rows = paired(support.example "veteran", 2), 40, {}
    for i = 1, 137 * copies do
      rows[i] = (i - 1) % 137 + 1
    end
    local data = veteran:take(rows):with("copy", function(_, i)
      return (i - 1) // 137
    end):with("unit", function(row)
      return 100 * row.copy + row.unit
    end)
    local fit = select { data = data, formula = "Surv(time, status) ~ karno + strata(celltype, copy)" }
    near(1, wald_z(fit, "karno", 69 * copies, 1) / math.sqrt(copies) / (0.03561469357 / 0.00521597196), 0.003)
  end)

  it("predict about as the rows do, when each row is a cluster and the model is right", function()
    local pima, quine = paired(support.example "pima", 1), paired(support.example "quine", 1)
    for _, case in ipairs {
      { data = pima, formula = "type ~ glu + bmi", interval = "mean" },
      { data = quine, formula = "Days ~ Eth", family = "negative_binomial", interval = "prediction" },
    } do
      local fit = select { data = case.data, formula = case.formula, family = case.family }
      local options = { interval = case.interval, estimator = "full" }
      local expected = fit:with { cluster = false }:predict(case.data:head(1), options):row(1)
      for name, value in pairs(fit:predict(case.data:head(1), options):row(1)) do
        near(expected[name], value, 0.1 * expected[name])
      end
    end
  end)

  it("give about the rows' survival curves, when each row is a cluster", function()
    local data = paired(support.example "veteran", 1)
    local fit = select { data = data, formula = "Surv(time, status) ~ karno + trt", always = "trt" }
    local plain = fit:with { cluster = false }
    near(plain:survival(data:head(1), 100):row(1), fit:survival(data:head(1), 100):row(1), 0.02)
    assert.equal(137, fit:residuals():rows())
  end)

  it("are saved, with or without their rows", function()
    local fit = select { data = paired(support.example "veteran", 2), formula = "Surv(time, status) ~ karno + age" }
    for _, data in ipairs { true, false } do
      local loaded = varsel.load_bytes(fit:to_bytes { data = data })
      assert.equal(tostring(fit), tostring(loaded))
      local bic = { coef_prior = varsel.coef_prior.bic() }
      near(fit:with(bic):inclusion(), loaded:with(bic):inclusion(), 1e-9)
    end
  end)

  for _, family in ipairs { "poisson", "negative_binomial" } do
    it("see no more evidence in copies of the rows, in the " .. family, function()
      local counts = panel:with("y", function(row)
        return math.floor(math.exp(row.y / 2))
      end):with("times", function()
        return 3
      end)
      near(select { data = counts, family = family }:inclusion(),
        select { data = counts, family = family, weights = "times" }:inclusion(), 1e-6)
    end)
  end
end)

describe("identifiers too long for a number", function()
  it("are refused as groups, unless they are read as text", function()
    local lines = { "y,x,event,id" }
    for i = 1, 120 do
      lines[i + 1] = ("%g,%g,1,90071992547409930%02d"):format(2 + math.sin(i), math.cos(3 * i), i % 40)
    end
    local csv = table.concat(lines, "\n")
    local rounded = varsel.parse_csv(csv)
    fails(function() varsel.select { data = rounded, formula = "y ~ x", cluster = "id" } end, "too long")
    fails(function() varsel.select { data = rounded, formula = "y ~ x + factor(id)" } end, "too long")
    fails(function() varsel.select { data = rounded, formula = "Surv(y, event) ~ x + strata(id)" } end, "too long")

    local whole = varsel.parse_csv(csv, { categorical = "id" })
    assert.matches("40, by id", tostring(varsel.select { data = whole, formula = "y ~ x", cluster = "id" }))
  end)
end)
