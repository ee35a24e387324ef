-- A formula's terms as the columns of a design: first those in `always`, then the candidates.

local absorption = require "varsel.design.absorption"
local check = require "varsel.check"
local coding = require "varsel.design.coding"
local formulas = require "varsel.formula"
local heredity = require "varsel.design.heredity"
local relations = require "varsel.design.relations"
local tables = require "varsel.tables"
local text = require "varsel.text"
local variables = require "varsel.design.variables"

local terms = {}

local MAX_BUILT_COLUMNS, MAX_BUILT_VALUES = 200000, 500000000

---@class varsel.TermBuilder
---@field design varsel.Design
---@field formula varsel.Formula
---@field ancestors table<integer|string, varsel.Ancestors>
---@field kept varsel.KeptRows
---@field values varsel.TermVariable[] by variable
---@field plans table<integer|string, integer[]> by key, of the terms that need coding
---@field coded table<integer|string, varsel.CodedTerm> likewise, once they are coded
---@field is_absorbed table<integer|string, boolean> by key
---@field first_column table<integer|string, integer> of each candidate by key, as relations number the columns

---Settles which factors of `always` are absorbed, and so get no columns.
---@param builder varsel.TermBuilder
---@param wanted any the option `absorb`
local function absorb_factors(builder, wanted)
  local design, formula = builder.design, builder.formula
  local factors = {}
  for _, term in ipairs(formula.terms) do
    local levels = formula.always[term.key] and #term == 1 and builder.values[term[1]].levels
    if levels then
      factors[#factors + 1] = { name = formulas.name(term, formula.variables), levels = #levels, term = term }
    end
  end
  local recipes, codes = {}, {}
  for i, factor in ipairs(absorption.choose(design, factors, wanted)) do
    local number = factor.term[1]
    builder.is_absorbed[factor.term.key] = true
    design.recipe.variables[number] = variables.recipe(formula.variables[number], builder.values[number])
    recipes[i] = { name = factor.name, variables = { number } }
    codes[i] = builder.values[number].values
  end
  if codes[1] then
    design.recipe.absorbed = recipes
    design.absorbed = { codes = codes, dropped_effects = {} }
  end
end

---Plans each term that is more than a numeric column, so that a limit is met before memory is spent.
---@param builder varsel.TermBuilder
local function plan_terms(builder)
  local formula, values = builder.formula, builder.values
  local present, total = {}, 0
  for _, term in ipairs(formula.terms) do
    present[term.key] = term
  end
  for _, term in ipairs(formula.terms) do
    local is_coded = #term > 1 or values[term[1]].levels or values[term[1]].basis
    if is_coded and not builder.is_absorbed[term.key] then
      local first, count = coding.plan(term, values, present, formulas.name(term, formula.variables))
      builder.plans[term.key] = first
      total = total + count
    end
  end
  if total > MAX_BUILT_COLUMNS or total * builder.kept.count > MAX_BUILT_VALUES then
    check.fail("the factors, splines and interactions make %s of %s, past the limit of %s columns or %s values",
      text.counted(total, "column"), text.counted(builder.kept.count, "row"), text.count(MAX_BUILT_COLUMNS),
      text.count(MAX_BUILT_VALUES))
  end
end

---@param builder varsel.TermBuilder
---@param term varsel.Term
---@return varsel.Term[] ancestors that are candidates, if the term is one
local function candidate_ancestors(builder, term)
  local always, ancestors, found = builder.formula.always, builder.ancestors[term.key], {}
  for _, ancestor in ipairs(not always[term.key] and ancestors and ancestors.all or {}) do
    if not always[ancestor.key] then
      found[#found + 1] = ancestor
    end
  end
  return found
end

local block_of

---Codes a factor, a basis or an interaction. A formula may list a term before its ancestors, which are
---then coded early.
---@param builder varsel.TermBuilder
---@param term varsel.Term
---@return varsel.CodedTerm
local function code_term(builder, term)
  local design, formula = builder.design, builder.formula
  local given = tables.copy_list(design.fixed)
  for _, ancestor in ipairs(candidate_ancestors(builder, term)) do
    given[#given + 1] = block_of(builder, ancestor)
  end
  local name = formulas.name(term, formula.variables)
  local coded = coding.code(name, term, builder.plans[term.key], formula, builder.values, builder.kept)
  if #coded.picks == 0 then
    design.notes[#design.notes + 1] = ("%s has no columns, since a factor in it has only one level."):format(name)
  elseif #term > 1 or #given > 0 or design.absorbed or builder.values[term[1]].basis then
    coding.drop_aliased(coded, given, design)
  end
  return coded
end

---@param builder varsel.TermBuilder
---@param term varsel.Term
---@return varsel.Matrix
function block_of(builder, term)
  if not builder.plans[term.key] then
    return builder.values[term[1]].values
  end
  builder.coded[term.key] = builder.coded[term.key] or code_term(builder, term)
  return builder.coded[term.key].block
end

---@param builder varsel.TermBuilder
---@param term varsel.Term
---@param name string
---@return varsel.TermRecipe
local function term_recipe(builder, term, name)
  local variables_of, coded = builder.formula.variables, builder.coded[term.key]
  if not coded and not variables_of[term[1]].node then
    return name
  end
  local recipes = builder.design.recipe.variables
  for _, number in ipairs(term) do
    recipes[number] = recipes[number] or variables.recipe(variables_of[number], builder.values[number])
  end
  return { name = name, variables = tables.copy_list(term), picks = coded and coded.picks }
end

---@param builder varsel.TermBuilder
---@param term varsel.Term
---@param name string
local function add_fixed(builder, term, name)
  local design, block = builder.design, block_of(builder, term)
  local coded, recipe = builder.coded[term.key], term_recipe(builder, term, name)
  local names = coded and coded.column_names or { name }
  table.insert(design.always, name)
  if names[1] then
    table.insert(design.fixed, block)
    table.insert(design.recipe.fixed, recipe)
  end
  for _, column_name in ipairs(names) do
    table.insert(design.fixed_names, column_name)
    table.insert(design.fixed_terms, name)
  end
end

---@param builder varsel.TermBuilder
---@param term varsel.Term
---@param name string
local function add_candidate(builder, term, name)
  local design = builder.design
  local index, column_names = #design.terms + 1, design.column_names
  builder.first_column[term.key] = #design.fixed_names + #column_names + 1
  design.terms[index] = name
  design.columns[index] = block_of(builder, term)
  design.recipe.candidates[index] = term_recipe(builder, term, name)
  local coded = builder.coded[term.key]
  if coded and coded.picks[1] then
    design.widths[index] = #coded.picks
    table.move(coded.column_names, 1, #coded.picks, #column_names + 1, column_names)
  else
    design.widths[index] = 1
    column_names[#column_names + 1] = name
  end
end

---@param builder varsel.TermBuilder
---@param term varsel.Term a candidate
---@return varsel.NumberedBlock
local function numbered_block(builder, term)
  return { block = block_of(builder, term), first = builder.first_column[term.key] }
end

---The parents that can enter a model. No term waits for any other: one that is constant, or that the
---`always` terms hold already, as fixed effects hold whatever is the same within each unit. Such a
---parent counts as present, so they must hold it in a new row too.
---@param builder varsel.TermBuilder
---@param candidates varsel.Term[]
---@return table<integer|string, integer> index_of by key
local function possible_parents(builder, candidates)
  local design, is_parent = builder.design, {}
  for _, ancestors in pairs(builder.ancestors) do
    for _, ancestor in ipairs(ancestors.all) do
      is_parent[ancestor] = true
    end
  end
  local index_of, numeric, columns = {}, {}, {}
  for index, term in ipairs(candidates) do
    local coded = builder.coded[term.key]
    if is_parent[term] and coded then
      index_of[term.key] = coded.picks[1] and index
    elseif is_parent[term] then
      index_of[term.key] = index
      numeric[#numeric + 1] = term
      columns[#columns + 1] = design.columns[index]
    end
  end
  if numeric[1] then
    local data = { y = design.y, weights = design.weights, fixed = design.fixed, columns = columns }
    local reduction = absorption.reduce(design, data)
    local absorbed = {}
    for i, j in ipairs(reduction.constant) do
      index_of[numeric[j].key] = nil
      absorbed[i] = numbered_block(builder, numeric[j])
    end
    if absorbed[1] then
      relations.record(design, absorbed)
    end
  end
  return index_of
end

---@param builder varsel.TermBuilder
---@param candidates varsel.Term[]
local function record_parents(builder, candidates)
  local design, index_of = builder.design, possible_parents(builder, candidates)
  for index, term in ipairs(candidates) do
    if builder.ancestors[term.key] then
      design.parents[index] = heredity.parents(design.heredity, builder.ancestors[term.key], index_of)
    end
  end
end

---Records the columns that the terms lost, and why, to check new rows by. A relation among a term's
---ancestors is part of that: without it, which rows pass would depend on the reference levels.
---@param builder varsel.TermBuilder
local function record_dropped(builder)
  local design = builder.design
  local next_column = #design.fixed_names + #design.column_names + 1
  for _, term in ipairs(builder.formula.terms) do
    local coded = builder.coded[term.key]
    local picks = coded and coded.dropped_picks
    if picks then
      local given = {}
      for i, ancestor in ipairs(candidate_ancestors(builder, term)) do
        given[i] = numbered_block(builder, ancestor)
      end
      if not builder.formula.always[term.key] then
        given[#given + 1] = numbered_block(builder, term)
      end
      given[#given + 1] = { block = coding.expand(design.rows_used, coded.variables, picks), first = next_column }
      relations.record(design, given)
      if design.absorbed then
        table.insert(design.absorbed.dropped_effects, absorption.project(design, { given[#given].block }).effects)
      end
      local numbers = tables.copy_list(term)
      table.insert(design.recipe.dropped, { name = coded.name, variables = numbers, picks = picks })
      next_column = next_column + #picks
    end
  end
end

---The `always` terms come first, since the others are checked against them.
---@param design varsel.Design with its response and weights
---@param formula varsel.Formula
---@param ancestors table<integer|string, varsel.Ancestors>
---@param values varsel.TermVariable[] by variable
---@param kept varsel.KeptRows
---@param absorb any the option
function terms.add(design, formula, ancestors, values, kept, absorb)
  local builder = {
    design = design, formula = formula, ancestors = ancestors, values = values, kept = kept,
    plans = {}, coded = {}, first_column = {}, is_absorbed = {},
  }
  absorb_factors(builder, absorb)
  plan_terms(builder)
  local fixed, candidates, taken = {}, {}, {}
  for _, term in ipairs(formula.terms) do
    table.insert(formula.always[term.key] and fixed or candidates, term)
  end

  local function claim_name(term)
    local name = formulas.name(term, formula.variables)
    if taken[name] then
      check.fail("two terms are named %s; rename the column that is called so", text.show(name))
    end
    taken[name] = true
    return name
  end

  for _, term in ipairs(fixed) do
    if builder.is_absorbed[term.key] then
      table.insert(design.always, claim_name(term))
    else
      add_fixed(builder, term, claim_name(term))
    end
  end
  for _, term in ipairs(candidates) do
    add_candidate(builder, term, claim_name(term))
  end
  if design.heredity ~= "none" and next(ancestors) then
    record_parents(builder, candidates)
  end
  if next(builder.coded) then
    record_dropped(builder)
  end
end

return terms
