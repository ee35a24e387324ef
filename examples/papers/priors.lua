-- Villa and Lee, Figures 1 and 2: what the model priors expect of 30 candidate terms.
-- Usage: lua5.4 priors.lua [FOLDER]

package.path = arg[0]:gsub("[^/]*$", "?.lua;", 1) .. package.path
local common = require "common"
local varsel = require "varsel"

local D = 30

local function draw(name, entries, mass)
  local others, labels = {}, {}
  for i, entry in ipairs(entries) do
    others[i], labels[i] = entry.prior, entry.label
  end
  local first = table.remove(others, 1)
  common.save(name, first:plot(D, { with = others, labels = labels, mass = mass }))
end

local function describe(title, entries)
  local rows = {}
  for i, entry in ipairs(entries) do
    rows[i] = { entry.label, entry.prior:mean(D), math.sqrt(entry.prior:variance(D)) }
  end
  common.show(title, common.tabulate({ "prior", "mean size", "sd" }, rows))
end

-- The paper chose these for mean sizes of about 1, 3, 5 and 7.
local informative, as_printed = {}, {}
for i, shapes in ipairs { { p = 1, q = 14 }, { p = 6, q = 23 }, { p = 8, q = 16 }, { p = 8, q = 9 } } do
  local label, prior = ("p = %d, q = %d"):format(shapes.p, shapes.q), varsel.model_prior.generalised_beta(shapes)
  informative[i], as_printed[i] = { label = label, prior = prior }, { label = label, prior = common.as_printed(prior) }
end

describe("Figure 1: the priors for no information", common.priors)
describe("Figure 2: Generalised Beta priors, by eq. 18", informative)
describe("The same, if each model has the mass of its whole size", as_printed)
draw("figure1", common.priors, "model")
draw("figure1-by-size", common.priors, "size")
draw("figure2", informative, "size")
