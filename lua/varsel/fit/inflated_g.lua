-- The doubt that a term is near 0 only because an overwhelming slope has inflated the g that all terms
-- share: the conditional Lindley paradox of Som, Hans and MacEachern.
--
-- The test adds the term to the best model, and finds the Bayes factor for that step with the slope moved
-- to the null model. That needs no search.

local abilities = require "varsel.coef_prior.abilities"
local core = require "varsel.core"
local equivalence = require "varsel.fit.equivalence"
local log_bf_given = require "varsel.fit.moved_terms"
local median = require "varsel.fit.median"
local tables = require "varsel.tables"
local text = require "varsel.text"

-- A term is held down if it has less probability than NEAR_ZERO, but would have these odds.
local NEAR_ZERO = 0.1
local LOG_GOOD_ODDS = math.log(3)

-- Slopes that leave a share Q of the sum of squares raise g by about 1 / Q, and so divide the Bayes factor
-- for k more columns by about Q^(-k / 2). They are overwhelming if they meet either pair of limits.
local OVERWHELMING = { { most_q = 0.1, least_divisor = 10 }, { most_q = 0.5, least_divisor = 1e10 } }

-- Only a term that is in the model anyway, itself or through an equivalent, can go into `always` at no risk.
local SURE = 0.99

local MOST_SUSPECTS, MOST_SLOPES = 8, 32

---@class varsel.Suspect: varsel.Addition to the best model
---@field log_bf number for adding it
---@field log_prior_odds number

---@param q number
---@param columns integer
---@return boolean
local function overwhelms(q, columns)
  for _, limits in ipairs(OVERWHELMING) do
    if q <= limits.most_q and q ^ (-columns / 2) >= limits.least_divisor then
      return true
    end
  end
  return false
end

---@param terms integer[]
---@param term integer
---@return integer[] ascending
local function with_term(terms, term)
  local larger = tables.joined(terms, { term })
  table.sort(larger)
  return larger
end

