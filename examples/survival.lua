-- Survival times: 137 men with lung cancer, in a trial of two treatments.
-- Usage: lua5.4 survival.lua [folder for the plot]

local varsel = require "varsel"

local patients = varsel.read_csv((arg[0]:gsub("[^/]*$", "data/veteran.csv", 1)))
local folder = arg[1] or "."

-- `Surv` makes the models Cox's. The treatment is in every one, and each type of cell has a baseline hazard of its own.
local fit = varsel.select {
  data = patients,
  formula = "Surv(time, status) ~ karno + diagtime + age + prior + strata(celltype)",
  always = "trt",
}
print(fit)

print "\nHazard ratios, for one unit of each column:"
print(fit:coef { exponentiate = true }:select { "column", "inclusion", "mean", "lower", "upper" })

-- Karnofsky's score runs from 0 to 100, which is full health.
local new = { karno = { 40, 80 }, trt = 1, celltype = "squamous", diagtime = 5, age = 60, prior = 0 }
print "\nThe chance of living 30, 90 and 180 days, at Karnofsky scores of 40 (row 1) and 80 (row 2):"
print(fit:survival(new, { 30, 90, 180 }))

print "\nTen-fold cross-validation (a higher concordance and log score are better):"
print(fit:cross_validate().comparison)

fit:plot("survival", { new = new, names = { "Karnofsky 40", "Karnofsky 80" } }):save(folder .. "/survival.svg")
