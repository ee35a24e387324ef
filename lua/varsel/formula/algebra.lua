-- Wilkinson and Rogers' algebra of terms, as R has it. A term is a set of variables.

local core = require "varsel.core"
local limit = require "varsel.formula.limit"
local logic = require "varsel.formula.logic"
local parser = require "varsel.formula.parser"
local tables = require "varsel.tables"
local text = require "varsel.text"

local algebra = {}

local MAX_INTERACTIONS, MAX_ORDER = 100000, 12
local MAX_STEPS, STEPS_PER_COLUMN = 1000000, 10
local POLL_STEPS = 1 << 11

---The numbers of a term's variables, rising.
---@class varsel.Term
---@field key integer|string the same for equal terms
---@field [integer] integer

---Terms in order of arrival. A removed one leaves `false`.
---@class varsel.TermSet
---@field position table<integer|string, integer> by key
---@field interactions? integer that were ever added
---@field [integer] varsel.Term|false

---@class varsel.TermScope
---@field source varsel.FormulaSource
---@field variable fun(node: varsel.FormulaNode): varsel.Term of a name or a call
---@field dot fun(): varsel.Term[]
---@field is_numeric fun(node: varsel.FormulaNode): boolean whether it names a numeric column
---@field columns integer of the data
---@field steps integer
---@field note? string on a likely slip

---@param numbers integer[]
---@return integer|string
function algebra.key(numbers)
  return #numbers == 1 and numbers[1] or table.concat(numbers, ":")
end

---@param term integer[]
---@param position integer
---@return varsel.Term
function algebra.without(term, position)
  local rest = tables.copy_list(term) --[[@as table]]
  table.remove(rest, position)
  rest.key = algebra.key(rest)
  return rest
end

---@param scope varsel.TermScope
---@param node varsel.FormulaNode to blame
---@param count integer
---@param most integer
---@param unit string
local function require_at_most(scope, node, count, most, unit)
  if count > most then
    parser.fail(scope.source, node.at, ("this expands past the limit of %s %s"):format(text.count(most), unit))
  end
end

---@param scope varsel.TermScope
---@param node varsel.FormulaNode to blame
---@param steps integer
local function take_steps(scope, node, steps)
  local before = scope.steps
  scope.steps = before + steps
  require_at_most(scope, node, scope.steps, MAX_STEPS + STEPS_PER_COLUMN * scope.columns, "steps")
  if before // POLL_STEPS ~= scope.steps // POLL_STEPS then
    core.poll()
  end
end