---Whether heredity lets a term join those present.
---@param problem varsel.Problem
---@param present table<integer, boolean>
---@param term integer
---@return boolean
local function may_join(problem, present, term)
  local parents = problem.parents[term] or {}
  local count = 0
  for _, parent in ipairs(parents) do
    count = count + (present[parent] and 1 or 0)
  end
  return not present[term] and (count == #parents or problem.heredity == "weak" and count > 0)
end

---The additions that fit best, a few of each rank. Among those of one rank a lower Q has the higher Bayes factor.
---@param problem varsel.Problem
---@param base varsel.SpanFit
---@param additions varsel.Suspect[]
---@return varsel.Suspect[]
local function best_of_each_rank(problem, base, additions)
  local qs = {}
  for i, addition in ipairs(additions) do
    qs[i] = addition.q
  end
  local most_rank = problem.reduction.n - problem.reduction.k0 - 1
  local kept, count_of = {}, {}
  for _, place in ipairs(core.values(core.order(core.vector(qs)))) do
    local addition = additions[place]
    local rank = addition.rank
    count_of[rank] = (count_of[rank] or 0) + 1
    if count_of[rank] <= MOST_SUSPECTS and rank > base.rank and rank <= most_rank then
      kept[#kept + 1] = addition
    end
  end
  return kept
end

---The terms near 0 for which there would be evidence, if the whole best model were in the null model.
---@param problem varsel.Problem
---@param best integer[]
---@param inclusion number[]
---@return varsel.Suspect[]
---@return varsel.FittedTerms? base the best model
local function find_suspects(problem, best, inclusion)
  local best_score = core.score_models(problem, { best })[1]
  local present = tables.set_of(best)
  local candidates = {}
  for term, width in ipairs(problem.widths) do
    if inclusion[term] < NEAR_ZERO and overwhelms(best_score.q, width) and may_join(problem, present, term) then
      candidates[#candidates + 1] = term
    end
  end
  if #candidates == 0 then
    return {}
  end
  local base, additions = core.fit_additions(problem, best, candidates)
  ---@cast base varsel.FittedTerms
  ---@cast additions varsel.Suspect[]
  base.terms = best
  for i, term in ipairs(candidates) do
    additions[i].term = term
  end
  local suspects = {}
  for _, suspect in ipairs(best_of_each_rank(problem, base, additions)) do
    if base.q > suspect.q and log_bf_given(problem, base, base, suspect) > 0 then
      local score = core.score_models(problem, { with_term(best, suspect.term) })[1]
      suspect.log_bf = score.log_bf - best_score.log_bf
      suspect.log_prior_odds = score.log_prior - best_score.log_prior
      if suspect.log_bf > -math.huge then
        suspects[#suspects + 1] = suspect
      end
    end
  end
  return suspects, base
end

---The slopes so far, with the sure term that explains most of what they leave.
---@param problem varsel.Problem
---@param sure integer[]
---@param slopes integer[]
---@return varsel.FittedTerms? unless there is none
local function with_next_slope(problem, sure, slopes)
  local present = tables.set_of(slopes)
  local candidates = tables.filter(sure, function(term)
    return may_join(problem, present, term)
  end)
  if #candidates == 0 then
    return nil
  end
  local _, additions = core.fit_additions(problem, slopes, candidates)
  local strongest = 1
  for i, addition in ipairs(additions) do
    if addition.q < additions[strongest].q then
      strongest = i
    end
  end
  local larger = additions[strongest]
  return { terms = with_term(slopes, candidates[strongest]), rank = larger.rank, q = larger.q }
end

---The suspects that would have good odds with those terms moved, the best odds first.
---@param problem varsel.Problem
---@param moved varsel.FittedTerms
---@param base varsel.FittedTerms
---@param suspects varsel.Suspect[]
---@return { suspect: varsel.Suspect, log_bf: number }[]
local function freed_by(problem, moved, base, suspects)
  local freed = {}
  for _, suspect in ipairs(suspects) do
    if overwhelms(moved.q, suspect.rank - base.rank) then
      local log_bf = log_bf_given(problem, moved, base, suspect)
      -- A term that has the odds already is kept out by its rivals, not by g.
      local is_held_down = suspect.log_bf + suspect.log_prior_odds < math.log(NEAR_ZERO / (1 - NEAR_ZERO))
      if is_held_down and log_bf + suspect.log_prior_odds >= LOG_GOOD_ODDS then
        freed[#freed + 1] = { suspect = suspect, log_bf = log_bf }
      end
    end
  end
  table.sort(freed, function(a, b)
    return a.log_bf > b.log_bf
  end)
  return freed
end

---@param names string[]
---@param slopes integer[]
---@param freed { suspect: varsel.Suspect, log_bf: number }[]
---@return string
local function sentence(names, slopes, freed)
  local freed_names = {}
  for i, item in ipairs(freed) do
    freed_names[i] = names[item.suspect.term]
  end
  local culprits = text.list(tables.pick(names, slopes), "and", MOST_SLOPES)
  return ("%s %s near 0 only because the overwhelming %s of %s inflated the g that all terms share. Name %s in "
    .. "`always`: the log Bayes factor for adding %s to the best model then rises from %s to %s."):format(
    text.list(freed_names), #freed == 1 and "is" or "are", #slopes == 1 and "slope" or "slopes", culprits, culprits,
    freed_names[1], text.fixed(freed[1].suspect.log_bf, 1), text.fixed(freed[1].log_bf, 1))
end

---@param fit varsel.Fit
---@return string?
return function(fit)
  local problem = fit.problem
  local best = core.top(fit.found, problem.log_prior, 1)[1]
  if not abilities(problem.coef_prior).learns_g or problem.coef_prior.is_test_based or not best then
    return nil
  end
  local inclusion = core.values(fit.posterior.inclusion)
  local suspects, base = find_suspects(problem, best, inclusion)
  if not base or #suspects == 0 then
    return nil
  end
  local groups = median.of(fit).groups
  local sure = tables.filter(best, function(term)
    return equivalence.probability(fit, groups[term] or { term }, inclusion) >= SURE
  end)

  -- The remedy is the fewest slopes that free the most terms.
  local slopes, remedy, most_freed = {}, {}, {}
  while #slopes < MOST_SLOPES and #most_freed < #suspects do
    local moved = with_next_slope(problem, sure, slopes)
    if not moved then
      break
    end
    slopes = moved.terms
    local freed = freed_by(problem, moved, base, suspects)
    if #freed > #most_freed then
      remedy, most_freed = slopes, freed
    end
  end
  return #most_freed > 0 and sentence(fit.design.terms, remedy, most_freed) or nil
end
