-- Villa and Lee's analysis of the Hald cement data (their Tables 2 and 3).
-- Usage: lua5.4 hald.lua [hald.csv]

local varsel = require "varsel"
local model_prior = varsel.model_prior

local fit = varsel.select {
  data = varsel.read_csv(arg[1] or arg[0]:gsub("[^/]*$", "data/hald.csv", 1)),
  formula = "y ~ .",
  model_prior = model_prior.loss { c = "max_loss" },
}
print(fit)
print()
print(fit:compare {
  model_prior.scott_berger(),
  model_prior.loss { c = "max_loss" },
  model_prior.loss { c = "log_d" },
  model_prior.generalised_beta(),
})
