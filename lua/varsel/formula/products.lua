-- Terms multiplied out, so that heredity can see the x in I(x^2) and the a and b in I(a * b).
--
-- A product is a rising list of atoms, each as often as its power. An atom is a column, or anything
-- that is not a polynomial in others, such as log(x) or a/b. Constants play no part: I((x - 3)^2 / 2)
-- is the product x x, just as I(x^2) is.

local algebra = require "varsel.formula.algebra"
local check = require "varsel.check"
local core = require "varsel.core"
local expression = require "varsel.formula.expression"
local tables = require "varsel.tables"
local text = require "varsel.text"

local products = {}

local MAX_DEGREE, MAX_PRODUCTS = 100, 100000

---@class varsel.Product
---@field key integer|string the same for equal products
---@field [integer] integer

---@class varsel.Multiplier
---@field variables varsel.Variable[]
---@field atoms table<string, integer> by spelling; a variable is the atom of its own number
---@field atom_count integer
---@field known table<integer, varsel.Product[]> by variable
---@field name string of the term in hand

local ONE = { key = "" }

---@param name string of a term
---@param count number of the products that it makes or holds
local function refuse_too_many(name, count)
  if count > MAX_PRODUCTS then
    check.fail("%s multiplies out past the limit of %s products", text.show(name), text.count(MAX_PRODUCTS))
  end
end

---@param list varsel.Product[]
---@return varsel.Product[]
local function distinct(list)
  local kept, seen = {}, {}
  for _, product in ipairs(list) do
    if not seen[product.key] then
      seen[product.key] = true
      kept[#kept + 1] = product
    end
  end
  return kept
end

---@param self varsel.Multiplier
---@param left varsel.Product[]
---@param right varsel.Product[]
---@return varsel.Product[]
local function multiply(self, left, right)
  refuse_too_many(self.name, #left * #right)
  local result = {}
  for _, a in ipairs(left) do
    for _, b in ipairs(right) do
      if #a + #b > MAX_DEGREE then
        check.fail("the degree of %s is past the limit of %s", text.show(self.name), MAX_DEGREE)
      end
      local product = tables.copy_list(a) --[[@as table]]
      table.move(b, 1, #b, #a + 1, product)
      table.sort(product)
      product.key = algebra.key(product)
      result[#result + 1] = product
    end
    core.poll()
  end
  return distinct(result)
end

---@param part varsel.Product
---@param whole varsel.Product
---@return boolean
local function divides(part, whole)
  local matched = 0
  for _, atom in ipairs(whole) do
    if atom == part[matched + 1] then
      matched = matched + 1
    end
  end
  return matched == #part
end

---The product that all the others divide, as x x is in x^2 + x + 1.
---@param sum varsel.Product[]
---@return varsel.Product?
local function leading_product(sum)
  local highest = sum[1]
  for _, product in ipairs(sum) do
    if #product > #highest then
      highest = product
    end
  end
  for _, product in ipairs(sum) do
    if not divides(product, highest) then
      return nil
    end
  end
  return highest
end

---@param self varsel.Multiplier
---@param spelling string
---@return varsel.Product
local function atom_of(self, spelling)
  if not self.atoms[spelling] then
    self.atom_count = self.atom_count + 1
    self.atoms[spelling] = self.atom_count
  end
  return { self.atoms[spelling], key = self.atoms[spelling] }
end

---@param node varsel.FormulaNode
---@return integer?
local function whole_exponent(node)
  local exponent = expression.constant(node)
  return exponent and exponent >= 1 and exponent <= MAX_DEGREE and math.tointeger(exponent) or nil
end

---@param node varsel.FormulaNode a run
---@return boolean
local function is_ratio(node)
  for i, operand in ipairs(node) do
    if node.operators[i] == "/" and not expression.constant(operand) then
      return true
    end
  end
  return false
end

local expand

---@param self varsel.Multiplier
---@param node varsel.FormulaNode
---@return varsel.Product[]? nil unless its outermost operation is one of polynomials
local function expand_operation(self, node)
  local exponent = node.kind == "^" and whole_exponent(node[2])
  local result = { ONE }
  if node.kind == "number" then
    return result
  elseif node.kind == "-" then
    return expand(self, node[1])
  elseif exponent then
    local base = expand(self, node[1])
    for _ = 1, exponent do
      result = multiply(self, result, base)
    end
    return result
  elseif node.kind ~= "run" or is_ratio(node) or expression.is_condition(node) then
    return expression.constant(node) and result or nil
  end
  local is_sum = node.operators[2]:find "[-+]"
  for _, operand in ipairs(node) do
    local own = expand(self, operand)
    if is_sum then
      tables.extend(result, own)
      refuse_too_many(self.name, #result)
    else
      result = multiply(self, result, own)
    end
  end
  return distinct(result)
end

---A sum such as a + b has no leading product. If it is a variable of the formula it is an atom too, and
---comes first: then I(a + b) is the parent of I((a + b)^2), and a and b are not.
---@param self varsel.Multiplier
---@param node varsel.FormulaNode
---@return varsel.Product[]
function expand(self, node)
  node = expression.unwrapped(node)
  local sum = expand_operation(self, node)
  local leading = sum and leading_product(sum)
  if leading then
    return { leading }
  end
  local spelling = expression.spell(node, true)
  if sum and (self.atoms[spelling] or math.huge) > #self.variables then
    return sum
  end
  local result = { atom_of(self, spelling) }
  for _, product in ipairs(sum or {}) do
    if #product > 1 then
      result[#result + 1] = product
    end
  end
  return result
end

---@param variable varsel.Variable
---@return boolean
local function is_arithmetic(variable)
  return variable.node ~= nil and variable.node.name == "I"
end

---@param variables varsel.Variable[]
---@return varsel.Multiplier
function products.multiplier(variables)
  return { variables = variables, atoms = {}, atom_count = #variables, known = {}, name = "" }
end

---Most formulas have no I(), so the variables are spelled only once one is met.
---@param self varsel.Multiplier
local function spell_atoms(self)
  for number, variable in ipairs(self.variables) do
    local node = expression.unwrapped(variable.node or { kind = "name", at = 1, name = variable.name })
    local spelling = expression.spell(node, true)
    if not self.atoms[spelling] or not is_arithmetic(variable) then
      self.atoms[spelling] = number
    end
  end
end

---@param term varsel.Term
---@param variables varsel.Variable[]
---@return boolean whether no variable of it is an I(), so that it is its own product
function products.is_plain(term, variables)
  for _, number in ipairs(term) do
    if is_arithmetic(variables[number]) then
      return false
    end
  end
  return true
end

---@param product varsel.Product
---@return number
local function count_divisors(product)
  local count, power = 1.0, 0
  for i, atom in ipairs(product) do
    power = power + 1
    if atom ~= product[i + 1] then
      count = count * (power + 1)
      power = 0
    end
  end
  return count
end

---The products in a term. The first stands for the term as a whole.
---@param self varsel.Multiplier
---@param term varsel.Term
---@param name string
---@return varsel.Product[]
function products.of_term(self, term, name)
  if next(self.atoms) == nil then
    spell_atoms(self)
  end
  self.name = name
  local result = { ONE }
  for _, number in ipairs(term) do
    local variable = self.variables[number]
    self.known[number] = self.known[number] or is_arithmetic(variable) and expand(self, variable.node) or { variable }
    result = multiply(self, result, self.known[number])
  end
  local divisors = 0
  for _, product in ipairs(result) do
    divisors = divisors + count_divisors(product)
  end
  refuse_too_many(name, divisors)
  return result
end

return products
