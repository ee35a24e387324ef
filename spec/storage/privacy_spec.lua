local problems = require "spec.support.problems"
local saved = require "spec.support.saved"
local support = require "spec.support"
local varsel = require "varsel"

local model_prior, coef_prior, search = varsel.model_prior, varsel.coef_prior, varsel.search
local fails, near = support.fails, support.near

local NAN = 0 / 0

local function reloaded(fit, options)
  return varsel.load_bytes(fit:to_bytes(options))
end

local function without_rows(fit)
  return reloaded(fit, { data = false })
end

describe("a level that the fit does not use", function()
  local homes = varsel.read_csv "spec/storage/version1/changed/homes.csv"

  -- "Withdrawn Two" has no price, and so is dropped from every fit.
  local ways_to_leave = {
    ["a filter"] = { data = homes:filter(function(row) return row.owner ~= "Withdrawn One" end) },
    ["a gap"] = { data = homes:with("age", function(row) return row.owner == "Withdrawn One" and NAN or row.age end) },
    ["a weight of 0"] = {
      data = homes:with("weight", function(row) return row.owner == "Withdrawn One" and 0 or 1 end),
      weights = "weight",
    },
  }

  local function assert_unnamed(fit)
    for _, output in ipairs { fit:to_bytes(), fit:to_bytes { data = false }, fit:report { data = true } } do
      assert.is_nil(output:find "Withdrawn")
      assert.is_truthy(output:find "private")
    end
  end

  for way, options in pairs(ways_to_leave) do
    it("is named in no saved fit or report after " .. way, function()
      options.formula = "price ~ area * owner + age"
      local fit = varsel.select(options)
      assert_unnamed(fit)
      local copy = reloaded(fit)
      assert.is_true(fit:to_bytes() == copy:to_bytes())
      assert.equal(fit:cross_validate { folds = 3 }.rmse, copy:cross_validate { folds = 3 }.rmse)
    end)
  end

  it("is not named once a file of format 1 that names it is loaded", function()
    local path = "spec/storage/version1/changed/withdrawn.varsel"
    local file <close> = assert(io.open(path, "rb"))
    assert.is_truthy(file:read("a"):find "Withdrawn One")
    assert_unnamed(varsel.load(path))
    assert.matches("empty levels of owner.", tostring(varsel.load(path)), nil, true)
  end)

  it("is still a level of its own if another formula brings its rows back", function()
    local fit = varsel.select { data = ways_to_leave["a gap"].data, formula = "price ~ area + owner + age" }
    local change = { formula = "price ~ area + owner" }
    local restored = reloaded(fit):with(change)
    assert.equal(35, restored:diagnostics().rows_used)
    assert.same(fit:with(change):inclusion(), restored:inclusion())
    assert.same(fit:with(change):coef():column "mean", restored:coef():column "mean")
  end)

  it("takes no name that a level in use has", function()
    local fit = varsel.select {
      data = homes:with("owner", function(row) return row.owner == "council" and "(withheld 1)" or row.owner end),
      formula = "price ~ area + owner",
    }
    assert.same(fit:with { always = "area" }:inclusion(), reloaded(fit):with { always = "area" }:inclusion())
  end)

  it("is joined by no label of a row", function()
    local labelled = varsel.parse_csv ',y,x\nAda,1,2\nAdam,2,5\nAdele,,1\nAdrian,4,4\nAdil,3,9\n'
    local fit = varsel.select { data = labelled, formula = "y ~ x" }
    assert.is_nil((fit:to_bytes() .. fit:report()):find "Ad[aeri]")
  end)
end)

