-- Scores of single models. Outside the gaussian family a score needs the rows, so a fit that is saved without
-- them takes along the scores of the models that its search kept.

local check = require "varsel.check"
local core = require "varsel.core"
local tables = require "varsel.tables"

local model_scores = {}

---@class varsel.KeptScores
---@field models varsel.ModelSet whose weights are log Bayes factors
---@field deviances varsel.Vector

---@class varsel.Reduction
---@field scores? varsel.KeptScores this and the next only outside the gaussian family, and without the rows
---@field adequacy? varsel.Adequacy

---@param problem varsel.Problem
---@return boolean
function model_scores.lacks_rows(problem)
  return problem.coef_prior.is_test_based == true and not problem.reduction.rows
end

---A linear problem whose models have the same ranks and prior masses.
---@param problem varsel.Problem
---@return varsel.Problem
local function linear_twin(problem)
  local twin = tables.copy(problem)
  local reduction = problem.reduction
  twin.coef_prior = {
    kind = "fixed",
    label = "any",
    g = 1,
    n = reduction.n,
    k0 = reduction.k0,
    max_columns = problem.coef_prior.max_columns,
  }
  return twin
end

---@param problem varsel.Problem
---@param terms integer[]
---@return boolean
function model_scores.has_mass(problem, terms)
  local linear = problem.coef_prior.is_test_based and linear_twin(problem) or problem
  return core.score_models(linear, { terms })[1].log_bf > -math.huge
end

---@param terms integer[]
---@return string
local function key_of(terms)
  return table.concat(terms, " ")
end

---@param kept varsel.KeptScores
---@return integer[][] lists
---@return { log_bf: number, deviance: number }[] scores
local function unpack_scores(kept)
  local deviances = core.values(kept.deviances)
  local scores = {}
  for i, log_bf in ipairs(core.values(kept.models.weights)) do
    scores[i] = { log_bf = log_bf, deviance = deviances[i] }
  end
  return core.list_models(kept.models), scores
end

---@param lists integer[][]
---@param scores { log_bf: number, deviance?: number }[]
---@return varsel.KeptScores
local function pack_scores(lists, scores)
  local log_bfs, deviances = {}, {}
  for i, score in ipairs(scores) do
    log_bfs[i] = score.log_bf
    deviances[i] = score.deviance
  end
  local models = core.model_set(lists)
  models.weights = core.vector(log_bfs)
  return { models = models, deviances = core.vector(deviances) }
end

---As `core.score_models`.
---@param problem varsel.Problem
---@param lists integer[][]
---@param allows_unknown? boolean a score that was not kept is then NaN, and no error
---@return { q: number, deviance?: number, log_bf: number, log_prior: number }[]
function model_scores.of(problem, lists, allows_unknown)
  if not model_scores.lacks_rows(problem) then
    return core.score_models(problem, lists)
  end
  local kept_lists, kept_scores = unpack_scores(problem.reduction.scores)
  local score_of = {}
  for i, terms in ipairs(kept_lists) do
    score_of[key_of(terms)] = kept_scores[i]
  end

  local scores = core.score_models(linear_twin(problem), lists)
  for i, score in ipairs(scores) do
    local kept = score_of[key_of(lists[i])]
    local has_mass = score.log_bf > -math.huge
    if has_mass and not kept and not allows_unknown then
      check.fail("this model is not among those that the search kept, so its score needs the rows, but the fit was "
        .. "saved with data = false; give them again, as in fit:with{ data = ... }")
    end
    if has_mass then
      score.log_bf = kept and kept.log_bf or 0 / 0
    end
    score.deviance = kept and kept.deviance or 0 / 0
  end
  return scores
end

---@param problem varsel.Problem with its rows
---@param lists integer[][]
---@return varsel.KeptScores
function model_scores.keep(problem, lists)
  return pack_scores(lists, core.score_models(problem, lists))
end

---@param parts varsel.KeptScores[]
---@return varsel.KeptScores
function model_scores.join(parts)
  local all_lists, all_scores, seen = {}, {}, {}
  for _, part in ipairs(parts) do
    local lists, scores = unpack_scores(part)
    for i, terms in ipairs(lists) do
      if not seen[key_of(terms)] then
        seen[key_of(terms)] = true
        all_lists[#all_lists + 1] = terms
        all_scores[#all_scores + 1] = scores[i]
      end
    end
    core.poll()
  end
  return pack_scores(all_lists, all_scores)
end

return model_scores
