-- A formula and `always`, read against a frame's names: the response, the variables and the terms.

local algebra = require "varsel.formula.algebra"
local basis_call = require "varsel.formula.basis_call"
local check = require "varsel.check"
local core = require "varsel.core"
local expression = require "varsel.formula.expression"
local frames = require "varsel.frame.class"
local limit = require "varsel.formula.limit"
local parser = require "varsel.formula.parser"
local specials = require "varsel.formula.specials"
local tables = require "varsel.tables"
local text = require "varsel.text"

local formula = {}

---A column, or a call on columns. It is also the term that holds it alone.
---@class varsel.Variable: varsel.Term
---@field name string
---@field node? varsel.FormulaNode of a call
---@field inputs? string[] the columns that a call reads
---@field basis? varsel.BasisCall of poly() or ns()

---@class varsel.Formula
---@field response string
---@field response_parts varsel.Variable[]
---@field response_pair? "cbind"|"Surv" the call that joins two parts
---@field offsets varsel.Variable[]
---@field strata varsel.Variable[]
---@field variables varsel.Variable[] in order of appearance, the response first
---@field terms varsel.Term[]
---@field always table<integer|string, boolean> by the terms' keys
---@field empty string[] the columns that "." left out, for having no values
---@field note? string on a likely slip

---@param term varsel.Term
---@param variables varsel.Variable[]
---@return string
function formula.name(term, variables)
  if #term == 1 then
    return variables[term[1]].name
  end
  local names = {}
  for i, number in ipairs(term) do
    names[i] = variables[number].name
  end
  return table.concat(names, ":")
end

---@param node varsel.FormulaNode
---@param source varsel.FormulaSource
---@param frame varsel.Frame
---@return string
local function column_name(node, source, frame)
  if not frame.columns[node.name] then
    parser.fail(source, node.at, frames.explain_absence(frame, node.name))
  end
  return node.name
end

---Such a column is no part of ".".
---@param column varsel.Column
---@return boolean
function formula.has_no_values(column)
  return not column.strays and not column.unsaved and not core.find_value({ column.values }, "present")
end

---@param frame varsel.Frame
---@param source varsel.FormulaSource
---@param variables varsel.Variable[] grows as the scope meets them
---@param not_in_dot table<string, boolean> grows by the columns without values
---@param empty string[] likewise
---@return varsel.TermScope
local function new_scope(frame, source, variables, not_in_dot, empty)
  local columns, calls = {}, {}
  local scope = { source = source, columns = #frame.headings, steps = 0 }

  local function of_column(name)
    local number = #variables + 1
    if not columns[name] then
      variables[number] = { number, key = number, name = name }
      columns[name] = variables[number]
    end
    return columns[name]
  end

  function scope.variable(node)
    if node.kind == "name" then
      return of_column(column_name(node, scope.source, frame))
    end
    local inputs, number = {}, #variables + 1
    local basis = basis_call.read(node, scope.source)
    for i, input in ipairs(expression.names(basis and basis.argument or node, scope.source)) do
      inputs[i] = column_name(input, scope.source, frame)
    end
    local spelling = expression.spell(node, true)
    if not calls[spelling] then
      local name = expression.spell(node)
      variables[number] = { number, key = number, name = name, node = node, inputs = inputs, basis = basis }
      calls[spelling] = variables[number]
    end
    return calls[spelling]
  end

  function scope.is_numeric(node)
    return node.kind == "name" and not frame.columns[node.name].levels
  end

  function scope.dot()
    local terms = {}
    for _, name in ipairs(frame.headings) do
      if not not_in_dot[name] and formula.has_no_values(frame.columns[name]) then
        not_in_dot[name] = true
        empty[#empty + 1] = name
      elseif not not_in_dot[name] then
        terms[#terms + 1] = of_column(name)
      end
    end
    return terms
  end

  return scope
end

---Marks the terms that `always` names, and adds those that the formula lacks.
---@param result varsel.Formula
---@param always string[]
---@param scope varsel.TermScope
---@param frame varsel.Frame
local function mark_always(result, always, scope, frame)
  local by_name, present = {}, {}
  for _, term in ipairs(result.terms) do
    by_name[formula.name(term, result.variables)], present[term.key] = term, true
  end
  for i, name in ipairs(always) do
    local terms = { by_name[name] }
    if not terms[1] then
      local tree
      tree, scope.source = parser.parse(frame.columns[name] and parser.quote(name) or name, "always[" .. i .. "]")
      terms = algebra.terms(scope, tree)
    end
    for _, term in ipairs(terms) do
      if not present[term.key] then
        result.terms[#result.terms + 1] = term
      end
      present[term.key], result.always[term.key] = true, true
    end
  end
  result.terms = algebra.by_order(result.terms)
end

---@param scope varsel.TermScope
---@param nodes varsel.FormulaNode[]
---@return varsel.Variable[]
local function variables_of(scope, nodes)
  local variables = {}
  for i, node in ipairs(nodes) do
    variables[i] = scope.variable(node)
    if variables[i].basis then
      parser.fail(scope.source, node.at, specials.misplaced(node.name) --[[@as string]])
    end
  end
  return variables
end

---@param variables varsel.Variable[]
---@param not_in_dot table<string, boolean>
local function leave_out_of_dot(variables, not_in_dot)
  for _, variable in ipairs(variables) do
    for _, name in ipairs(variable.inputs or { variable.name }) do
      not_in_dot[name] = true
    end
  end
end

---@param result varsel.Formula
local function refuse_response_as_term(result)
  for _, term in ipairs(result.terms) do
    for _, part in ipairs(result.response_parts) do
      if term[1] == part.key then
        check.fail("%s is the response, so it cannot be a predictor too", text.show(part.name))
      end
    end
  end
end

---@param written string
---@param frame varsel.Frame
---@param always? string[]
---@param reserved? table<string, string> by their use, the columns that "." leaves out
---@return varsel.Formula
function formula.read(written, frame, always, reserved)
  local tree, source, left = parser.parse(written, "formula", true)
  local variables = {}
  local not_in_dot = { [""] = true }
  for _, name in pairs(reserved or {}) do
    not_in_dot[name] = true
  end
  local empty = {}
  local scope = new_scope(frame, source, variables, not_in_dot, empty)
  ---@cast left varsel.FormulaNode
  local parts, pair = specials.response_parts(left, source)
  local added = specials.extract(tree, source)
  local result = {
    response_parts = variables_of(scope, parts),
    response_pair = pair,
    strata = variables_of(scope, added.strata),
    variables = variables,
    always = {},
    empty = empty,
  }
  result.response = pair and expression.spell(left) or result.response_parts[1].name
  leave_out_of_dot(result.response_parts, not_in_dot)
  leave_out_of_dot(result.strata, not_in_dot)
  result.terms = algebra.terms(scope, tree)
  result.offsets = tables.unique(variables_of(scope, added.offset))
  if always then
    mark_always(result, always, scope, frame)
    limit.check_terms(#result.terms, "the formula with always")
  end
  refuse_response_as_term(result)
  result.note = scope.note
  return result
end

return formula
