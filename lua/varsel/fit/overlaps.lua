-- The relations among candidates that a model with mass can hold, as when two factors have the same
-- rows at the level "none". They follow from the reduction, so they need no rows.
--
-- A relation that no model holds whole, such as that between two copies, leaves no model in doubt.

local core = require "varsel.core"
local dependent_sets = require "varsel.fit.dependent_sets"
local estimators = require "varsel.fit.estimators"
local model_average = require "varsel.fit.average"
local model_scores = require "varsel.fit.model_scores"
local relations = require "varsel.design.relations"
local tables = require "varsel.tables"

local overlaps = {}

-- A column is dependent at a pivot of this many times its squared rounding error (csrc/data/rank.c).
local PIVOT_MARGIN = 1e6

local MOST_COLUMNS_AT_ONCE, MOST_RETRIES = 2048, 256

---@class varsel.Overlap: varsel.Combination
---@field terms integer[] that its columns belong to, rising

---@class varsel.OverlapSearch
---@field problem varsel.Problem
---@field first_column integer[] by term
---@field searched table<string, boolean> sets of terms
---@field retries integer
---@field found varsel.Overlap[]
---@field is_found table<string, boolean> by columns

---@param set table<integer, any>
---@return integer[]
local function rising(set)
  local list = {}
  for term in pairs(set) do
    list[#list + 1] = term
  end
  table.sort(list)
  return list
end

---The terms and their ancestors.
---@param problem varsel.Problem
---@param terms integer[]
---@return integer[]
local function with_ancestors(problem, terms)
  local set = {}

  local function add(list)
    for _, term in ipairs(list) do
      if not set[term] then
        set[term] = true
        add(problem.parents[term] or {})
      end
    end
  end

  add(terms)
  return rising(set)
end

---A basis of the combinations of these terms' columns that lie in the span of the null model.
---@param search varsel.OverlapSearch
---@param terms integer[]
---@return varsel.Overlap[]
local function overlaps_among(search, terms)
  local reduction = search.problem.reduction
  local blocks, errors, column_of, term_of = {}, {}, {}, {}
  for _, term in ipairs(terms) do
    for j = search.first_column[term], search.first_column[term + 1] - 1 do
      local place = #blocks + 1
      blocks[place] = core.view(reduction.z, j)
      errors[place] = math.sqrt(core.get(reduction.min_pivot, j) / PIVOT_MARGIN)
      column_of[place] = j
      term_of[place] = term
    end
  end
  local found = {}
  local zeros = core.find_relations { rows = core.shape(reduction.z), blocks = blocks, errors = core.vector(errors) }
  for i, zero in ipairs(zeros) do
    local columns, coefficients, held = {}, {}, {}
    for k, place in ipairs(zero.columns) do
      local length = core.get(reduction.length, column_of[place])
      columns[k] = column_of[place]
      coefficients[k] = zero.coefficients[k] / (length > 0 and length or 1)
      held[term_of[place]] = true
    end
    found[i] = { columns = columns, coefficients = coefficients, residual = zero.residual, terms = rising(held) }
  end
  return found
end

---@param problem varsel.Problem
---@param overlap varsel.Overlap
---@return boolean
local function can_be_held(problem, overlap)
  -- Once the rows run out any columns are dependent, and FBF's prior speaks for such a model.
  if #overlap.columns > problem.reduction.n - problem.reduction.k0 then
    return false
  end
  local least_model = problem.heredity == "strong" and with_ancestors(problem, overlap.terms) or overlap.terms
  return model_scores.has_mass(problem, least_model)
end

---@param set table<integer, boolean>
---@param terms integer[]
---@return boolean
local function holds_any(set, terms)
  for _, term in ipairs(terms) do
    if set[term] then
      return true
    end
  end
  return false
end

---The terms that a chain of overlaps links to the given one.
---@param all varsel.Overlap[]
---@param start integer
---@return table<integer, boolean>
local function linked_terms(all, start)
  local linked = { [start] = true }
  local is_joined = {}
  repeat
    local grew = false
    for _, overlap in ipairs(all) do
      if not is_joined[overlap] and holds_any(linked, overlap.terms) then
        is_joined[overlap] = true
        grew = true
        for _, term in ipairs(overlap.terms) do
          linked[term] = true
        end
      end
    end
    core.poll()
  until not grew
  return linked
end

---An overlap that no model holds can hide others: a factor holds whatever two coarser ones share.
---Every model lacks one of its terms, so the search is tried again without each.
---@param search varsel.OverlapSearch
---@param terms integer[]
local function search_among(search, terms)
  local key = table.concat(terms, " ")
  if #terms < 2 or search.searched[key] then
    return
  end
  search.searched[key] = true
  local all = overlaps_among(search, terms)
  local unheld = {}
  for _, overlap in ipairs(all) do
    local columns = table.concat(overlap.columns, " ")
    if not search.is_found[columns] then
      search.is_found[columns] = can_be_held(search.problem, overlap)
      table.insert(search.is_found[columns] and search.found or unheld, overlap)
    end
  end
  local is_retried = {}
  for _, overlap in ipairs(unheld) do
    if not is_retried[overlap.terms[1]] and search.retries < MOST_RETRIES then
      local linked = linked_terms(all, overlap.terms[1])
      for term in pairs(linked) do
        is_retried[term] = true
      end
      for _, term in ipairs(overlap.terms) do
        search.retries = search.retries + 1
        linked[term] = nil
        search_among(search, rising(linked))
        linked[term] = true
      end
    end
  end
end

---@param problem varsel.Problem
---@return integer[]
local function terms_of_several_columns(problem)
  local terms = {}
  for term, width in ipairs(problem.widths) do
    if width > 1 then
      terms[#terms + 1] = term
    end
  end
  return terms
end

---@param fit varsel.Fit
---@param estimator varsel.Estimator
---@return integer[][]
local function models_in_use(fit, estimator)
  if estimator == "average" then
    return core.list_models(model_average(fit).sample)
  end
  local terms = {}
  for term, inclusion in ipairs(estimators.get(fit, estimator).inclusion) do
    if inclusion > 0 then
      terms[#terms + 1] = term
    end
  end
  return { terms }
end

---With more columns than rows nearly all dependencies are chance, and too many to list. Then only the
---models that the estimator uses are searched.
---@param fit varsel.Fit
---@param estimator varsel.Estimator
---@param search varsel.OverlapSearch
local function search_fit(fit, estimator, search)
  local problem = fit.problem
  local suspects = dependent_sets.suspects(problem, terms_of_several_columns(problem))
  if #suspects < 2 then
    return
  end
  -- A term of one column can overlap too, but only with its own children (csrc/model/overlap.h).
  suspects = with_ancestors(problem, suspects)
  local is_suspect, columns = {}, 0
  for _, term in ipairs(suspects) do
    is_suspect[term] = true
    columns = columns + problem.widths[term]
  end
  if columns < math.min(core.shape(problem.reduction.z), MOST_COLUMNS_AT_ONCE) then
    return search_among(search, suspects)
  end
  for _, model in ipairs(models_in_use(fit, estimator)) do
    local terms = tables.filter(model, function(term)
      return is_suspect[term]
    end)
    search_among(search, terms)
    core.poll()
  end
end

---@param fit varsel.Fit
---@param estimator varsel.Estimator
---@return varsel.Relation[]
function overlaps.relations(fit, estimator)
  local problem = fit.problem
  if #fit.design.column_names == #problem.widths then
    return {}
  end
  local first_column = { 1 }
  for term, width in ipairs(problem.widths) do
    first_column[term + 1] = first_column[term] + width
  end
  local search = {
    problem = problem, first_column = first_column, searched = {}, retries = 0, found = {}, is_found = {},
  }
  search_fit(fit, estimator, search)
  return search.found[1] and relations.complete(problem.reduction, search.found, fit.design.weight_floor) or {}
end

return overlaps
