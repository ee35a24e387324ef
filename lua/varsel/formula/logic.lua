-- The conditions in a formula's calls: comparisons, %in%, and the operators that join them.
-- True is 1 and false is 0. A missing value anywhere in a condition makes it missing.

local arguments = require "varsel.formula.arguments"
local column = require "varsel.frame.column"
local core = require "varsel.core"
local parser = require "varsel.formula.parser"
local tables = require "varsel.tables"

local logic = {}

local IS_LOGICAL = tables.set_of { "<", "<=", ">", ">=", "==", "!=", "%in%", "&", "|" }
local TAKES_TEXT = tables.set_of { "==", "!=", "%in%" }
local MIRRORED = { [">"] = "<", [">="] = "<=" }

---@param node varsel.FormulaNode
---@return string? operator if the node is a condition
function logic.operator(node)
  if node.kind == "!" then
    return "!"
  end
  return node.kind == "run" and IS_LOGICAL[node.operators[2]] and node.operators[2] or nil
end

---@param node varsel.FormulaNode
---@return boolean
local function is_literal(node)
  return node.kind == "text" or (node.kind == "-" and node[1] or node).kind == "number"
end

---Checks the form of a condition, and lists its operands but for text and the values after %in%.
---@param node varsel.FormulaNode
---@param source varsel.FormulaSource
---@return varsel.FormulaNode[]
function logic.computed_operands(node, source)
  local operator = logic.operator(node)
  local operands = tables.copy_list(node)
  if operator == "%in%" then
    for _, item in ipairs(tables.joined(arguments.items(node[2]), { node[3] })) do
      if item == node[3] or not is_literal(item) then
        parser.fail(source, item.at, 'in a condition, "%in%" takes one list of numbers or text, such as c("a", "b")')
      end
    end
    operands = { node[1] }
  end
  return tables.filter(operands, function(operand)
    return operand.kind ~= "text" or not TAKES_TEXT[operator]
  end)
end

---Each row's level as the number that `number_of` gives it.
---@param side varsel.Column categorical
---@param number_of fun(level: string): number
---@return varsel.Vector
local function recoded(side, number_of)
  local numbers = {}
  for code, level in ipairs(side.levels) do
    numbers[code] = number_of(level)
  end
  return core.take_rows(core.vector(numbers), side.values)
end

---A level equals the number that it spells. Any other is infinite, and so equals no value in the data.
---@param level string
---@return number
local function number_of_level(level)
  local logical = column.LOGICALS[level]
  if logical ~= nil then
    return logical and 1 or 0
  end
  local number = core.read_decimal(level)
  return number == number and number or math.huge
end

---@param side varsel.Column
---@return varsel.Vector
local function as_numbers(side)
  return side.levels and recoded(side, number_of_level) or side.values
end

---@param rows integer
---@param a varsel.Column
---@param b varsel.Column
---@return varsel.Vector
local function equal(rows, a, b)
  if not a.levels or not b.levels then
    return core.compare("==", rows, as_numbers(a), as_numbers(b))
  end
  local code_in_b = {}
  for code, level in ipairs(b.levels) do
    code_in_b[level] = code
  end
  local codes = recoded(a, function(level)
    return code_in_b[level] or 0
  end)
  return core.compare("==", rows, codes, b.values)
end

---@param side varsel.Column
---@return boolean whether it is categorical, with no levels but true and false
local function has_logical_levels(side)
  for _, level in ipairs(side.levels or {}) do
    if column.LOGICALS[level] == nil then
      return false
    end
  end
  return side.levels ~= nil
end

---@param truth varsel.Vector
---@return varsel.Vector
local function negated(truth)
  return core.elementwise("-", 1, truth)
end

---@param node varsel.FormulaNode a condition
---@param rows integer
---@param reader varsel.ColumnReader
---@param compute fun(node: varsel.FormulaNode, rows: integer, reader: varsel.ColumnReader): varsel.Vector of an operand
---@return varsel.Vector
function logic.evaluate(node, rows, reader, compute)
  local function side(operand)
    if operand.kind == "text" then
      return { values = core.elementwise("+", core.zeros(rows, 1), 1), levels = { operand.name } }
    end
    return operand.kind == "name" and reader.column(operand.name) or { values = compute(operand, rows, reader) }
  end

  local function is_false(operand)
    local named = operand.kind == "name" and reader.column(operand.name)
    local numbers = named and has_logical_levels(named) and as_numbers(named) or compute(operand, rows, reader)
    return core.compare("==", rows, numbers, 0)
  end

  local function all(operands, holds)
    local product = holds(operands[1])
    for i = 2, #operands do
      product = core.elementwise("*", product, holds(operands[i]))
    end
    return product
  end

  local operator = logic.operator(node)
  if operator == "!" then
    return is_false(node[1])
  elseif operator == "|" then
    return negated(all(node, is_false))
  elseif operator == "&" then
    return all(node, function(operand)
      return negated(is_false(operand))
    end)
  elseif TAKES_TEXT[operator] then
    local left = side(node[1])
    local equals_none = all(arguments.items(node[2]), function(item)
      return negated(equal(rows, left, side(item)))
    end)
    return operator == "!=" and equals_none or negated(equals_none)
  end
  local a, b = compute(node[1], rows, reader), compute(node[2], rows, reader)
  if MIRRORED[operator] then
    return core.compare(MIRRORED[operator], rows, b, a)
  end
  return core.compare(operator --[[@as "<"|"<="]], rows, a, b)
end

return logic
