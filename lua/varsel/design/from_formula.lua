-- The design of `{ data, formula }`.

local check = require "varsel.check"
local cluster = require "varsel.design.cluster"
local column = require "varsel.frame.column"
local core = require "varsel.core"
local expression = require "varsel.formula.expression"
local formulas = require "varsel.formula"
local heredity = require "varsel.design.heredity"
local open_frame = require("varsel.frame").open
local response = require "varsel.design.response"
local rows = require "varsel.design.rows"
local tables = require "varsel.tables"
local terms = require "varsel.design.terms"
local text = require "varsel.text"
local variables = require "varsel.design.variables"

local MOST_NOTES = 40

---The variables that every model reads, besides those of its terms.
---@param formula varsel.Formula
---@return varsel.Variable[]
local function special_variables(formula)
  local special = tables.copy_list(formula.response_parts)
  tables.extend(special, formula.offsets)
  tables.extend(special, formula.strata)
  return special
end

---The variables of the terms: not those that the formula only removes.
---@param formula varsel.Formula
---@return varsel.Variable[]
local function term_variables(formula)
  local used, seen = {}, {}
  for _, term in ipairs(formula.terms) do
    for i = 1, #term do
      if not seen[term[i]] then
        used[#used + 1] = formula.variables[term[i]]
        seen[term[i]] = true
      end
    end
  end
  return used
end

---@param formula varsel.Formula
---@param weights? string
---@return table<string, boolean> the columns that every model reads
local function essential_columns(formula, weights)
  local essential = { [weights or ""] = true }

  local function add(variable)
    for _, name in ipairs(variable.inputs or { variable.name }) do
      essential[name] = true
    end
  end

  for _, variable in ipairs(special_variables(formula)) do
    add(variable)
  end
  for _, term in ipairs(formula.terms) do
    for i = 1, formula.always[term.key] and #term or 0 do
      add(formula.variables[term[i]])
    end
  end
  return essential
end

---@param frame varsel.Frame
---@param used varsel.Variable[]
---@param essential table<string, boolean>
---@param weights any
---@return varsel.Inputs
local function gather_inputs(frame, used, essential, weights)
  local names, blocks, dispensable, seen = {}, {}, {}, {}
  for _, variable in ipairs(used) do
    local node, inputs = variable.node, variable.inputs
    for i = 1, inputs and #inputs or 1 do
      local name = inputs and inputs[i] or variable.name
      local source = frame.columns[name]
      column.refuse_unsaved(source, name)
      if source.strays and node and expression.is_factor(node) then
        source = column.categorical(source)
      elseif source.strays then
        column.refuse_strays(source, name)
      elseif node and expression.is_factor(node) then
        column.refuse_rounded_labels(source.values, name)
      end
      if not seen[name] then
        seen[name] = true
        names[#names + 1] = name
        blocks[#names] = source.values
        dispensable[#names] = not essential[name] and name or nil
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
  return { count = frame.count, blocks = blocks, weights = weights, describe = describe, dispensable = dispensable }
end

---@param formula varsel.Formula
---@return string?
local function empty_columns_note(formula)
  local names = {}
  for i, name in ipairs(formula.empty) do
    names[i] = text.show(name)
  end
  return names[1] and ('Left out of ".", for having no values: %s.'):format(text.list(names))
end

---@param notes string[]
---@return string[]
local function cut_short(notes)
  if #notes <= MOST_NOTES then
    return notes
  end
  local first = table.move(notes, 1, MOST_NOTES - 1, 1, {})
  first[MOST_NOTES] = ("There are %s more such notes."):format(text.count(#notes - MOST_NOTES + 1))
  return first
end

---@param design varsel.Design
---@param formula varsel.Formula
---@param frame varsel.Frame
---@param kept varsel.KeptRows
local function add_offset(design, formula, frame, kept)
  for i, variable in ipairs(formula.offsets) do
    local value = variables.evaluate(variable, frame, kept)
    if value.levels then
      check.fail("the offset %s is categorical, but it must be a number", variable.name)
    end
    design.offset = design.offset and core.elementwise("+", design.offset, value.values) or value.values
    design.recipe.offsets = design.recipe.offsets or {}
    design.recipe.offsets[i] = variables.recipe(variable, value)
  end
end

---Each combination of the variables' values is a stratum.
---@param design varsel.Design
---@param formula varsel.Formula
---@param frame varsel.Frame
---@param kept varsel.KeptRows
local function add_strata(design, formula, frame, kept)
  for i, variable in ipairs(formula.strata) do
    local labels = variables.evaluate(variable, frame, kept)
    column.refuse_rounded_labels(labels.values, variable.name)
    local value = column.categorical(labels)
    local codes = value.values
    if design.stratum then
      codes = core.elementwise("+", core.elementwise("*", design.stratum, #value.levels), codes)
    end
    design.stratum = core.factorise(codes)
    design.recipe.strata = design.recipe.strata or {}
    design.recipe.strata[i] = variables.recipe(variable, value)
  end
end

---Also notes the response in the design's recipe.
---@param design varsel.Design
---@param formula varsel.Formula
---@param frame varsel.Frame
---@param kept varsel.KeptRows
---@return varsel.Response
local function evaluate_response(design, formula, frame, kept)
  local given = { name = formula.response, pair = formula.response_pair, kept = kept }
  for i, variable in ipairs(formula.response_parts) do
    local value = variables.evaluate(variable, frame, kept)
    if value.levels then
      value = variables.without_empty_levels(value)
    end
    given[i] = { name = variable.name, values = value.values, levels = value.levels }
    design.recipe[i == 1 and "response" or "second_response"] = variables.recipe(variable, value)
  end
  return given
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
  local cluster_name = type(options.cluster) == "string" and options.cluster or nil
  local formula = formulas.read(options.formula, frame, always, { weights = weights_name, cluster = cluster_name })
  local in_terms = term_variables(formula)
  local used = special_variables(formula)
  tables.extend(used, in_terms)
  local ancestors = heredity.ancestors(formula)
  local always_note = design.heredity == "strong" and heredity.extend_always(formula, ancestors) or nil

  local notes = design.notes
  local inputs = gather_inputs(frame, used, essential_columns(formula, weights_name), options.weights)
  local clusters = cluster.read(options.cluster, frame.count, frame)
  cluster.add_input(inputs, clusters, cluster_name)
  local kept = rows.keep(inputs, options.missing, notes)
  rows.require_enough(kept, 0, notes)
  notes[#notes + 1] = empty_columns_note(formula)
  notes[#notes + 1] = formula.note
  notes[#notes + 1] = always_note

  local is_always = {}
  for _, term in ipairs(formula.terms) do
    if #term == 1 then
      is_always[formula.variables[term[1]].key] = formula.always[term.key]
    end
  end
  local values = {}
  for _, variable in ipairs(in_terms) do
    values[variable.key] = variables.learn(variable, frame, kept, notes, is_always[variable.key])
  end
  design.formula, design.rows_used = options.formula, kept.count
  design.weights = inputs.weights and rows.take(inputs.weights, kept)
  design.recipe.weights = weights_name
  design.cluster = clusters and rows.take(clusters, kept)
  design.recipe.cluster = cluster_name
  add_offset(design, formula, frame, kept)
  add_strata(design, formula, frame, kept)
  response.read(design, evaluate_response(design, formula, frame, kept), options.family)
  terms.add(design, formula, ancestors, values, kept, options.absorb)
  design.notes = cut_short(notes)
  return kept
end

return from_formula
