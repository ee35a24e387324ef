local support = require "spec.support"
local varsel = require "varsel"

local function says(figure, words)
  assert.matches(words, figure:to_svg(), nil, true)
end

describe("plots outside the gaussian family", function()
  local pima, veteran = support.example "pima", support.example "veteran"
  local logistic = varsel.select { data = pima, formula = "type ~ glu + bp" }
  local cox = varsel.select { data = veteran, formula = "Surv(time, status) ~ karno + strata(celltype)" }

  it("keep rows with the same prediction in one group of a calibration plot", function()
    says(logistic:plot "calibration", "10 groups of the fit")
    local score = logistic:score(pima, { estimator = "null" })
    says(logistic:plot("calibration", { score = score }), "1 group of the scored")
  end)

  it("draw survival in a panel for each stratum, or for each new row", function()
    says(cox:plot "survival", "celltype = squamous")
    says(cox:plot("survival", { new = veteran:head(2), names = { "First", "Second" } }), "Second")
  end)

  it("name the ratios and the residuals that they show", function()
    says(logistic:plot("coef", { exponentiate = true }), "Odds ratio")
    says(logistic:plot "residuals", "Deviance residual")
    says(cox:plot("residuals", { data = false }), "Martingale residual")
  end)

  it("refuse a kind that belongs to another family", function()
    support.fails(function() cox:plot "calibration" end, "binomial family")
    support.fails(function() logistic:plot "survival" end, "cox family")
  end)
end)
