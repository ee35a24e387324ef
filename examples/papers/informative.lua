-- Villa and Lee, section 4.2 and Table 1: priors that expect m of 15 terms, when 3 matter.
-- Usage: lua5.4 informative.lua [FOLDER] [--small]

package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local common = require "common"
local varsel = require "varsel"
local model_prior = varsel.model_prior

local DATA_SETS, D, BETA = common.small and 4 or 200, 15, { 0.5, -0.5, 0, 0, -1 }
local PRINTED = { { m = 1, a = 131, b = 1828 }, { m = 3, a = 672, b = 2687 }, { m = 5, a = 233, b = 466 },
  { m = 7, a = 3658, b = 4181 } }
local LABELS = { "Loss-based", "Beta-Binomial", "GB eq. 18", "GB as printed" }

-- A loss-based prior's size is Binomial, and the other two families always vary more. So they can
-- only come near its variance: within 1% here, and within 0.2% to 2% in the printed table.
local calibrations, priors = {}, {}
for i, printed in ipairs(PRINTED) do
  local loss = model_prior.loss { mean = printed.m }
  local matched = model_prior.beta_binomial { match = loss }
  local hierarchical = model_prior.generalised_beta { mean = printed.m, variance = matched:variance(D) }
  priors[printed.m] = { loss, matched, hierarchical, common.as_printed(hierarchical) }
  calibrations[i] = {
    printed.m, loss:parameters(D).c, loss:variance(D), matched:parameters(D).a, matched:parameters(D).b,
    printed.a, printed.b, model_prior.beta_binomial { a = printed.a, b = printed.b }:variance(D),
  }
end
common.show("Table 1", common.tabulate(
  { "m", "c", "Var(K)", "a", "b", "printed a", "printed b", "their Var(K)" }, calibrations))

local function mean_inclusion(fits, prior)
  local means = {}
  for _, fit in ipairs(fits) do
    for term, probability in pairs(fit:with { model_prior = prior }:inclusion()) do
      local j = tonumber(term:sub(2))
      means[j] = (means[j] or 0) + probability / #fits
    end
  end
  local others = means[3] + means[4]
  for j = #BETA + 1, D do
    others = others + means[j]
  end
  return { ["β = ±0.5"] = (means[1] + means[2]) / 2, ["β = -1"] = means[5], ["β = 0"] = others / (D - 3) }
end

local SLOPES = { "β = ±0.5", "β = -1", "β = 0" }
for _, n in ipairs { 50, 100 } do
  local rng, fits, rows = varsel.rng(n), {}, {}
  for i = 1, DATA_SETS do
    fits[i] = varsel.select { data = varsel.simulate { n = n, d = D, beta = BETA, rng = rng }.data, formula = "y ~ ." }
  end
  for _, printed in ipairs(PRINTED) do
    local columns = {}
    for j, prior in ipairs(priors[printed.m]) do
      columns[j] = mean_inclusion(fits, prior)
    end
    for _, slope in ipairs(SLOPES) do
      local row = { printed.m, slope }
      for j, column in ipairs(columns) do
        row[j + 2] = column[slope]
      end
      table.insert(rows, row)
    end
  end
  local results = common.tabulate({ "m", "slope", table.unpack(LABELS) }, rows)
  common.show(("Mean inclusion probability, n = %d"):format(n), results)
  common.save("informative-n" .. n, varsel.plot {
    data = results, x = "m", y = LABELS, panel = "slope", columns = 3, y_range = { 0, 1 }, reference = 0.5,
    title = "n = " .. n, x_label = "Expected size, m", y_label = "Mean inclusion probability",
  })
end
