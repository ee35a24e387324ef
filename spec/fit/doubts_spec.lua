local saved = require "spec.support.saved"
local support = require "spec.support"
local varsel = require "varsel"

local coef_prior, model_prior, search = varsel.coef_prior, varsel.model_prior, varsel.search

local hald = support.example "hald"
local sound = varsel.select { data = hald, formula = "y ~ ." }
local brief = search.metropolis { iterations = 40, chains = 2 }
local unconverged = sound:with { search = brief }

local dense = varsel.simulate { n = 60, d = 8, beta = { 2, 2, 2, 2, 2, 2, 2 }, rng = varsel.rng(2) }.data
local conflicted = varsel.select { data = dense, formula = "y ~ .", model_prior = model_prior.loss() }

-- The words of a list of sentences, a printed value or a figure, on one line.
local function words_of(value)
  local words = type(value) == "table" and table.concat(value, " ") or tostring(value):gsub("%b<>", " ")
  return (words:gsub("%s+", " "))
end

local function says(value, ...)
  for _, words in ipairs { ... } do
    assert.matches(words, words_of(value), nil, true)
  end
end

local function frames_of(fit, data)
  return {
    fit:coef(), fit:size_table(), fit:jointness(), fit:draws(2), fit:predict(data), fit:residuals(),
    fit:compare { coef_prior.bic() }, fit:sensitivity { c = { 1 } }, fit:score(data).predictions,
    fit:cross_validate { folds = 2 }.predictions,
  }
end