---@param scope varsel.TermScope
---@param set varsel.TermSet
---@param terms (varsel.Term|false)[]
---@param node varsel.FormulaNode to blame
---@param remove? boolean
local function merge(scope, set, terms, node, remove)
  local position, count = set.position, #set
  local interactions = set.interactions or 0
  for i = 1, #terms do
    local term = terms[i]
    local place = term and position[term.key]
    if term and remove and place then
      set[place], position[term.key] = false, nil
    elseif term and not remove and not place then
      count = count + 1
      set[count], position[term.key] = term, count
      interactions = interactions + (#term > 1 and 1 or 0)
    end
  end
  set.interactions = interactions
  require_at_most(scope, node, interactions, MAX_INTERACTIONS, "interactions")
  require_at_most(scope, node, count, limit.TERMS, "terms")
  take_steps(scope, node, #terms)
end

---@param a varsel.Term
---@param b varsel.Term
---@return varsel.Term
local function interact(a, b)
  local term, i, k = {}, 1, 1
  while a[i] or b[k] do
    local least = math.min(a[i] or b[k], b[k] or a[i])
    term[#term + 1] = least
    i = a[i] == least and i + 1 or i
    k = b[k] == least and k + 1 or k
  end
  term.key = algebra.key(term)
  return term
end

---Adds to `set` each term of `left` interacted with each of `right`.
---@param scope varsel.TermScope
---@param set varsel.TermSet
---@param left (varsel.Term|false)[]
---@param right (varsel.Term|false)[]
---@param node varsel.FormulaNode
local function cross(scope, set, left, right, node)
  local product = {}
  take_steps(scope, node, #right == 0 and #left or 0)
  for i = 1, #left do
    for k = 1, #right do
      product[1] = left[i] and right[k] and interact(left[i] --[[@as varsel.Term]], right[k] --[[@as varsel.Term]])
      if product[1] and #product[1] > MAX_ORDER then
        parser.fail(scope.source, node.at, "an interaction is past the limit of " .. MAX_ORDER .. " variables")
      end
      merge(scope, set, product, node)
    end
  end
end

---The interaction of every variable in the terms, which is what others are nested in.
---@param terms (varsel.Term|false)[]
---@return varsel.Term[] list of that one term, or of none if there are no variables
local function all_variables(terms)
  local whole
  for i = 1, #terms do
    local term = terms[i]
    if term and (not whole or #whole <= MAX_ORDER) then -- past the limit, `cross` refuses it
      whole = interact(whole or term, term)
    end
  end
  return { whole }
end

local expand

---@param scope varsel.TermScope
---@param node varsel.FormulaNode
---@return (varsel.Term|false)[]
local function expand_power(scope, node)
  local order = node[2].value and math.tointeger(node[2].value)
  if not order or order < 1 then
    parser.fail(scope.source, node[2].at, "the order of interactions must be a whole number, at least 1")
  end
  ---@cast order integer
  local base = expand(scope, node[1])
  if node[1].kind == "name" or node[1].kind == "call" then
    local name = (base[1] --[[@as varsel.Variable]]).name
    scope.note = ("In a formula %s^%d is just %s, as in R; for the power, write I(%s^%d)."):format(name, order, name,
      name, order)
  end
  local power = base
  for _ = 2, math.min(order, MAX_ORDER + 1) do
    local higher = { position = {} }
    cross(scope, higher, base, power, node)
    power = higher
  end
  return power
end

---@param scope varsel.TermScope
---@param node varsel.FormulaNode
---@return any never
local function refuse_no_intercept(scope, node)
  return parser.fail(scope.source, node.at, "the intercept is in every model, and cannot be removed")
end

---The terms of `set operator operand`.
---@param scope varsel.TermScope
---@param set varsel.TermSet which may be changed
---@param operator string
---@param operand varsel.FormulaNode
---@return varsel.TermSet
local function apply(scope, set, operator, operand)
  local terms = expand(scope, operand)
  if operator == ":" or operator == "%in%" then
    local crossed = { position = {} }
    cross(scope, crossed, set, operator == ":" and terms or all_variables(terms), operand)
    return crossed
  elseif operator == "/" then
    take_steps(scope, operand, #set)
    cross(scope, set, all_variables(set), terms, operand)
    return set
  end
  local left = operator == "*" and tables.copy_list(set) or {}
  merge(scope, set, terms, operand, operator == "-")
  cross(scope, set, left, terms, operand)
  return set
end

---@param scope varsel.TermScope
---@param node varsel.FormulaNode a run
local function note_ratio(scope, node)
  if node.operators[2] == "/" and scope.is_numeric(node[1]) and scope.is_numeric(node[2]) then
    local a, b = node[1].name, node[2].name
    scope.note = ("In a formula %s/%s is %s + %s:%s, as in R; for the ratio, write I(%s/%s)."):format(a, b, a, a, b,
      a, b)
  end
end

---@param scope varsel.TermScope
---@param node varsel.FormulaNode
---@return varsel.TermSet
local function expand_run(scope, node)
  local set = { position = {} }
  for i, operand in ipairs(node) do
    local operator = node.operators[i]
    if operand.value == 1 and operator == "-" then
      refuse_no_intercept(scope, operand)
    elseif operand.kind == "number" and not node.operators[2]:find "[-+]" then
      parser.fail(scope.source, operand.at, "a number cannot interact; arithmetic goes inside I()")
    end
    set = apply(scope, set, operator, operand)
  end
  note_ratio(scope, node)
  return set
end

---@param scope varsel.TermScope
---@param node varsel.FormulaNode
---@return (varsel.Term|false)[] distinct
function expand(scope, node)
  local kind = node.kind
  if kind == "name" or kind == "call" then
    return { scope.variable(node) }
  elseif kind == "." then
    local terms = scope.dot()
    require_at_most(scope, node, #terms, limit.TERMS, "terms")
    return terms
  elseif kind == "(" then
    return expand(scope, node[1])
  elseif kind == "text" then
    parser.fail(scope.source, node.at, "text in quotes is not a term; a name with spaces or signs needs backticks")
  elseif logic.operator(node) == "|" then
    parser.fail(scope.source, node.at, "there are no random effects, but factor(a) gives each group its own "
      .. 'intercept; "|" between conditions goes inside I()')
  elseif logic.operator(node) and logic.operator(node) ~= "%in%" then
    parser.fail(scope.source, node.at, "a comparison goes inside I(), as in I(a > 0)")
  elseif kind == "run" then
    return expand_run(scope, node)
  elseif kind == "^" then
    return expand_power(scope, node)
  elseif node.value == 0 or kind == "-" and node[1].value == 1 then
    refuse_no_intercept(scope, node)
  elseif node.value ~= 1 then
    parser.fail(scope.source, node.at, kind == "-" and 'there is nothing to remove this from; write ". - name"'
      or "a number is not a term; a column named so needs backticks")
  end
  return {}
end

---Main effects first, then interactions of two, and so on.
---@param terms (varsel.Term|false)[]
---@return varsel.Term[]
function algebra.by_order(terms)
  local sorted, order, highest = {}, 1, 1
  while order <= highest do
    for i = 1, #terms do
      local size = terms[i] and #terms[i] or 0
      if size == order then
        sorted[#sorted + 1] = terms[i]
      elseif size > highest then
        highest = size
      end
    end
    order = order + 1
  end
  return sorted
end

---@param scope varsel.TermScope
---@param node varsel.FormulaNode
---@return varsel.Term[]
function algebra.terms(scope, node)
  return algebra.by_order(expand(scope, node))
end

return algebra
