-- What to fit: the options of varsel.select, but for the search. Every shard reads this file.
-- Here, the 2^41 growth regressions of Fernández, Ley and Steel (2001), whose data are in growth.csv.

local varsel = require "varsel"

local folder = debug.getinfo(1, "S").source:match "^@(.*/)" or ""

return {
  data = varsel.read_csv(folder .. "growth.csv"),
  formula = "y ~ .",
  model_prior = varsel.model_prior.loss { c = 5 },
  coef_prior = varsel.coef_prior.g { g = "d2" },
}
