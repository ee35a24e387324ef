local problems = require "spec.support.problems"
local saved = require "spec.support.saved"
local support = require "spec.support"
local varsel = require "varsel"

local model_prior, coef_prior, search = varsel.model_prior, varsel.coef_prior, varsel.search
local fails, near = support.fails, support.near

local hald, crime = support.example "hald", support.example "uscrime"

local function with(options, more)
  local copy = {}
  for _, source in ipairs { options, more } do
    for name, value in pairs(source) do
      copy[name] = value
    end
  end
  return copy
end

-- Each shard as another machine would hand it over.
local function shards(options, count, settings)
  local parts = {}
  for index = 1, count do
    local own = search.exact(with(settings or {}, { shard = { index = index, count = count } }))
    parts[index] = varsel.load_bytes(varsel.select(with(options, { search = own })):to_bytes())
  end
  return parts
end

local function moments(fit)
  local coef = fit:coef { standardise = true }
  return { mean = coef:column "mean", sd = coef:column "sd" }
end

describe("merged shards", function()
  it("give the posterior that fitting every model gives", function()
    local x, y = problems.rows(varsel.rng(3), 40, 9, 0.5)
    local inclusion, models = problems.brute_force(x, y, function(chosen, r2)
      return (39 - #chosen) / 2 * math.log(41) - 39 / 2 * math.log(1 + 40 * (1 - r2)) - #chosen
    end)
    local options = { x = x, y = y, model_prior = model_prior.loss { c = 1 }, coef_prior = coef_prior.g() }
    for _, count in ipairs { 1, 2, 7, 50 } do
      local fit = varsel.merge(shards(options, count))
      near(inclusion, fit:inclusion(), 1e-11)
      assert.equal(512, fit:diagnostics().models)
      for rank, model in ipairs(fit:top(200)) do
        assert.same(models[rank].terms, model.terms)
        near(models[rank].probability, model.probability, 1e-11)
      end
    end
  end)

  it("answer as one machine does, with factors, heredity, costs and FBF", function()
    local data = problems.frame(varsel.rng(5), 90, 12, 0.4, { [2] = 3, [7] = 4 })
    for _, options in ipairs {
      { data = data, formula = "y ~ . + x1:x2 + x3:x4", model_prior = model_prior.loss():with_cost { x3 = 2 } },
      { data = data, formula = "y ~ .", always = "x5", coef_prior = coef_prior.fbf() },
    } do
      local whole, merged = varsel.select(with(options, { search = search.exact() })), varsel.merge(shards(options, 5))
      assert.equal(tostring(whole), tostring(merged))
      near(whole:size(), merged:size(), 1e-12)
      near(moments(whole), moments(merged), 1e-12)
      local uniform = { model_prior = model_prior.uniform() }
      near(whole:with(uniform):inclusion(), merged:with(uniform):inclusion(), 1e-12)
      assert.same({ 5, true }, { merged:diagnostics().shards, merged:diagnostics().converged })
    end
  end)

  it("stay within their error bound when pruned", function()
    local x, y = problems.rows(varsel.rng(8), 200, 26, 0.5, 5)
    local options = { x = x, y = y, model_prior = model_prior.loss() }
    local merged = varsel.merge(shards(options, 6, { tolerance = 1e-3 }))
    local bound = merged:diagnostics().error_bound
    assert.is_true(bound > 0 and bound <= 1e-3 and merged:diagnostics().models < 2 ^ 25)
    local whole = varsel.select(with(options, { search = search.exact { tolerance = 0 } }))
    near(whole:inclusion(), merged:inclusion(), bound)

    local strict = {}
    for index, part in ipairs(shards(options, 2, { tolerance = 1e-3 })) do
      strict[index] = varsel.load_bytes(saved.edit(part:to_bytes(), ("<d"):pack(1e-3), ("<d"):pack(1e-15)))
    end
    assert.is_false(varsel.merge(strict):diagnostics().converged)
    assert.matches("above the%s+tolerance of 1e%-15", tostring(varsel.merge(strict)))
  end)

  it("do not depend on the order of the parts, which may be paths", function()
    local parts, path = shards({ data = crime, formula = "y ~ ." }, 3), os.tmpname()
    parts[2]:save(path)
    assert.is_true(varsel.merge(parts):to_bytes() == varsel.merge { parts[3], path, parts[1] }:to_bytes())
    os.remove(path)
  end)
end)

describe("shards that average", function()
  local options = { data = crime, formula = "y ~ ." }

  it("pool to the moments of one machine's second pass, even when some hold no mass", function()
    for _, case in ipairs { { options, 4 }, { { data = hald, formula = "y ~ ." }, 40 } } do
      local whole = varsel.select(case[1])
      local merged = varsel.load_bytes(varsel.merge(shards(case[1], case[2], { average = true })):to_bytes())
      near(moments(whole), moments(merged), 1e-11)
      near(whole:predict(case[1].data):column "sd", merged:predict(case[1].data):column "sd", 1e-9)
      near(whole:coef():column "p_positive", merged:coef():column "p_positive", 0.02)
    end
  end)

  it("spare the second pass where one machine could not make it", function()
    local x, y = problems.rows(varsel.rng(2), 400, 60, 0, 2)
    local sparse = { x = x, y = y, model_prior = model_prior.loss { c = 12 } }
    -- With its tolerance set to 0 afterwards, the fit stands for a search of 2^60 models.
    local function vast(settings)
      local bytes = varsel.merge(shards(sparse, 2, settings)):to_bytes()
      return varsel.load_bytes(saved.edit(bytes, ("<d"):pack(1e-6), ("<d"):pack(0)))
    end
    near(moments(varsel.select(sparse)).mean, moments(vast { tolerance = 1e-6, average = true }).mean, 1e-6)
    fails(function() vast { tolerance = 1e-6 }:coef() end, "second pass", "average = true")
  end)

  it("do not lend their average to another prior", function()
    local change = { model_prior = model_prior.loss { c = 3 } }
    local merged = varsel.merge(shards(options, 3, { average = true }))
    near(moments(varsel.select(options):with(change)), moments(merged:with(change)), 1e-11)
  end)
end)

describe("merged chains", function()
  local options = { data = crime, formula = "y ~ .", search = search.tempered { iterations = 2000, chains = 4 } }
  local runs = {}
  for seed = 1, 6 do
    runs[seed] = varsel.load_bytes(varsel.select(with(options, { seed = seed })):to_bytes())
  end

  it("are one longer run, whose errors are smaller and cover the exact answer", function()
    local merged = varsel.load_bytes(varsel.merge(runs):to_bytes())
    local exact, errors = merged:with { search = search.exact() }:inclusion(), merged:inclusion_error()
    assert.equal(24, merged:diagnostics().chains)
    assert.is_true(merged:diagnostics().max_error < 0.7 * runs[1]:diagnostics().max_error)
    for term, probability in pairs(merged:inclusion()) do
      near(exact[term], probability, 4.5 * errors[term], term)
    end
  end)

  it("can be merged further, but never with a seed that they hold", function()
    local first = varsel.load_bytes(varsel.merge { runs[2], runs[1] }:to_bytes())
    near(varsel.merge { runs[1], runs[2], runs[3] }:inclusion(), varsel.merge { runs[3], first }:inclusion(), 1e-12)
    fails(function() varsel.merge { first, runs[2] } end, "duplicates", "seed = 2")
    fails(function() varsel.merge { runs[4], runs[4] } end, "duplicates", "seed = 4")
    fails(function() varsel.merge { runs[1], runs[2]:with { search = search.exact() } } end, "differ in the search")
  end)
end)

describe("merge", function()
  local options = { data = hald, formula = "y ~ ." }
  local parts = shards(options, 12)

  it("names the missing shards", function()
    fails(function() varsel.merge { table.unpack(parts, 2) } end, "varsel.merge: shard 1 of 12 is missing")
    fails(function() varsel.merge { parts[1], parts[3], parts[4], parts[10] } end,
      "shards 2, 5 to 9, 11 and 12 of 12 are missing")
    fails(function() parts[2]:inclusion() end, "shard 2 of 12", "varsel.merge")
  end)

  it("refuses duplicates", function()
    fails(function() varsel.merge { parts[1], parts[2], parts[1] } end, "parts[1] and parts[3]", "shard 1 of 12")
    fails(function() varsel.merge { varsel.select(options), varsel.select(options) } end, "duplicates")
  end)

  it("refuses other data or settings, and says what differs", function()
    local nudged = hald:column "x3"
    nudged[5] = nudged[5] * (1 + 2 ^ -52)
    for expected, change in pairs {
      ['their data ("x3", in row 5)'] = { data = hald:with("x3", nudged) },
      ["their data (12 rows against 13)"] = { data = hald:head(12) },
      ['their terms (no more against "x4")'] = { formula = "y ~ . - x4" },
      ["`always`"] = { always = "x1" },
      ["their weights"] = { weights = hald:column "x1" },
      ["the model prior (loss{ c = 1 } against"] = { model_prior = model_prior.loss { c = 1 } },
      [":with_cost{ x1 = 1 } against"] = { model_prior = model_prior.generalised_beta():with_cost { x1 = 1 } },
      ["the coefficient prior (BIC against robust)"] = { coef_prior = coef_prior.bic() },
      ["count = 3"] = { search = search.exact { shard = { 2, 3 } } },
      ["tolerance = 0,"] = { search = search.exact { shard = { 2, 12 }, tolerance = 0 } },
      ["average = true"] = { search = search.exact { shard = { 2, 12 }, average = true } },
    } do
      local other = parts[2]:with(change)
      fails(function() varsel.merge { parts[1], other } end, "parts[2] and parts[1] differ in", expected)
    end
  end)

  it("refuses shards that were cut differently", function()
    local pair, key = shards(options, 2), saved.text "plan" .. "I"
    local bytes = pair[2]:to_bytes()
    local plan = bytes:match(key .. "(........)")
    pair[2] = varsel.load_bytes(saved.edit(bytes, key .. plan, key .. ("<i8"):pack(("<i8"):unpack(plan) + 1)))
    fails(function() varsel.merge(pair) end, "cut the search into shards differently")
  end)

  it("refuses what is not a list of fits", function()
    fails(function() varsel.merge {} end, "parts is empty")
    fails(function() varsel.merge(parts[1]) end, "parts = a fit", "a list")
    fails(function() varsel.merge { parts[1], hald } end, "parts[2] = a frame")
  end)
end)
