-- A binary response: which measurements go with diabetes among 532 Pima women?
-- Usage: lua5.4 diabetes.lua [folder for the plot]

local varsel = require "varsel"

local women = varsel.read_csv((arg[0]:gsub("[^/]*$", "data/pima.csv", 1)))
local folder = arg[1] or "."

-- The response has two levels, so the models are logistic. The second level, "Yes", is the success.
local fit = varsel.select { data = women, formula = "type ~ ." }
print(fit)

-- A term that is out of the model has a ratio of 1, and the averages count that.
print "\nOdds ratios for one SD of each measurement:"
print(fit:coef { exponentiate = true, standardise = true }
  :filter(function(row) return row.term ~= "(intercept)" end)
  :select { "column", "inclusion", "mean", "lower", "upper" })

print "\nThe probability of diabetes at three levels of glucose, with 95% intervals:"
local glucose = { 90, 130, 170 }
local typical = { npreg = 2, glu = glucose, bp = 72, skin = 29, bmi = 33, ped = 0.4, age = 28 }
print(fit:predict(typical):with("glu", glucose))

-- Each fold repeats the whole selection without its rows.
local score = fit:cross_validate()
print "\nTen-fold cross-validation (a lower Brier score, and a higher log score and AUC, are better):"
print(score.comparison)

fit:plot("calibration", { score = score }):save(folder .. "/diabetes-calibration.svg")
