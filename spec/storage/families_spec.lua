local saved = require "spec.support.saved"
local support = require "spec.support"
local varsel = require "varsel"

local model_prior, search = varsel.model_prior, varsel.search
local fails, near = support.fails, support.near

local function data_of(name)
  return varsel.read_csv("examples/data/" .. name .. ".csv")
end

local ships = data_of "ships":filter(function(row) return row.service > 0 end)
local groups = varsel.frame {
  hits = { 3, 0, 9, 4, 0, 12, 7 },
  misses = { 9, 0, 4, 8, 6, 2, 5 },
  dose = { 1, 2, 5, 2, 0, 6, 4 },
  batch = { 2, 7, 1, 8, 2, 8, 1 },
  copies = { 1, 2, 1, 3, 1, 1, 2 },
}

local CASES = {
  binary = { data = data_of "pima":head(80), formula = "type ~ glu + bp + bmi + age" },
  grouped = { data = groups, formula = "cbind(hits, misses) ~ dose + batch", weights = "copies" },
  poisson = { data = ships, formula = "incidents ~ type + year + period + offset(log(service))", family = "poisson" },
  negative_binomial = { data = data_of "quine", formula = "Days ~ Eth + Sex + Lrn", family = "negative_binomial" },
  cox = { data = data_of "veteran", formula = "Surv(time, status) ~ karno + age + prior + strata(celltype)" },
  offset = { data = ships, formula = "incidents ~ type + period + offset(service / 1000)" },
}

local function reloaded(fit, options)
  return varsel.load_bytes(fit:to_bytes(options))
end

local function answers(fit)
  return { fit:inclusion(), fit:top(4), fit:median_model(), fit:prior(), fit:diagnostics().notes }
end

for name, options in pairs(CASES) do
  describe("a saved fit of the kind " .. name, function()
    local fit = varsel.select(options)

    it("gives the same answers and bytes, with its rows or without", function()
      for _, data in ipairs { true, false } do
        local bytes = fit:to_bytes { data = data }
        local copy = varsel.load_bytes(bytes)
        near(answers(fit), answers(copy), 1e-9)
        assert.is_true(bytes == copy:to_bytes())
        assert.is_nil(copy:compare { fit }:to_csv():find "data set")
      end
    end)

    it("is refitted in its own family", function()
      local change = { always = fit:terms()[1] }
      assert.same(fit:with(change):inclusion(), reloaded(fit):with(change):inclusion())
      assert.same(fit:inclusion(), reloaded(fit, { data = false }):with { data = options.data }:inclusion())
    end)

    it("is printed, reported and reweighted without its rows", function()
      local bare = reloaded(fit, { data = false })
      assert.matches("median", tostring(bare))
      assert.matches("saved without its rows", bare:report())
      local change = { model_prior = model_prior.uniform() }
      near(fit:with(change):top(3), bare:with(change):top(3), 1e-9)
    end)

    it("merges from shards, whichever have their rows", function()
      for _, data in ipairs { { true, true }, { false, true }, { false, false } } do
        local parts = {}
        for index = 1, 2 do
          local shard = fit:with { search = search.exact { shard = { index = index, count = 2 } } }
          parts[index] = reloaded(shard, { data = data[index] })
        end
        near(answers(fit), answers(reloaded(varsel.merge(parts))), 1e-9)
      end
    end)

    it("merges from chains", function()
      local parts, bare = {}, {}
      for seed = 1, 2 do
        parts[seed] = fit:with { search = search.metropolis { iterations = 200, chains = 2 }, seed = seed }
        bare[seed] = reloaded(parts[seed], { data = false })
      end
      near(varsel.merge(parts):inclusion(), varsel.merge(bare):inclusion(), 1e-12)
      near(varsel.merge(parts):best(), varsel.merge(bare):best(), 1e-9)
    end)
  end)
end

describe("outside the gaussian family", function()
  local fit = varsel.select(CASES.binary)

  it("what fits a model says that it needs the rows", function()
    local bare = reloaded(fit, { data = false })
    fails(function() bare:with { coef_prior = varsel.coef_prior.bic() } end, "needs the rows", "data = false")
    fails(function() bare:plot "models" end, "needs the rows")
    local briefly = search.metropolis { iterations = 20 }
    local small = fit:with { model_prior = model_prior.uniform():truncate(1), search = briefly }
    fails(function() reloaded(small, { data = false }):model { "bp", "bmi", "age" } end, "needs the rows")
  end)

  it("a file without rows holds no time or offset", function()
    local frame = varsel.frame {
      time = { 1.37, 2.91, 3.53, 4.19, 5.71, 6.47 }, status = { 1, 0, 1, 1, 0, 1 },
      x = { 2, 5, 1, 4, 3, 6 }, shift = { 0.11, 0.23, 0.37, 0.41, 0.59, 0.67 },
    }
    local bytes = varsel.select { data = frame, formula = "Surv(time, status) ~ x + offset(shift)" }
      :to_bytes { data = false }
    for _, value in ipairs { 1.37, 6.47, 0.11, 0.67 } do
      assert.is_nil(bytes:find(("<d"):pack(value), 1, true))
    end
  end)

  it("a file whose family does not suit its rows is damaged", function()
    local bytes = varsel.select { x = { 1, 2, 3, 4, 5 }, y = { 0, 3, 1, 4, 6 }, family = "poisson" }:to_bytes()
    fails(function()
      varsel.load_bytes(saved.edit(bytes, saved.text "poisson", saved.text "binomial"))
    end, "damaged", "fit.design.y")
  end)

  it("parts that differ in family, trials, time, strata or offset do not merge", function()
    local function refused(options, change, words)
      local first = varsel.select(options):with { search = search.metropolis { iterations = 20, chains = 2 } }
      change.seed = 2
      local second = first:with(change)
      fails(function() varsel.merge { first, second } end, words)
      fails(function() varsel.merge { reloaded(first, { data = false }), second } end, "differ in")
    end
    local function changed(options, name, value)
      return { data = options.data:with(name, value) }
    end
    refused(CASES.negative_binomial, { family = "poisson" }, "their family")
    refused(CASES.grouped, changed(CASES.grouped, "misses", function(row) return 2 * row.misses end), "trials")
    refused(CASES.cox, changed(CASES.cox, "time", function(row) return row.time + row.age end), "time")
    refused(CASES.cox, changed(CASES.cox, "celltype", function(row) return row.trt end), "strata")
    refused(CASES.poisson, changed(CASES.poisson, "service", function(row) return 2 * row.service end), "offset")
  end)

  it("a comparison tells other times from other settings", function()
    local cox = varsel.select(CASES.cox)
    local later = CASES.cox.data:with("time", function(row) return row.time + row.age end)
    assert.matches("different rows or responses", cox:compare { { data = later } }:doubts()[1])
    assert.same({}, fit:compare { { family = "binomial" } }:doubts())
    assert.is_nil(varsel.select(CASES.poisson):compare { { family = "negative_binomial" } }:to_csv():find "data set")
  end)
end)
