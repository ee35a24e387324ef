local support = require "spec.support"
local varsel = require "varsel"

local near, fails = support.near, support.fails

-- Blocks of near copies, named a1, a2, ..., b1, ...; `effects` are those of the blocks' common parts.
local function blocks(seed, n, sizes, noise, effects)
  local rng = varsel.rng(seed)
  local columns = { y = {} }
  local names = { "y" }
  for i = 1, n do
    columns.y[i] = rng:normal()
  end
  for block, size in ipairs(sizes) do
    local common = {}
    for i = 1, n do
      common[i] = rng:normal()
      columns.y[i] = columns.y[i] + (effects[block] or 0) * common[i]
    end
    for member = 1, size do
      local name = string.char(96 + block) .. member
      names[#names + 1] = name
      columns[name] = {}
      for i = 1, n do
        columns[name][i] = (-1) ^ member * common[i] + noise * rng:normal()
      end
    end
  end
  return varsel.frame(columns, { names = names })
end

local function sets_of(frame)
  local sets = {}
  for i = 1, #frame do
    local row = frame:row(i)
    local set = sets[row.set] or { terms = {}, coverage = row.coverage, purity = row.purity }
    sets[row.set] = set
    table.insert(set.terms, row.term)
  end
  return sets
end

local function sorted(terms)
  local copy = table.move(terms, 1, #terms, 1, {})
  table.sort(copy)
  return table.concat(copy, " ")
end

local function correlation(a, b)
  local sa, sb, saa, sbb, sab = 0, 0, 0, 0, 0
  for i = 1, #a do
    sa, sb = sa + a[i], sb + b[i]
    saa, sbb, sab = saa + a[i] ^ 2, sbb + b[i] ^ 2, sab + a[i] * b[i]
  end
  return (sab - sa * sb / #a) / math.sqrt((saa - sa ^ 2 / #a) * (sbb - sb ^ 2 / #a))
end

local function purity_of(data, terms)
  local least = 1
  for i, first in ipairs(terms) do
    for j = 1, i - 1 do
      least = math.min(least, math.abs(correlation(data:column(first), data:column(terms[j]))))
    end
  end
  return least
end

-- The mass of the listed models that hold one of the terms.
local function coverage_of(models, terms)
  local wanted = {}
  for _, term in ipairs(terms) do
    wanted[term] = true
  end
  local mass = 0
  for _, model in ipairs(models) do
    for _, term in ipairs(model.terms) do
      if wanted[term] then
        mass = mass + model.probability
        break
      end
    end
  end
  return mass
end

-- The definition, on a list of all the models, with no shortcut.
local function greedy_sets(data, fit, models, coverage, purity)
  local inclusion, terms = fit:inclusion(), fit:terms()
  table.sort(terms, function(a, b) return inclusion[a] > inclusion[b] end)
  local taken, sets = {}, {}
  for _, lead in ipairs(terms) do
    local set = { lead }
    while not taken[lead] and coverage_of(models, set) < coverage do
      local best, most = nil, coverage_of(models, set) + 1e-10
      for _, term in ipairs(terms) do
        local larger = { term, table.unpack(set) }
        if not taken[term] and purity_of(data, larger) >= purity and coverage_of(models, larger) > most then
          best, most = term, coverage_of(models, larger)
        end
      end
      if not best then
        break
      end
      set[#set + 1] = best
    end
    if not taken[lead] and coverage_of(models, set) >= coverage then
      sets[#sets + 1] = set
      for _, term in ipairs(set) do
        taken[term] = true
      end
    end
  end
  return sets
end

describe("credible sets", function()
  local every_model = varsel.search.exact { tolerance = 0 }

  it("are those of the definition, applied to every model", function()
    local compared = 0
    for seed, case in ipairs { { 0.1, 0.95, 0.5 }, { 0.3, 0.9, 0.5 }, { 0.8, 0.99, 0.3 }, { 0.2, 0.6, 0.9 } } do
      local noise, coverage, purity = table.unpack(case)
      local data = blocks(seed, 60, { 4, 3, 1 }, noise, { 0.8, 0.7 })
      local fit = varsel.select { data = data, formula = "y ~ .", search = every_model }
      local models = fit:top(256)
      local expected = greedy_sets(data, fit, models, coverage, purity)
      local found = sets_of(fit:credible_sets { coverage = coverage, purity = purity })
      assert.equal(#expected, #found)
      for i, set in ipairs(found) do
        assert.equal(sorted(expected[i]), sorted(set.terms))
        near(coverage_of(models, set.terms), set.coverage, 1e-6)
        near(purity_of(data, set.terms), set.purity, 1e-10)
        compared = compared + #set.terms
      end
    end
    assert.is_true(compared > 12)
  end)

  it("have the same coverage after any search", function()
    local data = blocks(5, 80, { 5, 4, 2 }, 0.1, { 0.8, 0.7 })
    local exact = varsel.select { data = data, formula = "y ~ .", search = every_model }
    local models = exact:top(2048)
    for _, search in ipairs { "tempered", "gibbs", "metropolis" } do
      local sets = sets_of(exact:with { search = varsel.search[search] { precision = 0.01 } }:credible_sets())
      assert.equal(2, #sets)
      for _, set in ipairs(sets) do
        near(coverage_of(models, set.terms), set.coverage, 0.02)
      end
    end
  end)

  it("keep near copies together, though a likelier term could use one of them", function()
    local fit = varsel.select {
      data = support.example "uscrime", formula = "log(y) ~ log(Ed) + log(Po1) + log(Po2) + log(Ineq) + log(Prob)",
    }
    local models = fit:top(32)
    local coverage = coverage_of(models, { "log(Ed)", "log(Po1)" }) - 1e-6
    assert.is_true(fit:inclusion()["log(Ed)"] > fit:inclusion()["log(Po1)"])
    assert.is_true(fit:inclusion()["log(Ed)"] < coverage)
    local found = {}
    for _, set in ipairs(sets_of(fit:credible_sets { coverage = coverage })) do
      found[sorted(set.terms)] = true
    end
    assert.is_true(found["log(Po1) log(Po2)"])
  end)

  it("hold every exact copy, though fewer would reach the coverage", function()
    local fit = varsel.select { data = blocks(1, 50, { 10, 1 }, 0, { 2 }), formula = "y ~ ." }
    local frame = fit:credible_sets { coverage = 0.75 }
    assert.same({ "set", "term", "inclusion", "coverage", "purity" }, frame:names())
    assert.equal(10, #frame)
    for i = 1, 10 do
      local row = frame:row(i)
      near({ 1, 0.1, 1, 1 }, { row.set, row.inclusion, row.coverage, row.purity }, 1e-6)
    end
  end)

  it("find a signal that 150 copies share, each below 0.01", function()
    local fit = varsel.select {
      data = blocks(2, 40, { 150, 3 }, 0, { 2 }), formula = "y ~ .",
      search = varsel.search.tempered { iterations = 2000 },
    }
    local sets = sets_of(fit:credible_sets())
    assert.equal(1, #sets)
    assert.is_true(#sets[1].terms >= 140)
    assert.is_nil(sorted(sets[1].terms):find "b")
  end)

  it("measure a factor's purity by canonical correlation, whatever its reference level", function()
    local rng = varsel.rng(3)
    local columns = { y = {}, f = {}, g = {}, x = {} }
    for i = 1, 90 do
      columns.f[i] = ({ "a", "b", "c" })[i % 3 + 1]
      columns.g[i] = ({ "v", "w", "u" })[i % 3 + 1]
      columns.x[i] = i % 3 + 0.1 * rng:normal()
      columns.y[i] = i % 3 + 0.4 * (i % 3 == 1 and 1 or 0) + rng:normal()
    end
    -- Against one column, the canonical correlation is the root of a one-way analysis' R2.
    local r2 = varsel.select { data = columns, formula = "x ~ f" }:model { "f" }.r2
    local fit = varsel.select { data = columns, formula = "y ~ f + g + x" }
    local sets = sets_of(fit:credible_sets { coverage = 0.9999 })
    assert.equal("f g x", sorted(sets[1].terms))
    near(math.sqrt(r2), sets[1].purity, 1e-10)
    near(1, varsel.select { data = columns, formula = "y ~ f + g" }:credible_sets():row(2).purity, 1e-10)
  end)

  it("are found in other families, and from z-scores as from their rows", function()
    local data = blocks(8, 150, { 3, 2 }, 0.1, { 1.5 })
    local binary = data:with("y", function(row) return row.y > 0 end)
    local logistic = varsel.select { data = binary, formula = "y ~ .", search = every_model }
    local set = sets_of(logistic:credible_sets { coverage = 0.999 })[1]
    assert.equal("a1 a2 a3", sorted(set.terms))
    near(coverage_of(logistic:top(32), set.terms), set.coverage, 1e-6)
    local without_rows = varsel.load_bytes(logistic:to_bytes { data = false })
    near(set.coverage, sets_of(without_rows:credible_sets { coverage = 0.999 })[1].coverage, 1e-4)
    assert.matches("Mean +95%% interval.*Credible set", tostring(logistic))

    local fit = varsel.select { data = data, formula = "y ~ ." }
    local names, z, correlations = fit:terms(), {}, {}
    for i, name in ipairs(names) do
      local r = correlation(data:column(name), data:column "y")
      z[i] = r * math.sqrt((#data - 2) / (1 - r ^ 2))
      correlations[i] = {}
      for j, other in ipairs(names) do
        correlations[i][j] = correlation(data:column(name), data:column(other))
      end
    end
    local summary = varsel.summary.z_scores { z = z, correlation = correlations, n = #data, names = names }
    local expected, found = fit:credible_sets(), varsel.select { summary = summary }:credible_sets()
    assert.same(expected:column "term", found:column "term")
    near(expected:column "purity", found:column "purity", 1e-7)
  end)

  it("survive saving without the rows", function()
    local fit = varsel.select { data = blocks(6, 12, { 8, 6 }, 0.05, { 3 }), formula = "y ~ ." }
    local loaded = varsel.load_bytes(fit:to_bytes { data = false })
    assert.is_true(#fit:credible_sets() > 1)
    assert.same(fit:credible_sets():column "term", loaded:credible_sets():column "term")
    near(fit:credible_sets():column "purity", loaded:credible_sets():column "purity", 1e-9)
  end)

  it("are none in noise, or without candidates", function()
    local data = blocks(7, 200, { 3, 3 }, 0.5, {})
    assert.equal(0, #varsel.select { data = data, formula = "y ~ ." }:credible_sets())
    assert.equal(0, #varsel.select { data = data, formula = "y ~ 1" }:credible_sets())
  end)

  it("refuse a coverage or a purity out of range", function()
    local fit = varsel.select { data = support.example "hald", formula = "y ~ ." }
    fails(function() fit:credible_sets { coverage = 95 } end, "coverage")
    fails(function() fit:credible_sets { purity = -0.1 } end, "purity")
  end)
end)
