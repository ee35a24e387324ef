-- The Bayes factor for adding a term to a model, as it would be with some of the model's terms in `always`.

local abilities = require "varsel.coef_prior.abilities"
local core = require "varsel.core"
local tables = require "varsel.tables"

---@class varsel.FittedTerms: varsel.SpanFit
---@field terms integer[]

---@class varsel.Addition: varsel.SpanFit of a model with this term added
---@field term integer

-- In the moved problem, as with wide data, a pivot of this size is rounding.
local MIN_PIVOT = 1e-16

---The move divides every Q by that of the moved terms, and takes their columns from k to k0.
---@param problem varsel.Problem
---@param moved varsel.FittedTerms
---@param base varsel.FittedTerms
---@param addition varsel.Addition
---@return number
local function from_r2(problem, moved, base, addition)
  local prior = tables.copy(problem.coef_prior)
  prior.k0 = prior.k0 + moved.rank
  prior.max_columns = prior.max_columns - moved.rank
  local function against_null(model)
    return core.log_bayes_factor(prior, model.rank - moved.rank, math.min(model.q / moved.q, 1))
  end
  return against_null(addition) - against_null(base)
end

---A prior that depends on the columns themselves scores a small problem of just these terms.
---@param problem varsel.Problem
---@param moved varsel.FittedTerms
---@param base varsel.FittedTerms
---@param addition varsel.Addition
---@return number
local function from_columns(problem, moved, base, addition)
  local is_moved = tables.set_of(moved.terms)
  local kept = tables.filter(base.terms, function(term)
    return not is_moved[term]
  end)
  kept[#kept + 1] = addition.term

  local widths, larger = {}, {}
  for place, term in ipairs(kept) do
    widths[place] = problem.widths[term]
    larger[place] = place
  end
  local smaller = table.move(larger, 1, #larger - 1, 1, {})
  local z = core.move_to_null_model(problem, moved.terms, kept)
  local columns = select(2, core.shape(z)) - 1
  local small_problem = {
    reduction = {
      n = problem.reduction.n,
      k0 = problem.reduction.k0 + moved.rank,
      z = z,
      q_floor = problem.reduction.q_floor / moved.q,
      min_pivot = core.elementwise("+", core.zeros(columns, 1), MIN_PIVOT),
    },
    widths = widths,
    parents = {},
    heredity = "none",
    coef_prior = { kind = problem.coef_prior.kind, max_columns = columns },
    log_prior = core.zeros(#kept + 1, 1),
  }
  local scores = core.score_models(small_problem, { smaller, larger })
  return scores[2].log_bf - scores[1].log_bf
end

---@param problem varsel.Problem
---@param moved varsel.FittedTerms some of the base's terms
---@param base varsel.FittedTerms
---@param addition varsel.Addition which lowers Q, and leaves a residual degree of freedom
---@return number log_bf
return function(problem, moved, base, addition)
  local log_bf = abilities(problem.coef_prior).scores_by_r2 and from_r2 or from_columns
  return log_bf(problem, moved, base, addition)
end