describe("a fit saved with data = false", function()
  local births = support.example("birthwt", { categorical = { "race" } })
  local BIRTHS = { data = births, formula = "bwt ~ race * smoke + log(lwt) + ht", always = "ui", weights = "age" }

  local function numbers(frame, ...)
    local columns = {}
    for _, name in ipairs { ... } do
      columns[name] = frame:column(name)
    end
    return columns
  end

  local function answers(fit, new)
    return {
      inclusion = fit:inclusion(),
      best = fit:best().log_bf,
      median = fit:median_model().log_bf,
      coef = numbers(fit:coef(), "mean", "sd", "lower", "upper"),
      standardised = numbers(fit:coef { standardise = true }, "mean"),
      predict = numbers(fit:predict(new), "mean", "sd", "lower", "upper"),
      predictive = numbers(fit:predict(new, { estimator = "predictive" }), "mean"),
      score = fit:score(new).log_score,
      model_prior = fit:with { model_prior = model_prior.scott_berger() }:inclusion(),
      coef_prior = fit:with { coef_prior = coef_prior.hyper_g() }:inclusion(),
      fbf = fit:with { coef_prior = coef_prior.fbf() }:inclusion(),
    }
  end

  local function wide_fit(x, y)
    return varsel.select { x = x, y = y, search = search.exact { tolerance = 0 } }
  end

  it("gives the answers of the whole fit, prints and reports", function()
    local fit = varsel.select(BIRTHS)
    local copy = without_rows(fit)
    assert.same(answers(fit, births:head(5)), answers(copy, births:head(5)))
    assert.equal(tostring(fit), tostring(copy))
    assert.equal(fit:draws(3):to_csv(), copy:draws(3):to_csv())
    assert.equal(fit:compare { coef_prior.bic() }:to_csv(), copy:compare { coef_prior.bic() }:to_csv())
    assert.matches("saved without its rows", copy:report())
    assert.is_true(fit:to_bytes { data = false } == copy:to_bytes())
  end)

  it("does not grow with the rows, whether they are weighted by a list or dropped", function()
    local function size(n)
      local data = varsel.simulate { n = n, d = 3, beta = { 1 } }.data
      local weights = data:with("w", function(_, i) return i % 3 end):column "w"
      local fit = varsel.select { data = data, formula = "y ~ .", weights = weights }
      return #fit:to_bytes { data = false }
    end
    assert.equal(size(300), size(2700))
  end)

  it("gives the same answers with more columns than rows, some of them alike", function()
    local x, y = problems.rows(varsel.rng(1), 8, 11, 0.3)
    for _, row in ipairs(x) do
      row[1], row[2] = 5, row[3]
    end
    x[8] = x[7]
    local fit = wide_fit(x, y)
    near(answers(fit, { x = x, y = y }), answers(without_rows(fit), { x = x, y = y }), 1e-7)
  end)

  -- If the file is the same whatever the order of the rows, then no part of it belongs to any one.
  it("holds the same numbers in whatever order the rows were, in data of every shape", function()
    for _, d in ipairs { 3, 6, 7, 11 } do
      local x, y = problems.rows(varsel.rng(d), 8, d, 0.3)
      local reversed_x, reversed_y = {}, {}
      for i = 1, 8 do
        reversed_x[i], reversed_y[i] = x[9 - i], y[9 - i]
      end
      local function sizes_of_values(fit)
        local values = saved.matrix_values(fit:to_bytes { data = false })
        for i, value in ipairs(values) do
          values[i] = math.abs(value)
        end
        return values
      end
      near(sizes_of_values(wide_fit(x, y)), sizes_of_values(wide_fit(reversed_x, reversed_y)), 1e-8, "d = " .. d)
    end
  end)

  it("says what needs rows, and takes them again", function()
    local fit = varsel.select(BIRTHS)
    local copy = without_rows(fit)
    for _, action in ipairs {
      function() copy:residuals() end,
      function() copy:cross_validate() end,
      function() copy:plot "residuals" end,
      function() copy:report { data = true } end,
      function() copy:report { sections = "residuals" } end,
      function() copy:to_bytes { data = true } end,
      function() copy:with { seed = 2 }:residuals() end,
    } do
      fails(action, "needs the rows", "saved with data = false")
    end
    fails(function() copy:with { formula = "bwt ~ ht" } end, "give its data again")
    assert.equal(fit:residuals():to_csv(), copy:with { data = births }:residuals():to_csv())
    fails(function() fit:to_bytes { data = "no" } end, "data = ")
    fails(function() fit:to_bytes { rows = false } end, "unknown option")
  end)

  it("does not forget that its weights were a list", function()
    local weights = births:column "age"
    local from_frame = varsel.select { data = births, formula = "bwt ~ lwt", weights = weights }
    fails(function() without_rows(from_frame):with { data = births } end, "give weights")
    local x, y = births:column "lwt", births:column "bwt"
    local from_matrix = varsel.select { x = x, y = y, weights = weights }
    fails(function() without_rows(from_matrix):with { x = x, y = y } end, "give weights")
  end)

  it("is written to a file too", function()
    local fit, path = varsel.select(BIRTHS), os.tmpname()
    fit:save(path, { data = false })
    local file <close> = assert(io.open(path, "rb"))
    assert.is_true(file:read "a" == fit:to_bytes { data = false })
    os.remove(path)
  end)

  it("merges as a shard, with rows only if another part has them, and refuses other data", function()
    for _, n in ipairs { 8, 30 } do
      local x, y = problems.rows(varsel.rng(2), n, 10, 0.3)
      local function shard(index)
        return varsel.select { x = x, y = y, search = search.exact { shard = { index = index, count = 2 } } }
      end
      local first, second = shard(1), shard(2)
      local whole = varsel.merge { first, second }
      local bare = varsel.merge { without_rows(first), without_rows(second) }
      near(whole:inclusion(), bare:inclusion(), 1e-12)
      near(whole:coef():column "mean", bare:coef():column "mean", 1e-8)
      fails(function() bare:residuals() end, "needs the rows")
      local mixed = varsel.merge { without_rows(first), second }
      near(whole:residuals():column "fitted", reloaded(mixed):residuals():column "fitted", 1e-8)
      x[1][4], x[2][4] = x[2][4], x[1][4] -- which changes no mean and no SD
      fails(function() varsel.merge { without_rows(first), shard(2) } end, "differ in their data")
    end
  end)

  it("merges as a run of a sampler", function()
    local first = varsel.select { data = births, formula = "bwt ~ .", search = search.gibbs { iterations = 50 } }
    local second = first:with { seed = 2 }
    local bare = varsel.merge { without_rows(first), without_rows(second) }
    assert.same(varsel.merge { first, second }:inclusion(), bare:inclusion())
  end)
end)
