-- What a call of poly() or ns() asks for. design/bases.lua makes the columns.

local arguments = require "varsel.formula.arguments"
local expression = require "varsel.formula.expression"
local parser = require "varsel.formula.parser"
local specials = require "varsel.formula.specials"

local basis_call = { MAX_DEGREE = 25, MAX_DF = 200 }

local LOGICALS = { TRUE = true, T = true, FALSE = false, F = false }

---@class varsel.BasisCall
---@field argument varsel.FormulaNode
---@field degree? integer of a polynomial
---@field raw? boolean
---@field df? integer the columns of a spline
---@field knots? number[] rising
---@field boundary? number[] the lower and the upper

---@param node varsel.FormulaNode
---@param source varsel.FormulaSource
---@return number? value if it is finite and reads no column
local function constant(node, source)
  local value = #expression.names(node, source, {}) == 0 and expression.constant(node)
  return value and value - value == 0 and value or nil
end

---@param node varsel.FormulaNode
---@param name string
---@param most integer
---@param source varsel.FormulaSource
---@return integer
local function read_count(node, name, most, source)
  local count = math.tointeger(constant(node, source) or 0)
  if not count or count < 1 or count > most then
    parser.fail(source, node.at, ("%s must be a whole number from 1 to the limit of %d"):format(name, most))
  end
  return count --[[@as integer]]
end

---@param node varsel.FormulaNode
---@param source varsel.FormulaSource
---@return number[] rising
local function read_knots(node, source)
  local knots = {}
  for i, item in ipairs(arguments.items(node)) do
    if i >= basis_call.MAX_DF then
      parser.fail(source, item.at, ("this is past the limit of %d knots"):format(basis_call.MAX_DF - 1))
    end
    knots[i] = constant(item, source) or parser.fail(source, item.at, "a knot must be a finite number")
  end
  table.sort(knots)
  return knots
end

---@param call varsel.FormulaNode
---@param source varsel.FormulaSource
---@return varsel.BasisCall
local function read_poly(call, source)
  if call[2] and call[2].kind == "name" then
    parser.fail(source, call[2].at, "poly() takes one variable and a number; for two, write poly(a, 2) * poly(b, 2)")
  end
  local given = arguments.match(call, { "x", "degree", "raw" }, source, 2)
  local raw = given.raw
  if raw and (raw.kind ~= "name" or LOGICALS[raw.name] == nil) then
    parser.fail(source, raw.at, "raw must be TRUE or FALSE")
  end
  return {
    argument = given.x,
    degree = given.degree and read_count(given.degree, "the degree", basis_call.MAX_DEGREE, source) or 1,
    raw = raw and LOGICALS[raw.name],
  }
end

---@param call varsel.FormulaNode
---@param source varsel.FormulaSource
---@return varsel.BasisCall
local function read_ns(call, source)
  local given = arguments.match(call, { "x", "df", "knots", "Boundary.knots" }, source, 3)
  local ends = given["Boundary.knots"]
  local result = {
    argument = given.x,
    df = given.df and read_count(given.df, "df", basis_call.MAX_DF, source),
    knots = given.knots and read_knots(given.knots, source),
    boundary = ends and read_knots(ends, source),
  }
  if ends and (#result.boundary ~= 2 or result.boundary[1] == result.boundary[2]) then
    parser.fail(source, ends.at, "Boundary.knots must be two different numbers, as in c(0, 100)")
  elseif result.df and result.knots and result.df ~= #result.knots + 1 then
    parser.fail(source, given.df.at, ("these knots give df = %d; give df or knots"):format(#result.knots + 1))
  end
  return result
end

---@param node varsel.FormulaNode
---@param source varsel.FormulaSource
---@return varsel.BasisCall? call nil if the node is no such call
function basis_call.read(node, source)
  if node.kind ~= "call" or not specials.IS_BASIS[node.name] then
    return nil
  end
  local result = (node.name == "poly" and read_poly or read_ns)(node, source)
  if not result.argument or expression.is_factor(result.argument) then
    parser.fail(source, node.at, ("%s() needs a numeric variable, as in %s(age, 3)"):format(node.name, node.name))
  end
  return result
end

return basis_call
