-- How each file of this folder was made, by name.

local varsel = require "varsel"

local model_prior, coef_prior, search = varsel.model_prior, varsel.coef_prior, varsel.search

local hald = varsel.read_csv "examples/data/hald.csv"

-- The default of the release that wrote them.
local unhedged = model_prior.generalised_beta()

local function shard(index)
  return search.exact { shard = { index = index, count = 2 }, average = true }
end

return {
  exact = { data = hald, formula = "y ~ .", model_prior = model_prior.loss { c = 1 }, coef_prior = coef_prior.g() },
  shard_1 = { data = hald, formula = "y ~ .", model_prior = unhedged, search = shard(1) },
  shard_2 = { data = hald, formula = "y ~ .", model_prior = unhedged, search = shard(2) },
  sampled = {
    data = hald, formula = "y ~ .", model_prior = unhedged, search = search.tempered { iterations = 100, chains = 2 },
  },
  users_priors = {
    data = hald,
    formula = "y ~ x1 + x2",
    model_prior = model_prior.by_size { log_weight = function(k) return -k end }:with_cost { x1 = 0.5 },
    coef_prior = coef_prior.g_mixture { log_density = function(g) return -1.5 * math.log(1 + g) end },
  },
  factors = {
    data = hald:with("kind", { "a", "b", "c", "a", "b", "c", "a", "b", "c", "a", "b", "c", 0 / 0 }),
    formula = "y ~ kind * x1 + log(x2)",
    always = { "log(x2)" },
    weights = "x3",
    model_prior = unhedged,
  },
}
