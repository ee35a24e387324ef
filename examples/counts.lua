-- Counts: damage to cargo ships, with an exposure; and days absent from school, which vary too much for a Poisson.
-- Usage: lua5.4 counts.lua

local varsel = require "varsel"

local function read(name)
  return varsel.read_csv((arg[0]:gsub("[^/]*$", "data/" .. name, 1)))
end

-- Counts need their family named. The offset makes the models ones of incidents for each month of service.
local ships = varsel.select {
  data = read "ships.csv",
  formula = "incidents ~ type + year + factor(period) + offset(log(service))",
  family = "poisson",
}
print(ships)

print "\nRate ratios, against the first level of each factor:"
print(ships:coef { exponentiate = true }
  :filter(function(row) return row.term ~= "(intercept)" end)
  :select { "column", "inclusion", "mean", "lower", "upper" })

local fleet = { type = "B", year = "y70", period = 75, service = 5000 }
print "\nIncidents in 5,000 months: the expected number, and then the number that will occur."
print(ships:predict(fleet))
print(ships:predict(fleet, { interval = "prediction" }))

-- A Poisson fit takes the spread between pupils for evidence, and so is sure of too much.
local poisson = varsel.select { data = read "quine.csv", formula = "Days ~ .", family = "poisson" }
local negative_binomial = poisson:with { family = "negative_binomial" }

local rows = {}
for _, term in ipairs { "Eth", "Sex", "Age", "Lrn" } do
  local row = { term = term, poisson = poisson:inclusion()[term] }
  row.negative_binomial = negative_binomial:inclusion()[term]
  table.insert(rows, row)
end
print "\nDays absent from school: the inclusion probabilities under each family."
print(varsel.frame(rows, { names = { "term", "poisson", "negative_binomial" } }))

print "\nCross-validated, the Poisson's 95% intervals cover far too few pupils:"
print(poisson:cross_validate().comparison)
print "\nThe negative binomial's do not:"
print(negative_binomial:cross_validate().comparison)
