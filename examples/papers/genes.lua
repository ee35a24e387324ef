-- Villa and Lee, section 5.2: Tables 4 and 5, for gene expression in 262 colon cancer patients.
-- Usage: lua5.4 genes.lua [FOLDER] [--data=tgfb172.csv] [--small]
--
-- The data are from Calon et al. (2012), Cancer Cell 22, 571-584. David Rossell publishes them at
-- github.com/davidrusi/paper_examples, and varsel does not include them. The file must have the
-- expression of TGFB as `y`, and a column for each of the 172 probesets, named by its identifier.

package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local common = require "common"
local varsel = require "varsel"

local data, terms
if common.data then
  data, terms = varsel.read_csv(common.data), { "208394_x_at", "204457_s_at", "230218_at", "206227_at", "212143_s_at" }
else
  print "SIMULATED data of the same shape, since there is no --data=PATH: these are not the paper's tables."
  print "The real data (Calon et al., 2012) are published at github.com/davidrusi/paper_examples.\n"
  local truth = varsel.simulate { n = 262, d = 172, beta = { 0.3, 0.4, -0.35, 0.3, 0.2 }, correlation = 0.3 }
  data, terms = truth.data, truth.terms
end

local fit = varsel.select {
  data = data, formula = "y ~ .", model_prior = common.priors[1].prior, coef_prior = varsel.coef_prior.g { g = "d2" },
  search = varsel.search.tempered { precision = common.small and 0.02 or 0.001 },
}
local fits = common.show_tables(fit, terms, "Table 4: the number of terms", "Table 5: inclusion probabilities")
for i, each in ipairs(fits) do
  local largest = 0
  for _, standard_error in pairs(each:inclusion_error()) do
    largest = math.max(largest, standard_error)
  end
  print(("%s: converged = %s, standard errors up to %.4f"):format(
    common.priors[i].label, each:diagnostics().converged, largest))
end
common.save("genes-sizes", common.plot_sizes(fits, 18))
