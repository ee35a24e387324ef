local problems = require "spec.support.problems"
local support = require "spec.support"
local varsel = require "varsel"

local coef_prior, model_prior, search = varsel.coef_prior, varsel.model_prior, varsel.search
local near, fails = support.near, support.fails
local EVERY_MODEL = search.exact { tolerance = 0 }

-- The posterior from the fit's own QR of each model, which shares nothing with the tree.
local function model_by_model(fit)
  local terms, models = fit:terms(), {}
  for bits = 0, (1 << #terms) - 1 do
    local chosen = {}
    for j, term in ipairs(terms) do
      chosen[#chosen + 1] = bits >> (j - 1) & 1 == 1 and term or nil
    end
    models[bits + 1] = { terms = chosen, log_mass = math.log(fit:model(chosen).probability) }
  end
  return problems.normalise(models)
end

describe("the exact tree", function()
  it("equals a plain LAPACK fit of each model", function()
    local rng = varsel.rng(11)
    for d = 1, 9 do
      local n = d + rng:integer(2, 40)
      local x, y = problems.rows(rng, n, d, 0.9 * rng:uniform())
      local inclusion, models = problems.brute_force(x, y, function(chosen, r2)
        return (n - 1 - #chosen) / 2 * math.log(1 + n) - (n - 1) / 2 * math.log(1 + n * (1 - r2)) - 0.5 * #chosen
      end)
      local fit = varsel.select {
        x = x, y = y, coef_prior = coef_prior.g(), model_prior = model_prior.loss { c = 0.5 },
      }
      near(inclusion, fit:inclusion(), 1e-10)
      local top = fit:top(1 << d)
      assert.equal(1 << d, #top)
      for i, model in ipairs(top) do
        assert.same(models[i].terms, model.terms)
        near({ models[i].probability, models[i].r2 }, { model.probability, model.r2 }, 1e-10)
      end
    end
  end)

  it("agrees with each model's own fit under factors, heredity, costs and truncation", function()
    local data = problems.frame(varsel.rng(12), 90, 9, 0.4, { [2] = 3, [5] = 4, [6] = 2 })
    local costly = model_prior.scott_berger():with_cost { x1 = 1.5, x5 = -0.7 }
    for _, options in ipairs {
      { formula = "y ~ ." },
      { formula = "y ~ .", model_prior = costly },
      { formula = "y ~ .", model_prior = costly:truncate(3), always = "x9" },
      { formula = "y ~ (x1 + x2 + x3)^3 + x4 + x5" },
      { formula = "y ~ (x1 + x2 + x3)^3 + x4 + x5", heredity = "weak", model_prior = costly },
      { formula = "y ~ (x1 + x3 + x4 + x6)^2", always = "x3" },
    } do
      options.data, options.coef_prior = data, coef_prior.g()
      local fit = varsel.select(options)
      local inclusion, models = model_by_model(fit)
      for _, instruction_set in ipairs(varsel.instruction_sets()) do
        near(inclusion, fit:with { instruction_set = instruction_set }:inclusion(), 1e-10)
      end
      near(models[1].probability, fit:best().probability, 1e-10)
    end
  end)

  it("handles many exact dependencies, and more columns than rows", function()
    local rng = varsel.rng(13)
    for _, n in ipairs { 6, 9, 40 } do
      local x, y = problems.rows(rng, n, 5, 0.3)
      for _, row in ipairs(x) do
        table.move({ row[1], 3 * row[2], row[3] - row[4], row[1] + row[2] + 1e9, 7, row[5] * 1e-8 }, 1, 6, 6, row)
      end
      local fit = varsel.select { x = x, y = y, coef_prior = coef_prior.g(), model_prior = model_prior.uniform() }
      near(model_by_model(fit), fit:inclusion(), 1e-5)
      assert.equal(0, fit:inclusion().x10)
      for _, singular in ipairs { { "x1", "x6" }, { "x3", "x4", "x8" }, { "x2", "x6", "x9" }, { "x5", "x11" } } do
        assert.equal(0, fit:model(singular).probability)
      end
    end
  end)

  it("knows that two multiples of a column are collinear, though only one has a large offset", function()
    local rng, columns = varsel.rng(15), { x = {}, triple = {}, stamp = {}, y = {} }
    for i = 1, 40 do
      local x = rng:integer(-1000, 1000)
      columns.x[i], columns.triple[i], columns.stamp[i], columns.y[i] = x, 3 * x, (x + 1.7e9) / 10, rng:normal()
    end
    for _, formula in ipairs { "y ~ x + stamp + triple", "y ~ x + triple + stamp", "y ~ stamp + x + triple" } do
      local fit = varsel.select { data = varsel.frame(columns), formula = formula }
      assert.equal(-math.huge, fit:model { "stamp", "triple" }.log_bf)
      assert.equal(0, fit:size().pmf[2])
    end
  end)

  it("does not depend on the columns' order, units or offsets", function()
    local rng = varsel.rng(14)
    local x, y = problems.rows(rng, 60, 16, 0.6)
    local order, moved, names, shifted = rng:permutation(16), {}, {}, {}
    for i, row in ipairs(x) do
      moved[i], shifted[i] = {}, y[i] * -1e-7 + 3e-4
      for place, j in ipairs(order) do
        moved[i][place], names[place] = (row[j] + 100 * j) * 10.0 ^ (17 * j - 140), "x" .. j
      end
    end
    local plain = varsel.select { x = x, y = y }
    near(plain:inclusion(), varsel.select { x = moved, y = shifted, names = names }:inclusion(), 1e-9)
  end)

  it("gives the same bits on any number of threads, and agrees across instruction sets", function()
    local data = problems.frame(varsel.rng(15), 80, 23, 0.5, { [4] = 3 })
    for _, method in ipairs { EVERY_MODEL, search.exact { tolerance = 1e-4 } } do
      local fit = varsel.select { data = data, formula = "y ~ .", search = method, threads = 1 }
      for _, threads in ipairs { 2, 7 } do
        local other = varsel.select { data = data, formula = "y ~ .", search = method, threads = threads }
        assert.same({ fit:inclusion(), fit:size(), fit:top(30) }, { other:inclusion(), other:size(), other:top(30) })
      end
      for _, instruction_set in ipairs(varsel.instruction_sets()) do
        local other = fit:with { instruction_set = instruction_set }
        near(fit:inclusion(), other:inclusion(), 1e-11 + (method == EVERY_MODEL and 0 or 1e-4))
      end
    end
  end)

  it("reduces tall data to the same bits on any number of threads", function()
    local data = varsel.simulate { n = 150000, d = 6, beta = { 0.01, 0.005 }, rng = varsel.rng(16) }.data
    local fit = varsel.select { data = data, formula = "y ~ .", threads = 1 }
    assert.same(fit:inclusion(), varsel.select { data = data, formula = "y ~ .", threads = 3 }:inclusion())
  end)

  it("walks only the legal models", function()
    local data = problems.frame(varsel.rng(17), 120, 6, 0.2)
    local legal = 0
    for mains, ways in pairs { [0] = 1, 6, 15, 20, 15, 6, 1 } do
      legal = legal + ways * (1 << mains * (mains - 1) // 2)
    end
    assert.equal(legal, varsel.select { data = data, formula = "y ~ .^2", search = EVERY_MODEL }:diagnostics().models)
  end)

  it("refuses a search that would never end", function()
    local data = varsel.simulate { n = 150, d = 90, beta = { 0 }, rng = varsel.rng(18) }.data
    for _, method in ipairs { EVERY_MODEL, search.exact() } do
      fails(function()
        varsel.select { data = data, formula = "y ~ .", search = method, model_prior = model_prior.uniform() }
      end, "d = 90", "too many to enumerate", "search.auto()")
    end
  end)

  it("names what is wrong with its options", function()
    fails(function() search.exact { tolerence = 0 } end, 'did you mean "tolerance"')
    fails(function() search.exact { tolerance = 1 } end, "tolerance = 1", "below 1")
    fails(function() search.exact { shard = { index = 5, count = 4 } } end, "shard.index = 5", "at most 4")
  end)
end)
