local problems = require "spec.support.problems"
local support = require "spec.support"
local varsel = require "varsel"

local near = support.near

local FOLDER = "spec/storage/version1/"
local made = dofile(FOLDER .. "fits.lua")

local function path(name)
  return FOLDER .. name .. ".varsel"
end

describe("a file of format 1", function()
  it("gives the probabilities that its fit gave before it was saved", function()
    local expected = varsel.read_csv(FOLDER .. "inclusion.csv")
    for i = 1, expected:rows() do
      local row = expected:row(i)
      near(row.inclusion, varsel.load(path(row.fit)):inclusion()[row.term], 1e-14, row.fit .. " " .. row.term)
    end
    assert.is_true(expected:rows() >= 9)
  end)

  it("agrees with the g-prior's closed form", function()
    local hald, x = support.example "hald", {}
    for i = 1, 13 do
      local row = hald:row(i)
      x[i] = { row.x1, row.x2, row.x3, row.x4 }
    end
    local inclusion = problems.brute_force(x, hald:column "y", function(chosen, r2)
      return (12 - #chosen) / 2 * math.log(14) - 6 * math.log(1 + 13 * (1 - r2)) - #chosen
    end)
    near(inclusion, varsel.load(path "exact"):inclusion(), 1e-11)
  end)

  it("predicts, reweights and is saved again as a new fit would be", function()
    for _, name in ipairs { "exact", "users_priors", "factors" } do
      local old, new = varsel.load_bytes(varsel.load(path(name)):to_bytes()), varsel.select(made[name])
      local rows, change = made[name].data:head(12), { model_prior = varsel.model_prior.uniform() }
      near(new:predict(rows):column "mean", old:predict(rows):column "mean", 1e-7)
      near(new:with(change):inclusion(), old:with(change):inclusion(), 1e-8)
      assert.same(new:best().terms, old:best().terms)
    end
  end)

  it("is saved again in format 2, with its rule for terms that overlap", function()
    local again = varsel.load_bytes(varsel.load(path "factors"):to_bytes()):to_bytes()
    assert.equal(2, (("<i8"):unpack(again, 9)))
    assert.is_truthy(again:find("full_rank_onlyT", 1, true))
    assert.is_nil(varsel.select(made.factors):to_bytes():find("full_rank_only", 1, true))
  end)

  it("keeps chains, which can be averaged and joined by new ones", function()
    local old, exact = varsel.load(path "sampled"), varsel.select { data = made.sampled.data, formula = "y ~ ." }
    assert.same({ 2, 100 }, { old:diagnostics().chains, old:diagnostics().iterations })
    near(exact:residuals():column "fitted", old:residuals():column "fitted", 1)
    local merged = varsel.merge { old, old:with { seed = 2 } }
    assert.equal(4, merged:diagnostics().chains)
    near(exact:inclusion(), merged:inclusion(), 0.1)
  end)

  it("merges with the other shard", function()
    local merged, whole = varsel.merge { path "shard_1", path "shard_2" }, varsel.select {
      data = support.example "hald", formula = "y ~ .", model_prior = made.shard_1.model_prior,
    }
    near(whole:inclusion(), merged:inclusion(), 1e-9)
    near(whole:coef():column "sd", merged:coef():column "sd", 1e-7)
  end)
end)

describe("a file of format 1 whose fit would now come out differently", function()
  local changed = dofile(FOLDER .. "changed/fits.lua")

  for name in pairs(changed.options) do
    it("gives the answers that it was saved with, also once saved again: " .. name, function()
      local recorded, expected = varsel.read_csv(FOLDER .. "changed/" .. name .. ".csv"), {}
      for i = 1, recorded:rows() do
        expected[recorded:row(i).question] = recorded:row(i).answer
      end
      local fit = varsel.load(path("changed/" .. name))
      near(expected, changed.answers(fit), 1e-7)
      near(expected, changed.answers(varsel.load_bytes(fit:to_bytes())), 1e-7)
    end)
  end

  it("keeps the median model that it was saved with, which had none of three copies", function()
    assert.same({}, varsel.load(path "changed/copies"):median_model().terms)
    assert.equal(1, #varsel.select(changed.options.copies):median_model().terms)
  end)

  it("is not merged with a run that scored overlapping terms by their rank", function()
    local old = varsel.load(path "changed/overlap_sampled")
    local new = old:with { data = changed.options.overlap_sampled.data, seed = 2 }
    support.fails(function() varsel.merge { old, new } end, "the rule for terms that overlap")
    assert.equal(4, varsel.merge { old, old:with { seed = 2 } }:diagnostics().chains)
  end)
end)
