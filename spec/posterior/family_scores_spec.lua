local support = require "spec.support"
local varsel = require "varsel"

local near, fails = support.near, support.fails

describe("the score of a binomial fit", function()
  local pima = support.example "pima"

  it("has the Brier score, log score and AUC of its predictions", function()
    local fit = varsel.select { data = pima:head(200), formula = "type ~ npreg + age" }
    local new = pima:take { 201, 202, 203, 204, 205, 206, 207, 208, 201 }
    local p, outcome = fit:predict(new):column "mean", new:column "type"
    local brier, log_score, ordered, couples = 0, 0, 0, 0
    for i = 1, #p do
      local chance = outcome[i] == "Yes" and p[i] or 1 - p[i]
      brier = brier + (1 - chance) ^ 2 / #p
      log_score = log_score + math.log(chance) / #p
      for j = 1, #p do
        if outcome[i] == "Yes" and outcome[j] == "No" then
          ordered = ordered + (p[i] > p[j] and 1 or p[i] == p[j] and 0.5 or 0)
          couples = couples + 1
        end
      end
    end
    local score = fit:score(new)
    near({ brier, log_score, ordered / couples }, { score.brier, score.log_score, score.auc }, 1e-12)
    assert.equal(0.5, score.null.auc)
  end)

  it("is the same for grouped trials, weighted rows and one trial to a row", function()
    local grouped = { x = { 1, 2, 3, 4 }, s = { 1, 2, 3, 0 }, f = { 3, 2, 1, 0 } }
    local weighted = { x = { 1, 1, 2, 2, 3, 3 }, y = { 1, 0, 1, 0, 1, 0 }, w = { 1, 3, 2, 2, 3, 1 } }
    local single = { x = { 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3 }, y = { 1, 0, 0, 0, 1, 1, 0, 0, 1, 1, 1, 0 } }
    local function measures(data, formula, weights)
      local score = varsel.select({ data = data, formula = formula, weights = weights }):score(data)
      return { score.brier, score.log_score, score.auc }
    end
    near(measures(single, "y ~ x"), measures(grouped, "cbind(s, f) ~ x"), 1e-7)
    near(measures(single, "y ~ x"), measures(weighted, "y ~ x", "w"), 1e-7)
  end)

  it("names a row whose response is not binary", function()
    local fit = varsel.select { data = { x = { 1, 2, 3, 4, 5 }, y = { 0, 1, 0, 1, 1 } }, formula = "y ~ x" }
    fails(function() fit:score { x = { 1, 2 }, y = { 0, 2 } } end, "row 2", "0 or 1")
  end)
end)

describe("the score of a fit to counts", function()
  it("is the negative binomial's that a flat prior on a log rate implies", function()
    -- 20 events in 4 rows: R's dnbinom(c(0, 12), size = 20, mu = 5, log = TRUE).
    local data = { y = { 3, 7, 4, 6 }, x = { 1, 2, 3, 5 } }
    local fit = varsel.select { data = data, formula = "y ~ x", family = "poisson" }
    local score = fit:score({ x = 1, y = { 0, 12 } }, { estimator = "null" })
    near({ -4.462871, -5.011001 }, score.pointwise, 1e-6)
    assert.equal(0, score.coverage)
  end)

  it("has intervals for huge counts too", function()
    local data = { y = { 1e12, 1e12, 1e12 - 1e6, 1e12 + 1e6 }, x = { 1, 2, 3, 5 } }
    local fit = varsel.select { data = data, formula = "y ~ x", family = "poisson" }
    local found = fit:predict({ x = 1 }, { estimator = "null", interval = "prediction" }):row(1)
    near(1.959964 * math.sqrt(1.25e12), found.upper - 1e12, 1e3)
  end)
end)

describe("cross-validation outside the gaussian family", function()
  for _, case in ipairs {
    { "pima", "type ~ glu + bp" },
    { "ships", "incidents ~ year + offset(log(service))", "poisson" },
    { "quine", "Days ~ Eth + Sex", "negative_binomial" },
    { "veteran", "Surv(time, status) ~ karno + age + strata(celltype)" },
  } do
    it("predicts each fold as a fit to the others does: " .. case[2], function()
      local data = support.example(case[1])
      local fit = varsel.select { data = data, formula = case[2], family = case[3] }
      local rows = fit:cross_validate({ folds = 3 }).predictions
      local kept, held = {}, {}
      for row, fold in ipairs(rows:column "fold") do
        table.insert(fold == 2 and held or kept, row)
      end
      local others = varsel.select { data = data:take(kept), formula = case[2], family = case[3] }
      near(others:predict(data:take(held)):column "mean", rows:take(held):column "mean", 1e-6)
    end)
  end

  it("spreads rare successes over the folds", function()
    local data = { x = {}, y = {} }
    for row = 1, 30 do
      data.x[row], data.y[row] = math.sin(row), row <= 3 and 1 or 0
    end
    local fit = varsel.select { data = data, formula = "y ~ x" }
    local folds = fit:cross_validate({ folds = 3 }).predictions:column "fold"
    assert.equal(1 * 2 * 3, folds[1] * folds[2] * folds[3])
  end)
end)
