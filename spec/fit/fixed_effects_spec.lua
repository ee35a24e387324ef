-- Absorbing a factor must give what its indicator columns give.

local support = require "spec.support"
local varsel = require "varsel"

local coef_prior, model_prior, search = varsel.coef_prior, varsel.model_prior, varsel.search
local fails, near = support.fails, support.near

local BOTH = { "unit", "factor(year)" }

-- `year_of` gives nil for a row that is missing.
local function panel(units, years, year_of)
  local rng = varsel.rng(units)
  local rows = {}
  for unit = 1, units do
    local level, born = 3 * rng:normal(), rng:integer(1950, 1990)
    for period = 1, years do
      local year = year_of(unit, period, rng)
      local x1, x2, z = level + rng:normal(), rng:normal() + period / 3, rng:normal()
      rows[#rows + 1] = year and {
        y = 10 + level + math.sin(year) + 0.4 * x1 + 0.2 * x2 + z + rng:normal(),
        x1 = x1, x2 = x2, x3 = rng:normal(), z = z, shifted = x1 + 1e5 * level,
        born = born, age = year - born, year = year, w = 0.2 + rng:uniform(),
        unit = "u" .. unit, region = "r" .. unit % 3, kind = "k" .. rng:integer(1, 3),
      } or nil
    end
  end
  return varsel.frame(rows)
end

local function every_year(_, period)
  return 2000 + period
end

local balanced = panel(30, 5, every_year)

-- Odd and even units share no year, and some rows are missing.
local split = panel(24, 6, function(unit, period, rng)
  return (period == 1 or rng:uniform() < 0.8) and 2000 + 10 * (unit % 2) + period or nil
end)

local function both_ways(options)
  options.absorb = options.absorb or options.always
  local absorbed = varsel.select(options)
  return absorbed, absorbed:with { absorb = false }
end

local function columns_of(frame, names)
  local columns = {}
  for _, name in ipairs(names or frame:names()) do
    columns[name] = frame:column(name)
  end
  return columns
end

local function slopes_of(fit, options)
  local slopes = fit:coef(options):filter(function(row) return row.term:find "^[xz]" ~= nil end)
  return columns_of(slopes, { "mean", "sd", "lower", "upper" })
end

