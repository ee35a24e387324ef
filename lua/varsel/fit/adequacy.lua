-- Outside the gaussian family: whether the best model separates the rows, and whether counts vary about it
-- more than the family allows.

local core = require "varsel.core"
local designs = require "varsel.design"
local fits = require "varsel.fit.class"
local text = require "varsel.text"

local adequacy = {}

-- Overdispersion is a doubt if chance does not explain it, and it is large enough to matter.
local LEAST_Z, LEAST_DISPERSION = 3, 1.2

---The likelihood leaves out the rows that have no trials.
---@param design varsel.Design
---@return varsel.Vector?
local function frequencies_of(design)
  if not design.weights or not (design.trials or design.family == "poisson") then
    return nil
  end
  local numbers = design.trials
    and core.complete_rows { rows = design.rows_used, blocks = {}, weights = { design.trials } }
  return numbers and core.take_rows(design.weights, numbers) or core.copy(design.weights)
end

---@param fit varsel.Fit
---@return varsel.Adequacy|false
local function check_best(fit)
  local design, problem = fit.design, fit.problem
  local best = core.top(fit.found, problem.log_prior, 1)
  if not best[1] then
    return false
  end
  local found = core.check_adequacy(problem, best, { frequencies = frequencies_of(design) })
  if design.family == "binomial" and not design.trials then -- a weight repeats one trial, and is no group of them
    found.dispersion = 1.0
    found.z = 0.0
  end
  found.terms = best[1]
  return found
end

---A fit without its rows knows what was found when it was saved.
---@param fit varsel.Fit
---@return varsel.Adequacy?
function adequacy.of(fit)
  if not designs.scores_on_rows(fit.design) or not fits.has_rows(fit) then
    return fit.problem.reduction.adequacy
  end
  return fits.cached(fit, "adequacy", check_best) or nil
end

local REMEDIES = {
  poisson = 'Use family = "negative_binomial".',
  binomial = "The trials of a row are then not independent. Look for a missing term, or select for each row's "
    .. 'proportion, or its logit, with family = "gaussian".',
}

---@param fit varsel.Fit
---@return string?
function adequacy.dispersion_doubt(fit)
  local found = adequacy.of(fit)
  if not found or found.z < LEAST_Z or found.dispersion < LEAST_DISPERSION then
    return nil
  end
  local family = fit.design.family
  return ("The counts are overdispersed: about the best model, their variance is %s times what the %s family allows, "
    .. "so false terms get high probabilities and intervals are too narrow. %s"):format(
    text.rounded(found.dispersion, 2), family, REMEDIES[family])
end

local SEPARATIONS = {
  binomial = "The best model separates some successes from the failures",
  poisson = "The best model separates some counts of 0 from the rest",
  negative_binomial = "The best model separates some counts of 0 from the rest",
  cox = "The best model separates some events from the others at risk",
}

---@param fit varsel.Fit
---@return string?
function adequacy.separation_note(fit)
  local found = adequacy.of(fit)
  if not found or not found.is_separated then
    return nil
  end
  return SEPARATIONS[fit.design.family] .. ", so its likelihood has no finite maximum. Its Bayes factor uses the "
    .. "likelihood's limit, and the size of some coefficients comes from the prior."
end

return adequacy
