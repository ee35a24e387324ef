-- Any bytes are refused or loaded, even with a checksum that suits them; and what is loaded answers
-- its methods or refuses to.

local saved = require "spec.support.saved"
local varsel = require "varsel"

local seeds = {}
for _, name in ipairs { "exact", "shard_1", "users_priors", "factors", "sampled" } do
  local file <close> = assert(io.open("spec/storage/version1/" .. name .. ".varsel", "rb"))
  local old = file:read "a"
  local fit = varsel.load_bytes(old)
  table.insert(seeds, old)
  table.insert(seeds, fit:to_bytes())
  table.insert(seeds, fit:to_bytes { data = false })
end

local other_shard <close> = assert(io.open("spec/storage/version1/shard_2.varsel", "rb"))
local OTHER_SHARD = varsel.load_bytes(other_shard:read "a")

local NEW = varsel.frame { x1 = { 1, 9 }, x2 = { 30, 50 }, x3 = { 7, 8 }, x4 = { 20, 40 }, y = { 80, 100 },
  kind = { "a", "c" } }

-- One of these for each input, by its checksum, so that inputs stay quick.
local QUESTIONS = {
  { "coef" }, { "coef", { estimator = "predictive" } }, { "predict", NEW }, { "score", NEW }, { "residuals" },
  { "draws", 3 }, { "jointness" }, { "size_table" }, { "top", 200 }, { "cross_validate", { folds = 2 } },
  { "with", { model_prior = varsel.model_prior.uniform() } }, { "with", { coef_prior = varsel.coef_prior.bic() } },
  { "with", { heredity = "none" } }, { "with", { seed = 2 } }, { "to_bytes" }, { "plot", "convergence" },
  { "to_bytes", { data = false } }, { "report", { sections = "residuals" } },
}

return {
  seeds = seeds,
  run = function(bytes, try)
    bytes = saved.reseal(bytes)
    local fit = try(varsel.load_bytes, bytes)
    if fit and try(fit.diagnostics, fit) and fit:diagnostics().shard then
      fit = try(varsel.merge, { fit, OTHER_SHARD })
    end
    if fit then
      local question = QUESTIONS[bytes:byte(-1) % #QUESTIONS + 1]
      try(fit[question[1]], fit, question[2])
      try(tostring, fit)
    end
  end,
}
