-- The arithmetic in a formula's calls: its checks, its name and its values.

local check = require "varsel.check"
local core = require "varsel.core"
local parser = require "varsel.formula.parser"
local specials = require "varsel.formula.specials"
local text = require "varsel.text"

local expression = {}

local FUNCTIONS = { "log", "log2", "log10", "log1p", "sqrt", "exp", "abs", "factor", "I" }
local IS_FUNCTION = {}
for _, name in ipairs(FUNCTIONS) do
  IS_FUNCTION[name] = true
end

local SPELLINGS = { [""] = "", ["+"] = " + ", ["-"] = " - ", ["*"] = " * ", ["/"] = "/" }

---@param node varsel.FormulaNode
---@return boolean
function expression.is_factor(node)
  return node.kind == "call" and node.name == "factor"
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
    local unknown = "unknown function " .. text.show(node.name) .. "; " .. check.suggest(node.name, FUNCTIONS)
    parser.fail(source, node.at, specials.misplaced(node.name) or unknown)
  elseif names and expression.is_factor(node) then
    parser.fail(source, node.at, "factor() is categorical, so it cannot be part of arithmetic")
  elseif node.value == math.huge then
    parser.fail(source, node.at, "this number is too large")
  end
  local found = names or {}
  if node.kind == "name" then
    found[#found + 1] = node
  end
  for _, operand in ipairs(node) do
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
  end
  for i, operand in ipairs(node) do
    parts[i] = (kind == "run" and SPELLINGS[node.operators[i]] or "") .. expression.spell(operand, quoted)
  end
  if kind == "call" or kind == "(" then
    return (node.name or "") .. "(" .. table.concat(parts, ", ") .. ")"
  end
  return (kind == "-" and "-" or "") .. table.concat(parts, kind == "^" and "^" or "")
end

---@param node varsel.FormulaNode
---@param rows integer
---@param numbers_of fun(name: string): varsel.Vector
---@return varsel.Vector
function expression.evaluate(node, rows, numbers_of)
  local kind = node.kind
  if kind == "name" then
    return numbers_of(node.name)
  elseif kind == "number" then
    return core.elementwise("+", core.zeros(rows, 1), node.value)
  end
  local result = expression.evaluate(node[1], rows, numbers_of)
  if kind == "-" then
    return core.elementwise("*", result, -1)
  elseif kind == "call" and node.name ~= "I" and node.name ~= "factor" then
    return core.transform(node.name, rows, result)
  end
  for i = 2, #node do
    local operand = node[i].value or expression.evaluate(node[i], rows, numbers_of)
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
  return core.get(expression.evaluate(node, 1, error), 1)
end

return expression
