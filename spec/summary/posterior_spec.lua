local statistics = require "spec.summary.statistics"
local support = require "spec.support"
local varsel = require "varsel"

local near, fails = support.near, support.fails

local function summarise(kind, frame)
  return varsel.summary[kind](statistics[kind](frame, "y"))
end

local function slopes(fit, column)
  return fit:coef():filter(function(row)
    return row.term ~= "(intercept)"
  end):column(column)
end

local hald = support.example "hald"
local crime = support.example "uscrime"

for _, kind in ipairs { "z_scores", "cross_products", "estimates" } do
  describe("a fit from " .. kind, function()
    local summary = summarise(kind, hald)
    local fit = varsel.select { summary = summary }
    local from_rows = varsel.select { data = hald, formula = "y ~ ." }

    it("has the posterior of the rows under every coefficient prior", function()
      local priors = varsel.coef_prior
      for _, prior in ipairs { priors.robust(), priors.g(), priors.hyper_g(), priors.bic(), priors.fbf() } do
        local expected, actual = from_rows:with { coef_prior = prior }, fit:with { coef_prior = prior }
        near(expected:inclusion(), actual:inclusion(), 1e-9)
        near(expected:best().log_bf, actual:best().log_bf, 1e-8)
      end
    end)

    it("has it for 15 correlated terms, some of them always in", function()
      local always = { "Po2", "Ed" }
      local expected = varsel.select { data = crime, formula = "y ~ .", always = always }
      local actual = varsel.select { summary = summarise(kind, crime) }:with { always = always }
      near(expected:inclusion(), actual:inclusion(), 1e-9)
    end)

    it("can be sampled", function()
      local sampled = fit:with { search = varsel.search.gibbs { iterations = 4000 } }
      near(from_rows:inclusion(), sampled:inclusion(), 0.05)
    end)

    it("has the rows' slopes, in SDs if those are all it knows", function()
      local expected = from_rows:coef { standardise = kind == "z_scores" }:take { 2, 3, 4, 5 }
      for _, column in ipairs { "mean", "sd", "lower", "upper" } do
        near(expected:column(column), slopes(fit, column), 1e-7)
      end
    end)

    it("is saved, and merged from shards", function()
      local shards = {}
      for shard = 1, 2 do
        local part = varsel.select { summary = summary, search = varsel.search.exact { shard = { shard, 2 } } }
        shards[shard] = varsel.load_bytes(part:to_bytes())
      end
      local merged = varsel.merge(shards)
      near(from_rows:inclusion(), merged:inclusion(), 1e-9)
      assert.same(fit:coef():column "term", merged:coef():column "term")
      fails(function() merged:with { always = "x1" } end, "give its summary again")
      near(fit:with { always = "x1" }:inclusion(), merged:with { summary = summary, always = "x1" }:inclusion(), 1e-9)
    end)

    it("says what needs rows", function()
      fails(function() fit:residuals() end, "needs the rows", "summary")
      fails(function() fit:cross_validate() end, "needs the rows", "summary")
      fails(function() fit:to_bytes { data = true } end, "needs the rows", "summary")
      fails(function() fit:with { weights = { 1, 2 } } end, "weights cannot go with it")
    end)

    it("prints where it came from", function()
      assert.matches("13 rows, 4 candidate terms, from " .. kind:gsub("_", "."), tostring(fit))
      assert.matches("13 rows as .*: 4 variables, of rank 4", tostring(summary))
    end)

    it("is compared with the fit to its rows without complaint", function()
      local compared = from_rows:compare { summary = fit }
      near(from_rows:inclusion().x1, compared:column "summary"[1], 1e-9)
      assert.same({}, compared:doubts())
    end)
  end)
end

describe("a summary without means", function()
  local fit = varsel.select { summary = summarise("z_scores", hald) }

  it("has no intercept", function()
    assert.same({ "x1", "x2", "x3", "x4" }, fit:coef():column "term")
    assert.same({ "model", "size", "variance", "x1", "x2", "x3", "x4" }, fit:draws(2):names())
    fails(function() fit:density "(intercept)" end, "means")
    fails(function() fit:predict(hald) end, "needs the rows or their means")
  end)
end)

describe("cross products with means", function()
  it("predict as the rows do", function()
    local fit = varsel.select { summary = summarise("cross_products", hald), always = "x3" }
    local from_rows = varsel.select { data = hald, formula = "y ~ .", always = "x3" }
    for _, column in ipairs { "mean", "sd" } do
      near(from_rows:predict(hald):column(column), fit:predict(hald):column(column), 1e-7)
      near(from_rows:coef():column(column), fit:coef():column(column), 1e-7)
    end
  end)
end)

describe("estimates", function()
  it("give a model the Q of its Wald statistic", function()
    local summary = varsel.summary.estimates {
      estimate = { 3, 2 }, covariance = { { 1, 0 }, { 0, 4 } }, n = 50, df = 20,
    }
    local model = varsel.select { summary = summary }:model { "x1" }
    near((20 + 1) / (20 + 9 + 1), 1 - model.r2, 1e-12)
  end)

  it("may come with the intercept's", function()
    local summary = varsel.summary.estimates {
      estimate = { 7, 3 }, covariance = { { 2, 0.5 }, { 0.5, 1 } }, n = 22, names = { "(Intercept)", "dose" },
    }
    assert.same({ "dose" }, summary:names())
    near(9 / (20 + 9), varsel.select { summary = summary }:model { "dose" }.r2, 1e-12)
  end)
end)

describe("a singular summary", function()
  local cases = {
    ["copies of columns"] = statistics.locus(1, 200, 12, { [4] = 0.5 }),
    ["more columns than rows"] = varsel.simulate { n = 9, d = 12, beta = { 3 }, rng = varsel.rng(2) }.data,
    ["a total and its parts"] = hald:with("total", function(row)
      return row.x1 + row.x2
    end),
  }
  for name, frame in pairs(cases) do
    it("has the posterior of rows with " .. name, function()
      local expected = varsel.select { data = frame, formula = "y ~ ." }
      for _, kind in ipairs { "z_scores", "cross_products" } do
        local fit = varsel.select { summary = summarise(kind, frame) }
        near(expected:inclusion(), fit:inclusion(), 1e-7)
        near(expected:inclusion(), varsel.load_bytes(fit:to_bytes()):inclusion(), 1e-7)
      end
    end)
  end

  it("keeps each model's fit across several rounds of the factorisation", function()
    local frame = varsel.simulate { n = 150, d = 400, correlation = 0.7, beta = { 1 }, rng = varsel.rng(3) }.data
    local search = varsel.search.gibbs { iterations = 10 }
    local expected = varsel.select { data = frame, formula = "y ~ .", search = search }
    local actual = varsel.select { summary = summarise("z_scores", frame), search = search }
    for first = 1, 390, 43 do
      local terms = { "x" .. first, "x" .. first + 1, "x" .. first + 10 }
      near(expected:model(terms).log_bf, actual:model(terms).log_bf, 1e-8)
    end
  end)

  it("may have a constant column", function()
    local frame = hald:with("same", function()
      return 0
    end)
    near(varsel.select { data = frame, formula = "y ~ ." }:inclusion(),
      varsel.select { summary = summarise("cross_products", frame) }:inclusion(), 1e-9)
  end)
end)
