-- The design of `{ data, formula }`.

local check = require "varsel.check"
local coding = require "varsel.design.coding"
local column = require "varsel.frame.column"
local expression = require "varsel.formula.expression"
local formulas = require "varsel.formula"
local heredity = require "varsel.design.heredity"
local open_frame = require("varsel.frame").open
local rows = require "varsel.design.rows"
local text = require "varsel.text"
local variables = require "varsel.design.variables"

local MAX_BUILT_COLUMNS, MAX_BUILT_VALUES = 200000, 500000000
local MOST_NOTES = 40

---@class varsel.DesignBuilder
---@field design varsel.Design
---@field formula varsel.Formula
---@field kept varsel.KeptRows
---@field values varsel.Column[] by variable
---@field present table<integer|string, varsel.Term> the terms that need coding and their possible parents, by key
---@field plans table<integer|string, integer[]> of those that need coding
---@field blocks table<integer|string, varsel.Matrix> of the candidates so far
---@field index_of table<integer|string, integer> likewise

---The variables in use: not those that the formula only removes.
---@param formula varsel.Formula
---@return varsel.Variable[]
local function used_variables(formula)
  local used, seen = { formula.response }, {}
  for _, term in ipairs(formula.terms) do
    for i = 1, #term do
      if not seen[term[i]] then
        used[#used + 1], seen[term[i]] = formula.variables[term[i]], true
      end
    end
  end
  return used
end

---@param frame varsel.Frame
---@param used varsel.Variable[]
---@param weights any
---@return varsel.Inputs
local function gather_inputs(frame, used, weights)
  local names, blocks, seen = {}, {}, {}
  for _, variable in ipairs(used) do
    local node, inputs = variable.node, variable.inputs
    for i = 1, inputs and #inputs or 1 do
      local name = inputs and inputs[i] or variable.name
      local source = frame.columns[name]
      if source.unsaved then
        check.fail("column %s was not saved with this fit, which did not use it; give the data again", text.show(name))
      elseif source.strays and node and expression.is_factor(node) then
        source = column.categorical(source)
      elseif source.strays then
        column.refuse_strays(source, name)
      end
      if not seen[name] then
        names[#names + 1], blocks[#blocks + 1], seen[name] = name, source.values, true
      end
    end
  end
  if weights ~= nil then
    weights = type(weights) == "string" and variables.numbers(frame, weights, "weights")
      or rows.vector(weights, "weights", frame.count, "data")
    blocks[#blocks + 1] = weights
  end
  local function describe(block)
    return names[block] and "column " .. text.show(names[block]) or "weights"
  end
  return { count = frame.count, blocks = blocks, weights = weights, describe = describe }
end

---@param variable varsel.Variable
---@param value varsel.Column
---@return varsel.VariableRecipe
local function variable_recipe(variable, value)
  return { name = variable.name, call = variable.node and expression.spell(variable.node, true), levels = value.levels }
end

---Plans each term that is more than a numeric column, so that a limit is met before memory is spent.
---@param builder varsel.DesignBuilder
local function plan_terms(builder)
  local formula, values, total = builder.formula, builder.values, 0
  for _, term in ipairs(formula.terms) do
    builder.present[term.key] = term
  end
  for _, term in ipairs(formula.terms) do
    if #term > 1 or values[term[1]].levels then
      local first, count = coding.plan(term, values, builder.present, formulas.name(term, formula.variables))
      builder.plans[term.key], total = first, total + count
    end
  end
  if total > MAX_BUILT_COLUMNS or total * builder.kept.count > MAX_BUILT_VALUES then
    check.fail("the factors and interactions make %s of %s, past the limit of %s columns or %s values",
      text.counted(total, "column"), text.counted(builder.kept.count, "row"), text.count(MAX_BUILT_COLUMNS),
      text.count(MAX_BUILT_VALUES))
  end
end

---Codes a factor or an interaction, and records its parents.
---@param builder varsel.DesignBuilder
---@param term varsel.Term
---@param name string
---@return varsel.CodedTerm
local function code_term(builder, term, name)
  local design = builder.design
  local coded = coding.code(name, term, builder.plans[term.key], builder.formula, builder.values, builder.kept)
  local all, nearest = heredity.ancestors(term, builder.present)
  local given = table.move(design.fixed, 1, #design.fixed, 1, {})
  for _, parent in ipairs(all) do
    given[#given + 1] = builder.blocks[parent.key]
  end
  if #coded.picks == 0 then
    design.notes[#design.notes + 1] = ("%s has no columns, since a factor in it has only one level."):format(name)
  elseif #term > 1 or #given > 0 then
    coding.drop_aliased(coded, given, design)
  end
  if not builder.formula.always[term.key] then
    design.parents[#design.terms + 1] = heredity.parents(design.heredity, all, nearest, builder.index_of)
  end
  return coded
end

---@param builder varsel.DesignBuilder
---@param term varsel.Term
---@param name string
---@return varsel.Matrix block
---@return string[]? column_names unless it is one column, named as the term
---@return varsel.TermRecipe
local function build_term(builder, term, name)
  local variables_of, values = builder.formula.variables, builder.values
  local coded = builder.plans[term.key] and code_term(builder, term, name)
  if not coded and not variables_of[term[1]].node then
    return values[term[1]].values, nil, name
  end
  local recipes, parts = builder.design.recipe.variables, {}
  for i, number in ipairs(term) do
    recipes[number] = recipes[number] or variable_recipe(variables_of[number], values[number])
    parts[i] = number
  end
  if not coded then
    return values[term[1]].values, nil, { name = name, variables = parts }
  end
  return coded.block, coded.column_names, { name = name, variables = parts, picks = coded.picks }
end

---@param builder varsel.DesignBuilder
---@param term varsel.Term
---@param name string
local function add_fixed(builder, term, name)
  local design = builder.design
  local block, names, recipe = build_term(builder, term, name)
  design.always[#design.always + 1] = name
  if not names or names[1] then
    design.fixed[#design.fixed + 1], design.recipe.fixed[#design.fixed + 1] = block, recipe
  end
  for _, column_name in ipairs(names or { name }) do
    design.fixed_names[#design.fixed_names + 1], design.fixed_terms[#design.fixed_terms + 1] = column_name, name
  end
end

---@param builder varsel.DesignBuilder
---@param term varsel.Term
---@param name string
local function add_candidate(builder, term, name)
  local design = builder.design
  local block, names, recipe = build_term(builder, term, name)
  local index, column_names = #design.terms + 1, design.column_names
  design.terms[index], design.columns[index], design.recipe.candidates[index] = name, block, recipe
  if not names or names[1] then -- a term with nothing left can never enter, so no other waits for it
    builder.blocks[term.key], builder.index_of[term.key] = block, index
  end
  if names and names[1] then
    design.widths[index] = #names
    table.move(names, 1, #names, #column_names + 1, column_names)
  else
    design.widths[index], column_names[#column_names + 1] = 1, name
  end
end

---The `always` terms come first, since the others are checked against them.
---@param builder varsel.DesignBuilder
local function add_terms(builder)
  local formula, taken, notes = builder.formula, {}, builder.design.notes
  for pass = next(formula.always) and 1 or 2, 2 do
    for _, term in ipairs(formula.terms) do
      if (formula.always[term.key] and 1 or 2) == pass then
        local name = formulas.name(term, formula.variables)
        if taken[name] then
          check.fail("two terms are named %s; rename the column that is called so", text.show(name))
        end
        taken[name] = true
        local add = pass == 1 and add_fixed or add_candidate
        add(builder, term, name)
      end
    end
  end
  if #notes > MOST_NOTES then
    builder.design.notes = table.move(notes, 1, MOST_NOTES - 1, 1,
      { [MOST_NOTES] = ("There are %s more such notes."):format(text.count(#notes - MOST_NOTES + 1)) })
  end
end

---@param design varsel.Design empty but for `heredity`
---@param options table<string, any>
---@param always? string[]
---@return varsel.KeptRows
local function from_formula(design, options, always)
  local frame = open_frame(options.data, "data")
  if type(options.formula) ~= "string" then
    check.reject(options.formula, "formula", 'a string such as "y ~ ."')
  end
  local weights_name = type(options.weights) == "string" and options.weights or nil
  local formula = formulas.read(options.formula, frame, always, weights_name)
  local response, used = formula.response, used_variables(formula)
  if response.node and expression.is_factor(response.node) then
    check.fail("the response %s is categorical, but linear regression needs numbers", response.name)
  elseif not response.node then
    variables.numbers(frame, response.name, "the response")
  end
  local inputs = gather_inputs(frame, used, options.weights)
  local kept, values = rows.keep(inputs, options.missing or "drop", design.notes), {}
  rows.require_enough(kept, 0, design.notes)
  design.notes[#design.notes + 1] = formula.note
  for _, variable in ipairs(used) do
    local value = variables.evaluate(variable, frame, kept)
    values[variable.key] = value.levels and variables.settle_levels(value, variable.name, design.notes) or value
  end
  design.formula, design.response, design.rows_used = options.formula, response.name, kept.count
  design.y, design.weights = values[response.key].values, inputs.weights and rows.take(inputs.weights, kept)
  design.recipe.response, design.recipe.weights = variable_recipe(response, values[response.key]), weights_name
  local builder = {
    design = design, formula = formula, kept = kept, values = values,
    present = {}, plans = {}, blocks = {}, index_of = {},
  }
  plan_terms(builder)
  add_terms(builder)
  return kept
end

return from_formula
