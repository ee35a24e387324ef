-- The arithmetic in a formula's calls: its checks, its name and its values.

local check = require "varsel.check"
local core = require "varsel.core"
local logic = require "varsel.formula.logic"
local parser = require "varsel.formula.parser"
local specials = require "varsel.formula.specials"
local tables = require "varsel.tables"
local text = require "varsel.text"

local expression = {}

local FUNCTIONS = { "log", "log2", "log10", "log1p", "sqrt", "exp", "abs", "factor", "I" }
local IS_FUNCTION = tables.set_of(FUNCTIONS)
local SUGGESTED = tables.joined(FUNCTIONS, { "poly", "ns", "offset" })

-- R writes any other operator between spaces.
local IS_UNSPACED = { [""] = true, ["/"] = true }

---@param node varsel.FormulaNode
---@return boolean
function expression.is_factor(node)
  return node.kind == "call" and node.name == "factor"
end

---The tree inside any parentheses and I().
---@param node varsel.FormulaNode
---@return varsel.FormulaNode
function expression.unwrapped(node)
  while node.kind == "(" or node.kind == "call" and node.name == "I" do
    node = node[1]
  end
  return node
end

---Whether its values are true or false.
---@param node varsel.FormulaNode
---@return boolean
function expression.is_condition(node)
  return logic.operator(expression.unwrapped(node)) ~= nil
end

---Checks that the tree is arithmetic, and lists the nodes that name columns.
---@param node varsel.FormulaNode
---@param source varsel.FormulaSource
---@param names? varsel.FormulaNode[] found so far, when this is not the root
---@return varsel.FormulaNode[]
function expression.names(node, source, names)
  if node.kind == "." or node.kind == "run" and node.operators[2] == ":" then
    parser.fail(source, node.at, '"." and ":" join terms, so they cannot be part of arithmetic')
  elseif node.kind == "call" and not IS_FUNCTION[node.name] then
    local unknown = "unknown function " .. text.show(node.name) .. "; " .. check.suggest(node.name, SUGGESTED)
    parser.fail(source, node.at, specials.misplaced(node.name) or unknown)
  elseif node.kind == "call" and #node > 1 then
    parser.fail(source, node[2].at, node.name .. "() takes one argument; make other columns with frame:with")
  elseif node.kind == "=" then
    parser.fail(source, node.at, 'this argument cannot be named; equality is written "=="')
  elseif node.kind == "text" then
    parser.fail(source, node.at, 'text can only be compared, with "==", "!=" or "%in%"; a name needs backticks')
  elseif names and expression.is_factor(node) then
    parser.fail(source, node.at, "factor() is categorical, so it cannot be part of arithmetic")
  elseif node.value == math.huge then
    parser.fail(source, node.at, "this number is too large")
  end
  local found = names or {}
  if node.kind == "name" then
    found[#found + 1] = node
  end
  for _, operand in ipairs(logic.operator(node) and logic.computed_operands(node, source) or node) do
    expression.names(operand, source, found)
  end
  if not names and #found == 0 then
    parser.fail(source, node.at, "this uses no column")
  end
  return found
end

---The tree as R writes it.
---@param node varsel.FormulaNode
---@param quoted? boolean with backticks where parsing it again needs them
---@return string
function expression.spell(node, quoted)
  local kind, parts = node.kind, {}
  if kind == "name" then
    return quoted and parser.quote(node.name) or node.name --[[@as string]]
  elseif kind == "number" then
    return core.write_decimal(node.value)
  elseif kind == "logical" then
    return node.name --[[@as string]]
  elseif kind == "text" then
    return '"' .. node.name:gsub('[\\"]', "\\%0") .. '"'
  elseif kind == "=" then
    return node.name .. " = " .. expression.spell(node[1], quoted)
  end
  for i, operand in ipairs(node) do
    local operator = kind == "run" and node.operators[i] or ""
    parts[i] = (IS_UNSPACED[operator] and operator or " " .. operator .. " ") .. expression.spell(operand, quoted)
  end
  if kind == "call" or kind == "(" then
    return (node.name or "") .. "(" .. table.concat(parts, ", ") .. ")"
  end
  return ((kind == "-" or kind == "!") and kind or "") .. table.concat(parts, kind == "^" and "^" or "")
end

---How an expression reads a column: as numbers, or as it is.
---@class varsel.ColumnReader
---@field numbers fun(name: string): varsel.Vector
---@field column fun(name: string): varsel.Column

---A condition gives 1 where it holds, and 0 where it does not.
---@param node varsel.FormulaNode
---@param rows integer
---@param reader varsel.ColumnReader
---@return varsel.Vector
function expression.evaluate(node, rows, reader)
  local kind = node.kind
  if kind == "name" then
    return reader.numbers(node.name)
  elseif node.value then
    return core.elementwise("+", core.zeros(rows, 1), node.value)
  elseif logic.operator(node) then
    return logic.evaluate(node, rows, reader, expression.evaluate)
  end
  local result = expression.evaluate(node[1], rows, reader)
  if kind == "-" then
    return core.elementwise("*", result, -1)
  elseif kind == "call" and node.name ~= "I" and node.name ~= "factor" then
    return core.transform(node.name, rows, result)
  end
  for i = 2, #node do
    local operand = node[i].value or expression.evaluate(node[i], rows, reader)
    result = kind == "^" and core.transform("^", rows, result, operand)
      or core.elementwise(node.operators[i], result, operand)
  end
  return result
end

---@param node varsel.FormulaNode
---@return boolean
local function reads_a_column(node)
  for _, operand in ipairs(node) do
    if reads_a_column(operand) then
      return true
    end
  end
  return node.kind == "name"
end

---@param node varsel.FormulaNode
---@return number? value unless it depends on a column
function expression.constant(node)
  if reads_a_column(node) then
    return nil
  end
  return core.get(expression.evaluate(node, 1, { numbers = error, column = error }), 1)
end

return expression
