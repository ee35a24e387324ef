local support = require "spec.support"
local varsel = require "varsel"

local near = support.near

local function share_inside(y, limits)
  local inside = 0
  for i, value in ipairs(y) do
    local row = limits:row(i)
    inside = inside + (row.lower <= value and value <= row.upper and 1 or 0)
  end
  return inside / #y
end

local function measures_of(score)
  return { rmse = score.rmse, log_score = score.log_score, coverage = score.coverage, unscored = score.unscored }
end

describe("a printed score", function()
  it("sets the average beside the null and full models", function()
    local score = varsel.select { data = support.example "hald", formula = "y ~ ." }:cross_validate { folds = 3 }
    assert.matches("\naverage .*\nnull .*\nfull ", tostring(score))
  end)
end)

describe("cross-validation", function()
  it("says why, where it could score no row", function()
    local fit = varsel.select {
      data = support.example "panel", formula = "y ~ x1 + x2", always = "unit", cluster = "unit",
    }
    support.fails(function() fit:cross_validate { folds = 2 } end, "no row can be scored", "clusters")
  end)
end)

describe("row labels", function()
  local data = varsel.parse_csv ",y,x\nAnn,1,1\nBo,2.5,2\nCy,2,\nDi,4.5,4\nEd,4,5\nFay,7,6\nGus,6,7\n"
  local fit = varsel.select { data = data, formula = "y ~ x" }
  local used = { "Ann", "Bo", "Di", "Ed", "Fay", "Gus" }

  it("go with the rows that the fit used", function()
    assert.same(used, fit:residuals():row_labels())
    assert.same(used, fit:cross_validate { folds = 3 }.predictions:row_labels())
  end)

  it("go with new rows", function()
    local new = data:take { 3, 1 }
    assert.same({ "Cy", "Ann" }, fit:predict(new):row_labels())
    assert.same({ "Cy", "Ann" }, fit:predict(new, { interval = "none" }):row_labels())
    assert.same({ "Cy", "Ann" }, fit:score(new).predictions:row_labels())
  end)
end)

describe("scores", function()
  local crime = support.example "uscrime"
  local training = crime:filter(function(_, i) return i % 2 == 1 end)
  local testing = crime:filter(function(_, i) return i % 2 == 0 end)
  local settings = { data = training, formula = "y ~ Ed + Po1 + Ineq + NW", coef_prior = varsel.coef_prior.bic() }
  local fit = varsel.select(settings)

  it("give the share of responses inside their intervals", function()
    for _, level in ipairs { 0.5, 0.95 } do
      local expected = share_inside(testing:column "y", fit:predict(testing, { level = level }))
      assert.equal(expected, fit:score(testing, { level = level }).coverage)
    end
  end)

  it("set the null and the full model beside the average", function()
    local score = fit:score(testing)
    local null = fit:with { formula = "y ~ 1" }
    local least_squares = fit:with { always = { "Ed", "Po1", "Ineq", "NW" } }
    near(measures_of(null:score(testing)), score.null, 1e-6)
    near(measures_of(least_squares:score(testing)), score.full, 1e-6)
    assert.same({ "average", "null", "full" }, score.comparison:column "estimator")
    assert.same({ score.rmse, score.null.rmse, score.full.rmse }, score.comparison:column "rmse")
  end)

  it("do so in cross-validation, on the same folds", function()
    local y = training:column "y"
    local total, squares = 0, 0
    for _, value in ipairs(y) do
      total = total + value
    end
    for _, value in ipairs(y) do
      squares = squares + (value - (total - value) / (#y - 1)) ^ 2
    end
    local score = fit:cross_validate { folds = #y, level = 0.8 }
    near(math.sqrt(squares / #y), score.null.rmse, 1e-8)
    assert.equal(share_inside(y, score.predictions), score.coverage)
    local least_squares = fit:with { always = { "Ed", "Po1", "Ineq", "NW" } }
    near(measures_of(least_squares:cross_validate { folds = #y, level = 0.8 }), score.full, 1e-6)
  end)

  it("leave a copy out of the full model, and have none where the rows are too few", function()
    local copied = fit:with { formula = "y ~ Ed + Po1 + Ineq + NW + I(2 * NW)" }
    near(fit:score(testing).full, copied:score(testing).full, 1e-6)
    local wide = varsel.select { data = crime:head(8), formula = "y ~ M + Ed + Po1 + Po2 + LF + Pop + NW + U1" }
    assert.is_nil(wide:score(testing).full)
    assert.same({ "average", "null" }, wide:cross_validate { folds = 2 }.comparison:column "estimator")
    support.fails(function() wide:coef { estimator = "full" } end, "too many columns")
  end)
end)