describe("absorbed factors", function()
  for name, options in pairs {
    ["one factor"] = { data = balanced, always = "unit" },
    ["two factors, in two components"] = { data = split, always = BOTH },
    ["weights, an offset and more terms in always"] = {
      data = split, always = { "unit", "factor(year)", "z", "region" }, absorb = BOTH, weights = "w",
      formula = "y ~ x1 + x2 + x3 + offset(w)",
    },
    ["terms that the factors hold"] = { data = split, always = BOTH, formula = "y ~ x1 * born + age + region + kind" },
    ["a term that differs from another by a unit's effect"] = {
      data = balanced, always = "unit", formula = "y ~ x1 + shifted + x2",
    },
    ["FBF"] = { data = split, always = BOTH, coef_prior = coef_prior.fbf() },
    ["BIC"] = { data = split, always = BOTH, coef_prior = coef_prior.bic() },
  } do
    it("give the answers of their indicators, with " .. name, function()
      options.formula = options.formula or "y ~ x1 + x2 + x3"
      local absorbed, expanded = both_ways(options)
      near(expanded:inclusion(), absorbed:inclusion(), 1e-8)
      near(expanded:top(4), absorbed:top(4), 1e-7)
      near(slopes_of(expanded), slopes_of(absorbed), 1e-6)
      near(slopes_of(expanded, { standardise = true }), slopes_of(absorbed, { standardise = true }), 1e-6)
      near(expanded:residuals():column "fitted", absorbed:residuals():column "fitted", 1e-7)
      for _, new in ipairs { options.data:head(1), options.data } do
        for _, interval in ipairs { "mean", "prediction" } do
          local wanted = { interval = interval }
          near(columns_of(expanded:predict(new, wanted)), columns_of(absorbed:predict(new, wanted)), 1e-6)
        end
      end
      near(expanded:score(options.data).log_score, absorbed:score(options.data).log_score, 1e-7)

      for _, data in ipairs { true, false } do
        local bytes = absorbed:to_bytes { data = data }
        local copy = varsel.load_bytes(bytes)
        near(columns_of(absorbed:predict(options.data)), columns_of(copy:predict(options.data)), 1e-9)
        assert.is_true(bytes == copy:to_bytes())
      end
    end)
  end

  it("match R's least squares of every model", function()
    local fit = varsel.select {
      data = varsel.read_csv "examples/data/panel.csv", formula = "y ~ x1 + x2 + x3 + x4 + x5 + x6", always = BOTH,
      absorb = BOTH, coef_prior = coef_prior.g(), model_prior = model_prior.uniform(),
    }
    near({ x1 = 0.9159197325, x2 = 0.5788045289, x3 = 0.05586982438, x4 = 0.06508481771, x5 = 0.06313630402,
      x6 = 0.06569991241 }, fit:inclusion(), 1e-8)
  end)

  it("take a degree of freedom for each level, less one for each component", function()
    local fit = both_ways { data = split, formula = "y ~ x1", always = BOTH }
    assert.matches(("%d degrees of freedom"):format(24 + 12 - 2 - 1), tostring(fit))
    assert.matches("2 groups", table.concat(fit:diagnostics().notes))
    assert.matches("Absorbed as fixed effects", fit:report())
  end)

  it("serve where the columns outnumber the degrees of freedom", function()
    local data = panel(5, 2, every_year)
    local options = { data = data, formula = "y ~ x1 + x2 + x3 + z + w + I(x2^2) + I(x3^2)", always = "unit" }
    local absorbed, expanded = both_ways(options)
    near(expanded:inclusion(), absorbed:inclusion(), 1e-8)
    near(expanded:predict(data):column "mean", varsel.load_bytes(absorbed:to_bytes()):predict(data):column "mean", 1e-7)
    near(expanded:inclusion(), absorbed:with { search = search.tempered { iterations = 4000 } }:inclusion(), 0.04)
    fails(function() absorbed:with { coef_prior = coef_prior.fbf() } end, "absorb = false")
  end)

  it("predict no row that the fit does not identify", function()
    local fit = both_ways { data = split, formula = "y ~ x1 + region", always = BOTH }
    local new = { x1 = 0, unit = { "u1", "u1", "u1", "new" }, year = { 2011, 2001, 2011, 2011 },
      region = { "r1", "r1", "r2", "r1" } }
    local frame = varsel.frame { x1 = { 0, 0, 0, 0 }, unit = new.unit, year = new.year, region = new.region }
    fails(function() fit:predict(frame:take { 1, 2 }) end, "row 2", 'unit = "u1"', "2001")
    fails(function() fit:predict(frame:take { 1, 3 }) end, "row 2", 'region = "r2"')
    fails(function() fit:predict(frame:take { 4 }) end, "unseen level")
    for row, sd in ipairs(fit:predict(new, { unseen = "missing" }):column "sd") do
      assert.equal(row == 1, sd == sd)
    end
  end)

  it("are cross-validated, and merged from shards", function()
    local absorbed, expanded = both_ways { data = split, formula = "y ~ x1 + x2 + x3", always = BOTH }
    local ours, theirs = absorbed:cross_validate { folds = 3 }, expanded:cross_validate { folds = 3 }
    near({ theirs.rmse, theirs.log_score, theirs.unscored }, { ours.rmse, ours.log_score, ours.unscored }, 1e-6)

    local function shard(fit, index)
      return fit:with { search = search.exact { shard = { index = index, count = 2 } } }
    end
    near(absorbed:inclusion(), varsel.merge { shard(absorbed, 1), shard(absorbed, 2) }:inclusion(), 1e-12)
    fails(function() varsel.merge { shard(absorbed, 1), shard(expanded, 2) } end, "absorb")
  end)

  it("give the jackknife of their indicators, if nested in the clusters", function()
    local options = { data = split, formula = "y ~ x1 + x2", always = "unit", weights = "w", cluster = "unit" }
    local absorbed, expanded = both_ways(options)
    near(expanded:inclusion(), absorbed:inclusion(), 1e-5)
    near(slopes_of(expanded), slopes_of(absorbed), 1e-5)
    local copy = varsel.load_bytes(absorbed:to_bytes { data = false })
    near(columns_of(expanded:predict(split)), columns_of(copy:predict(split)), 0.01)
  end)

  it("nearly give that jackknife, if they cross the clusters", function()
    for _, options in ipairs {
      { data = balanced, always = BOTH, cluster = "unit" },
      { data = split, always = BOTH, cluster = "unit" },
      { data = panel(10, 12, every_year), always = "unit", cluster = "year" },
    } do
      options.formula = "y ~ x1 + x2"
      options.coef_prior = coef_prior.bic()
      local absorbed, expanded = both_ways(options)
      local theirs = slopes_of(expanded, { estimator = "full" }).sd
      for j, sd in ipairs(slopes_of(absorbed, { estimator = "full" }).sd) do
        near(1, sd / theirs[j], 0.1)
      end
    end
  end)

  it("are held at a level in a plot of an effect", function()
    local absorbed, expanded = both_ways { data = balanced, formula = "y ~ x1 + x2", always = "unit" }
    local options = { variable = "x1" }
    assert.equal(expanded:plot("effect", options):to_svg(), absorbed:plot("effect", options):to_svg())
  end)

  it("are by default only the large ones", function()
    local function has_coefficients(data, term)
      local fit = varsel.select { data = data, formula = "y ~ x1", always = BOTH }
      return fit:coef():filter(function(row) return row.term == term end):rows() > 0
    end
    assert.is_true(has_coefficients(balanced, "unit"))
    local large = panel(101, 12, every_year)
    assert.is_false(has_coefficients(large, "unit"))
    assert.is_true(has_coefficients(large, "factor(year)"))
  end)

  -- Units and years are linked in one chain, of cells with two rows each. So the model fits every cell's mean.
  it("are solved for when both have thousands of levels", function()
    local rng, columns = varsel.rng(2), { y = {}, x = {}, unit = {}, year = {}, cell = {} }
    for row = 1, 8400 do
      local cell = (row + 1) // 2
      columns.cell[row] = cell
      columns.unit[row] = "u" .. cell // 2
      columns.year[row] = (cell + 1) // 2
      columns.x[row] = rng:normal() + math.sqrt(cell)
      columns.y[row] = rng:normal() + 0.03 * columns.x[row] + cell % 7
    end
    local data = varsel.frame(columns)
    local two = varsel.select { data = data, formula = "y ~ x", always = BOTH }
    local one = varsel.select { data = data, formula = "y ~ x", always = "factor(cell)" }
    near(one:top(2), two:top(2), 1e-8)
    local new = data:take { 4001 }
    near(columns_of(one:predict(new)), columns_of(two:predict(new)), 1e-7)
  end)

  it("are refused, by name, where they cannot serve", function()
    local function refused(options, ...)
      options.data = options.data or balanced
      options.formula = options.formula or "y ~ x1"
      fails(function() varsel.select(options) end, ...)
    end
    refused({ always = "unit", absorb = "kind" }, '"kind"', "not a factor in always")
    refused({ always = { "unit", "kind", "region" }, absorb = { "unit", "kind", "region" } }, "limit of 2")
    refused({ formula = "born ~ x1", family = "poisson", always = "kind", absorb = "kind" }, "only the gaussian")
    refused({ formula = "age ~ x1", always = BOTH, absorb = BOTH }, "fitted exactly")
    refused({ data = panel(120, 1, every_year), always = "unit" }, "too few rows")
  end)
end)
