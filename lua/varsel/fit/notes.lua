-- What an analyst must know before trusting a fit, as sentences: the doubts, and then notes on the data.

local abilities = require "varsel.coef_prior.abilities"
local adequacy = require "varsel.fit.adequacy"
local clusters = require "varsel.fit.clusters"
local core = require "varsel.core"
local doubts = require "varsel.fit.doubts"
local fixed_effects = require "varsel.fit.fixed_effects"
local median = require "varsel.fit.median"
local model_scores = require "varsel.fit.model_scores"
local tables = require "varsel.tables"
local text = require "varsel.text"

local MOST_DEPENDENCIES = 8

---@param names string[]
---@param indices integer[]
---@return string
local function listed(names, indices)
  return text.list(tables.pick(names, indices))
end

---The terms that a dependency ties together, if the model of them all is scored by its rank.
---@param problem varsel.Problem
---@param dependency { column: integer, partners: integer[] }
---@return integer[]?
local function overlapping_terms(problem, dependency)
  if not abilities(problem.coef_prior).scores_by_r2 then
    return nil
  end
  local involved = tables.set_of(dependency.partners)
  involved[dependency.column] = true
  local terms, before = {}, 0
  for term, width in ipairs(problem.widths) do
    for column = before + 1, before + width do
      if involved[column] and terms[#terms] ~= term then
        terms[#terms + 1] = term
      end
    end
    before = before + width
  end
  return model_scores.has_mass(problem, terms) and terms or nil
end

---@param design varsel.Design
---@param problem varsel.Problem
---@param dependency { column: integer, partners: integer[] }
---@return string
local function dependency_note(design, problem, dependency)
  local fact = ("%s is exactly collinear with %s"):format(
    design.column_names[dependency.column], listed(design.column_names, dependency.partners))
  local terms = overlapping_terms(problem, dependency)
  if not terms then
    return fact .. ", so no model holds them all."
  elseif #terms == 1 then
    return ("%s. A model with %s is scored by its rank, and a shared effect is split between those columns."):format(
      fact, design.terms[terms[1]])
  end
  return ("%s. A model with %s is scored by its rank, and has no mass only if a term adds no rank to the rest. Its "
    .. "coefficients are those of minimum norm on columns of unit length, so a shared effect is split between "
    .. "the terms."):format(fact, listed(design.terms, terms))
end

---@param design varsel.Design
---@param problem varsel.Problem
---@param notes string[]
local function note_rank(design, problem, notes)
  local reduction = problem.reduction
  local is_kept = tables.set_of(reduction.kept_fixed)
  local dropped = {}
  for index in ipairs(design.fixed_names) do
    if not is_kept[index] then
      dropped[#dropped + 1] = index
    end
  end
  if #dropped > 0 then
    notes[#notes + 1] = ("Left out of the `always` terms, as constant or collinear with the others: %s."):format(
      listed(design.fixed_names, dropped))
  end
  if #reduction.constant > 0 then
    local degrees = reduction.n - reduction.k0 -- FBF gives mass to any model whose columns span so many
    notes[#notes + 1] = ("Constant%s, and so in no model%s: %s."):format(
      reduction.k0 > 1 and " or collinear with the `always` terms" or "",
      problem.coef_prior.max_columns > degrees and " of at most " .. text.counted(degrees, "column") or "",
      listed(design.column_names, reduction.constant))
  end
  for i = 1, math.min(#reduction.dependencies, MOST_DEPENDENCIES) do
    notes[#notes + 1] = dependency_note(design, problem, reduction.dependencies[i])
  end
  if #reduction.dependencies > MOST_DEPENDENCIES then
    notes[#notes + 1] = ("%d more columns are exactly collinear with others."):format(
      #reduction.dependencies - MOST_DEPENDENCIES)
  end
end

---@param fit varsel.Fit
---@return string[]
return function(fit)
  local design, problem = fit.design, fit.problem
  local notes = tables.joined(doubts.of(fit), design.notes)
  tables.extend(notes, clusters.notes(fit))
  notes[#notes + 1] = fixed_effects.note(fit)
  note_rank(design, problem, notes)
  if fit.posterior then
    tables.extend(notes, median.notes(fit))
    notes[#notes + 1] = adequacy.separation_note(fit)
  end
  if problem.coef_prior.max_columns < #design.column_names then
    notes[#notes + 1] = ("With %s, this coefficient prior gives no mass to models of more than %s."):format(
      text.counted(design.rows_used, "row"), text.counted(problem.coef_prior.max_columns, "column"))
  end
  local best = fit.posterior and core.top(fit.found, problem.log_prior, 1)
  if best and not design.family and core.score_models(problem, best)[1].q <= problem.reduction.q_floor then
    notes[#notes + 1] = ("The best model is a perfect fit, to rounding: 1 - R2 counts as %s."):format(
      text.number(problem.reduction.q_floor, 2))
  end
  return notes
end
