local support = require "spec.support"
local varsel = require "varsel"

local near = support.near

local SEARCHES = {
  exact = varsel.search.exact(),
  sampled = varsel.search.tempered { iterations = 300, chains = 2 },
}

local function normals(rng, n)
  local values = {}
  for i = 1, n do
    values[i] = rng:normal()
  end
  return values
end

-- Independent normal columns with these names, and y = mean(row) + noise.
local function data_of(n, names, mean)
  local rng, columns = varsel.rng(11), {}
  for _, name in ipairs(names) do
    columns[name] = normals(rng, n)
  end
  return varsel.frame(columns):with("y", function(row) return mean(row) + rng:normal() end)
end

local function with_copy(data, name, source, scale, shift)
  return data:with(name, function(row) return (scale or 1) * row[source] + (shift or 0) end)
end

local function sorted(terms)
  table.sort(terms)
  return terms
end

local plain = data_of(40, { "dose", "noise" }, function(row) return 2 * row.dose end)
local copied = with_copy(with_copy(with_copy(plain, "grams", "dose", -1e-3), "level", "dose", 3, 1e6), "twin", "dose")

describe("the median model", function()
  for name, search in pairs(SEARCHES) do
    it("holds one of a term's copies, whatever the order of the columns: " .. name, function()
      local rng, terms = varsel.rng(1), { "dose", "grams", "level", "twin", "noise" }
      local alone = varsel.select { data = plain, formula = "y ~ dose" }
      local expected = alone:predict(plain, { estimator = "best" }):column "mean"
      for seed = 1, 4 do
        local shuffled = {}
        for i, place in ipairs(rng:permutation(#terms)) do
          shuffled[i] = terms[place]
        end
        local formula = "y ~ " .. table.concat(shuffled, " + ")
        local fit = varsel.select { data = copied, formula = formula, search = search, seed = seed }
        assert.is_true(fit:inclusion().dose < 0.5)
        assert.same({ "dose" }, fit:median_model().terms)
        near(expected, fit:predict(copied, { estimator = "median" }):column "mean", 1e-9)
      end
    end)

    it("spans a total and its parts, however many there are: " .. name, function()
      local data = data_of(40, { "a", "b", "noise" }, function(row) return 3 * row.a - 7 * row.b end)
      for column, slope in pairs { c = 1, d = -1, e = 2 } do
        data = data:with(column, function(row) return row.a + slope * row.b end)
      end
      local parts = varsel.select { data = data, formula = "y ~ a + b" }
      local expected = parts:predict(data, { estimator = "best" }):column "mean"
      -- Each of three has 2/3, and each of five has 2/5.
      for _, formula in ipairs { "y ~ c + b + a + noise", "y ~ e + noise + d + c + b + a" } do
        local fit = varsel.select { data = data, formula = formula, search = search }
        assert.equal(2, #fit:median_model().terms)
        near(expected, fit:predict(data, { estimator = "median" }):column "mean", 1e-9)
      end
    end)

    it("holds one of a factor's relabellings: " .. name, function()
      local data = data_of(45, { "noise" }, function() return 0 end)
      data = data:with("y", function(row, i) return row.y + 3 * (i % 3) end)
      for column, labels in pairs { site = { "a", "b", "c" }, ward = { "z", "x", "y" }, zone = { "q", "r", "p" } } do
        data = data:with(column, function(_, i) return labels[i % 3 + 1] end)
      end
      local fit = varsel.select { data = data, formula = "y ~ zone + ward + noise + site", search = search }
      assert.same({ "site" }, fit:median_model().terms)
    end)
  end

  it("leaves out the same part of a total in any order, and never a parent that it needs", function()
    local data = data_of(60, { "a", "b", "w" }, function(row) return 3 * row.a - 7 * row.b end)
    data = data:with("total", function(row) return row.a + row.b end)
    for _, formula in ipairs { "y ~ a + b + total", "y ~ total + b + a" } do
      assert.same({ "a", "b" }, sorted(varsel.select { data = data, formula = formula }:median_model().terms))
    end
    data = data:with("y", function(row) return row.y + 4 * row.total * row.w end)
    local fit = varsel.select { data = data, formula = "y ~ a + b + total * w" }
    assert.same({ "a", "total", "total:w", "w" }, sorted(fit:median_model().terms))
  end)

  it("holds none of a total and its parts if they do not matter", function()
    local data = data_of(60, { "a", "b" }, function() return 0 end)
    data = data:with("total", function(row) return row.a + row.b end)
    assert.same({}, varsel.select { data = data, formula = "y ~ ." }:median_model().terms)
  end)

  it("holds exactly one of two copies, each of which has 1/2 but for rounding", function()
    for _, formula in ipairs { "y ~ dose + level", "y ~ level + dose", "y ~ grams + noise + dose" } do
      assert.same({ "dose" }, varsel.select { data = copied, formula = formula }:median_model().terms)
    end
  end)

  it("leaves out copies that are improbable together", function()
    local data = with_copy(plain, "hum", "noise", 2)
    local fit = varsel.select { data = data, formula = "y ~ ." }
    assert.is_true(fit:inclusion().hum + fit:inclusion().noise < 0.5)
    assert.same({ "dose" }, fit:median_model().terms)
  end)

  it("joins terms that differ only by an `always` term", function()
    local data = plain:with("sum", function(row) return row.dose + row.noise end)
      :with("gap", function(row) return row.dose - row.noise end)
    local fit = varsel.select { data = data, formula = "y ~ sum + gap + dose + noise", always = "noise" }
    assert.same({ "dose" }, fit:median_model().terms)
  end)

  it("does not join terms that are only very alike", function()
    local data, rng = plain, varsel.rng(4)
    for _, name in ipairs { "near", "nigh" } do
      data = data:with(name, function(row) return row.dose + 1e-7 * rng:normal() end)
    end
    assert.is_nil(tostring(varsel.select { data = data, formula = "y ~ ." }):find "equivalent")
  end)

  it("finds copies among far more columns than rows", function()
    local data = varsel.simulate { n = 30, d = 300, beta = { 0, 6 }, rng = varsel.rng(4) }.data
    data = with_copy(with_copy(with_copy(data, "x900", "x2", -2, 7), "x901", "x2", 1e9), "x902", "x2", 1, 1e4)
    local fit = varsel.select { data = data, formula = "y ~ .", search = SEARCHES.sampled }
    assert.same({ "x2" }, fit:median_model().terms)
    assert.matches("x2, x900, x901 and x902 are equivalent", table.concat(fit:diagnostics().notes))
    assert.matches("x2, x900, x901 and x902 are equivalent", fit:plot():to_svg())
  end)

  it("takes the cheapest copy", function()
    local prior = varsel.model_prior.uniform():with_cost { dose = 0.2, grams = 0.1, level = 0.1 }
    local fit = varsel.select { data = copied, formula = "y ~ dose + grams + level + twin", model_prior = prior }
    assert.same({ "twin" }, fit:median_model().terms)
  end)

  it("counts a model with several copies once, where FBF gives it mass", function()
    local data = data_of(4, { "a", "b", "c", "d" }, function() return 0 end)
    data = with_copy(with_copy(data, "a2", "a"), "a3", "a")
    for _, omega in ipairs { 0.2, 0.23, 0.26, 0.3, 0.4 } do
      local fit = varsel.select {
        data = data, formula = "y ~ .", coef_prior = varsel.coef_prior.fbf(),
        model_prior = varsel.model_prior.bernoulli { omega = omega },
      }
      local any = 0
      for _, model in ipairs(fit:top(64)) do
        any = any + (table.concat(model.terms):find "a" and model.probability or 0)
      end
      assert.equal(any >= 0.5, fit:median_model().terms[1] == "a")
    end
  end)

  describe("under heredity", function()
    local data = data_of(60, { "a", "b", "c" }, function(row) return row.a + row.b + 2 * row.a * row.b end)
    data = with_copy(with_copy(with_copy(data, "u", "a", 2), "v", "a", 1, 5), "w", "a", -1, 2)

    it("takes the copy that an interaction needs", function()
      local fit = varsel.select { data = data, formula = "y ~ a * c + u * b" }
      assert.same({ "b", "u", "u:b" }, sorted(fit:median_model().terms))
    end)

    it("counts the interactions of copies as one, shifted or not, and keeps their parents", function()
      for _, search in pairs(SEARCHES) do
        local fit = varsel.select { data = data, formula = "y ~ (w + v + a + u) * b", search = search }
        assert.same({ "a", "a:b", "b" }, sorted(fit:median_model().terms))
        assert.is_true(fit:median_model().probability > 0)
      end
    end)

    it("adds the likelier parent where weak heredity needs one", function()
      local product = data_of(80, { "a", "b", "c" }, function(row) return 8 * row.a * row.b * row.c end)
      local fit = varsel.select {
        data = product, formula = "y ~ a + b + c + a:b:c", heredity = "weak",
        model_prior = varsel.model_prior.bernoulli { omega = 0.01 },
      }
      local inclusion, likeliest = fit:inclusion(), "a"
      for _, parent in ipairs { "a", "b", "c" } do
        assert.is_true(inclusion[parent] < 0.5)
        likeliest = inclusion[parent] > inclusion[likeliest] and parent or likeliest
      end
      assert.same({ likeliest, "a:b:c" }, fit:median_model().terms)
    end)
  end)
end)