describe("a doubt", function()
  for words, case in pairs { ["has not converged"] = { unconverged, hald }, ["far tail"] = { conflicted, dense } } do
    local fit, data = case[1], case[2]

    it("is in the diagnostics, and goes with every table and score: " .. words, function()
      says(fit, words)
      says(fit:diagnostics().notes, words)
      says(fit:diagnostics().doubts, words)
      says(fit:score(data).doubts, words)
      says(fit:cross_validate { folds = 2 }.doubts, words)
      for _, frame in ipairs(frames_of(fit, data)) do
        says(frame, words)
        says(frame:doubts(), words)
      end
    end)

    it("goes with every plot: " .. words, function()
      for _, kind in ipairs { "inclusion", "size", "models", "coef", "jointness", "residuals", "convergence" } do
        says(fit:plot(kind, { caption = false }), words)
      end
      says(fit:plot("sensitivity", { c = { 1, 2 } }), words)
      says(varsel.plot { data = fit:size_table(), x = "size", y = "probability" }, words)
      assert.is_nil(words_of(fit:plot("size", { doubts = false })):find(words))
    end)
  end

  it("is absent from a sound fit and all that is made from it", function()
    assert.same({}, sound:diagnostics().doubts)
    assert.same({}, sound:sensitivity():doubts())
    assert.same({}, hald:doubts())
    for _, frame in ipairs(frames_of(sound, hald)) do
      assert.same({}, frame:doubts())
    end
  end)

  it("survives sorting and filtering, and stays out of CSV", function()
    local frame = unconverged:coef():sort "mean":filter(function(row) return row.inclusion > 0 end)
      :with("one", function() return 1 end):drop "sd":select { "term", "one" }:take { 1, 1, 1 }:head(2)
    assert.same(unconverged:diagnostics().doubts, varsel.frame(frame):doubts())
    assert.matches("^term,one\n[^\n]+,1\n[^\n]+,1\n$", frame:to_csv())
  end)

  it("cannot be changed through what a script is given", function()
    local score = conflicted:score(dense)
    score.doubts[1], conflicted:diagnostics().doubts[1], score.predictions:doubts()[1] = "", "", ""
    says(score.predictions:doubts(), "far tail")
    says(conflicted:diagnostics().doubts, "far tail")
  end)

  it("is still there after saving and loading", function()
    assert.same(unconverged:diagnostics().doubts, varsel.load_bytes(unconverged:to_bytes()):coef():doubts())
  end)

  it("names the column of a comparison, the values of c and the folds that it is about", function()
    local doubts = sound:compare { exact = {}, quick = { search = brief } }:doubts()
    assert.equal(1, #doubts)
    says(doubts, 'Under "quick": The sampler has not converged')
    says(unconverged:compare { search.exact() }, "In the original fit: The sampler")
    says(unconverged:sensitivity { c = { 1, 2.5 } }, "At c = 1 and 2.5")
    says(unconverged:cross_validate { folds = 3 }.doubts, "fold 1, 2 and 3")
  end)

  it("agrees with the prior on the far tail, where heredity is too tangled to count at once", function()
    local formula = "y ~ ."
    for i = 1, 30 do
      formula = formula .. (" + x%d:x%d + x%d:x%d"):format(i, i % 30 + 1, i, (i + 6) % 30 + 1)
    end
    local data = varsel.simulate { n = 60, d = 30, beta = { 3, 3, 3, 3, 3, 3 }, rng = varsel.rng(2) }.data
    local options = { data = data, formula = formula, search = search.tempered { iterations = 100, chains = 1 } }
    assert.is_nil(words_of(varsel.select(options):diagnostics().doubts):find "far tail")
    -- Six terms are six variables, or an interaction and five, or rarely more interactions. Each has odds of 1e-3.
    local expected = (593775 + 60 * 3276) * 1e-18 -- C(30, 6) + 60 C(28, 3) models
    options.model_prior = model_prior.bernoulli { omega = 0.001 }
    local printed = words_of(varsel.select(options):size_table())
    local tail = printed:match "6 terms or more a probability of only about (%S+)%."
    support.near(1, tonumber(tail) / expected, 0.3)
  end)

  it("tells of an error bound that shards missed", function()
    local data = varsel.simulate { n = 200, d = 22, beta = { 1, 1, 1, 1, 1, 1 }, rng = varsel.rng(2) }.data
    local shards = {}
    for index = 1, 2 do
      local share = search.exact { tolerance = 0.01, shard = { index, 2 } }
      shards[index] = varsel.select { data = data, formula = "y ~ .", search = share }
    end
    says(shards[1]:diagnostics().doubts, "one part of a search")
    local merged = varsel.merge(shards)
    assert.same({}, merged:diagnostics().doubts)
    -- The same shards, as if they had been asked for less than they left out.
    for index, shard in ipairs(shards) do
      shards[index] = varsel.load_bytes(saved.edit(shard:to_bytes(), ("<d"):pack(0.01), ("<d"):pack(1e-9)))
    end
    merged = varsel.merge(shards)
    assert.is_true(merged:diagnostics().error_bound > 1e-9)
    says(merged:diagnostics().notes, "left out more than was asked")
    says(merged:size_table(), "left out more than was asked")
  end)
end)

describe("a comparison of fits to different data", function()
  local function last_rows(compared)
    return compared:row(#compared - 1), compared:row(#compared)
  end

  it("says so, and numbers the data sets", function()
    local gappy = hald:with("x3", function(row, i) return i <= 2 and 0 / 0 or row.x3 end)
    local fit = varsel.select { data = gappy, formula = "y ~ x1 + x2" }
    local compared = fit:compare { a = {}, b = { formula = "y ~ ." }, c = { coef_prior = coef_prior.bic() } }
    says(compared, "different rows or responses", 'y on 13 rows, for "a" and "c"', 'y on 11 rows, for "b"')
    local sets, rows = last_rows(compared)
    assert.same({ term = "(data set)", a = 1, b = 2, c = 1 }, sets)
    assert.same({ term = "(rows used)", a = 13, b = 11, c = 13 }, rows)
  end)

  it("sees as many other rows, and another response", function()
    local early = sound:with { data = hald:head(10) }
    says(early:compare { {}, { data = hald:take { 4, 5, 6, 7, 8, 9, 10, 11, 12, 13 } } }, "different rows")
    says(sound:compare { {}, { formula = "log(y) ~ ." } }, "different rows or responses", "log(y) on 13 rows")
    says(sound:compare { early }, "13 rows, for the original fit")
  end)

  it("sees other rows that have the same responses", function()
    local data = varsel.frame {
      y = { 1.5, 1.5, 2, 4, 3, 6 }, a = { 0 / 0, 1, 3, 2, 5, 4 }, b = { 2, 0 / 0, 1, 5, 3, 4 },
    }
    says(varsel.select { data = data, formula = "y ~ a" }:compare { {}, { formula = "y ~ b" } }, "different rows")
  end)

  it("is silent about the same rows under other terms", function()
    local compared = sound:compare { {}, { data = hald:drop "x3" }, varsel.load_bytes(sound:to_bytes()) }
    assert.same({}, compared:doubts())
    local rowless = varsel.load_bytes(sound:to_bytes { data = false })
    assert.same({}, sound:compare { rowless }:doubts())
    says(sound:with { formula = "log(y) ~ ." }:compare { {}, rowless }, "different rows or responses")
    assert.equal("(best model probability)", compared:row(#compared).term)
  end)
end)

describe("the doubt about an inflated g", function()
  local function data_of(slope, second_slope)
    local rng, rows = varsel.rng(5), {}
    for i = 1, 120 do
      local row = { big = rng:normal(), other = rng:normal(), noise = rng:normal(), site = "s" .. i % 12 }
      row.y = slope * row.big + second_slope * row.other + 1.2 * math.cos(i % 12) + rng:normal()
      rows[i] = row
    end
    return varsel.frame(rows)
  end

  it("names the term, the slope, and the Bayes factor that the remedy really gives", function()
    for _, prior in ipairs { coef_prior.robust(), coef_prior.hyper_g(), coef_prior.zellner_siow(),
      coef_prior.empirical_bayes(), coef_prior.intrinsic(), coef_prior.fbf() } do
      local fit = varsel.select { data = data_of(1000, 1), formula = "y ~ .", coef_prior = prior }
      local cured = fit:with { always = "big" }
      assert.is_true(fit:inclusion().site < 1e-6 and cured:inclusion().site > 0.95)
      assert.same({ "big", "other" }, fit:best().terms)
      local before = fit:model { "big", "other", "site" }.log_bf - fit:best().log_bf
      local after = cured:model { "other", "site" }.log_bf - cured:model { "other" }.log_bf
      says(fit:coef(), "site is near 0 only because", "Name big in `always`",
        ("from %.1f to %.1f"):format(before, after))
      assert.same({}, cured:diagnostics().doubts)
    end
  end)

  it("names all the slopes that it takes, after either search", function()
    for _, how in ipairs { search.exact(), search.gibbs { iterations = 200 } } do
      local fit = varsel.select { data = data_of(1000, 300), formula = "y ~ .", search = how }
      says(fit:diagnostics().doubts, "Name big and other in `always`")
    end
  end)

  it("is not hidden by a copy of the slope", function()
    local data = data_of(1000, 1):with("big_again", function(row) return 2 * row.big end)
    says(varsel.select { data = data, formula = "y ~ ." }:diagnostics().doubts, "site is near 0", "Name big")
  end)

  it("is silent where the term has no effect, or g is not the cause", function()
    local data = data_of(1000, 1)
    local fit = varsel.select { data = data:with("site", function(_, i) return "s" .. i % 7 end), formula = "y ~ ." }
    assert.same({}, fit:diagnostics().doubts)
    for _, prior in ipairs { coef_prior.g(), coef_prior.bic() } do
      assert.is_nil(words_of(fit:with { data = data, coef_prior = prior }):find "inflated")
    end
  end)

  it("is silent on ordinary data", function()
    for name, formula in pairs { uscrime = "y ~ .", longley = "Employed ~ .", birthwt = "bwt ~ . + factor(race)" } do
      assert.is_nil(words_of(varsel.select { data = support.example(name), formula = formula }):find "inflated")
    end
  end)
end)

describe("the note on collinear columns", function()
  local rng, rows = varsel.rng(6), {}
  for i = 1, 30 do
    local has_garage = i % 5 > 0
    rows[i] = {
      y = rng:normal(),
      garage = has_garage and "g" .. i % 2 or "none",
      finish = has_garage and "f" .. i % 3 or "none",
      bare = has_garage and 0 or 1,
    }
  end
  local fit = varsel.select { data = rows, formula = "y ~ garage + finish" }

  it("says that terms which overlap share an effect", function()
    says(fit, "A model with garage and finish is scored by its rank", "split between the terms")
  end)

  it("says that no model holds them all, with a term of one column, under FBF or in format 1", function()
    says(varsel.load "spec/storage/version1/changed/overlap.varsel", "no model holds them all")
    says(fit:with { formula = "y ~ garage + bare" }, "no model holds them all")
    says(fit:with { coef_prior = coef_prior.fbf() }, "no model holds them all")
  end)
end)
