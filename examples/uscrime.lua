-- From a CSV file to an HTML report: what goes with the crime rates of 47 US states in 1960?
-- Usage: lua5.4 uscrime.lua [REPORT.html]

local varsel = require "varsel"
local model_prior, coef_prior = varsel.model_prior, varsel.coef_prior

local data = varsel.read_csv((arg[0]:gsub("[^/]*$", "data/uscrime.csv", 1)))

-- In logarithms, so that slopes are elasticities. `So` is 1 for a southern state, and stays as it is.
for _, name in ipairs(data:drop({ "So" }):names()) do
  data = data:with(name, function(row) return math.log(row[name]) end)
end

local fit = varsel.select { data = data, formula = "y ~ ." }
print(fit)

print "\nSlopes, averaged over all the models:"
print(fit:coef():select { "column", "inclusion", "mean", "sd", "lower", "upper" })

-- Po1 and Po2 are police spending in 1960 and 1959. Neither is certain, since either will do.
print "\nTerms that take each other's place:"
print(fit:jointness():sort("ley_steel"):head(3))

print "\nDo the conclusions rest on the priors?"
print(fit:compare {
  model_prior.generalised_beta(),
  model_prior.scott_berger(),
  model_prior.loss { c = "log_d" },
  coef_prior.g { g = "n" },
})

local path = arg[1] or "uscrime.html"
fit:report(path, { title = "Crime rates of US states in 1960" })
print("\nSaved " .. path)
