-- The text of a formula as a tree. As in R, one grammar serves terms and the arithmetic in calls:
--
--   formula    = either "~" either
--   either     = both { "|" both }
--   both       = comparison { "&" comparison }
--   comparison = sum [ ("<" | "<=" | ">" | ">=" | "==" | "!=") sum ]
--   sum        = product { ("+" | "-") product }
--   product    = within { ("*" | "/") within }
--   within     = cross { "%in%" cross }
--   cross      = unary { ":" unary }
--   unary      = ("-" | "+") unary | "!" comparison | atom [ ("^" | "**") unary ]
--   atom       = name | number | text | "." | name "(" argument { "," argument } ")" | "(" either ")"
--   argument   = [ name "=" ] either
--
-- A run of operators is one node, so a tree is only as deep as the text is nested.

local check = require "varsel.check"
local core = require "varsel.core"
local text = require "varsel.text"
local width = require "varsel.width"

local parser = {}

local MAX_NESTING, MAX_TOKENS = 100, 500000
local CONTEXT_BYTES, POLL_TOKENS = 36, 1 << 12
local COMPARISON = 3
local LEVELS = {
  ["|"] = 1,
  ["&"] = 2,
  ["<"] = COMPARISON, ["<="] = COMPARISON, [">"] = COMPARISON, [">="] = COMPARISON,
  ["=="] = COMPARISON, ["!="] = COMPARISON,
  ["+"] = 4, ["-"] = 4,
  ["*"] = 5, ["/"] = 5,
  ["%in%"] = 6,
  [":"] = 7,
}
local LONG_OPERATORS = { "^[<>=!]=", "^%*%*", "^%%in%%" }
local LOGICALS = { TRUE = 1, FALSE = 0 }
local HINTS = { ["="] = '; equality is written "=="', ["~"] = '; inequality is written "!="' }
local WORD, WHOLE_WORD = "^[A-Za-z0-9._\128-\255]+", "^[A-Za-z_\128-\255][A-Za-z0-9._\128-\255]*$"

---@class varsel.FormulaNode
---@field kind "name"|"number"|"text"|"logical"|"."|"call"|"="|"("|"-"|"!"|"^"|"run"
---@field at integer its first byte in the text
---@field name? string of a column, a function or an argument; or what a text or a logical says
---@field value? number
---@field is_quoted? boolean a name in backticks
---@field operators? string[] of a run: the one before each operand but the first
---@field [integer] varsel.FormulaNode operands

---Text, and what errors call it.
---@class varsel.FormulaSource
---@field text string
---@field argument string

---@class varsel.FormulaReader: varsel.FormulaSource
---@field token string the kind of the next token: "name", "number", "text", "end" or the operator itself
---@field value? any its name, number or text
---@field at integer where it starts
---@field after integer
---@field count integer of tokens so far
---@field depth integer

---Raises, showing the text with a caret under byte `at`.
---@param source varsel.FormulaSource
---@param at integer
---@param message string
---@return any never
function parser.fail(source, at, message)
  local formula = source.text
  local first = utf8.offset(formula, 0, math.max(1, at - CONTEXT_BYTES))
  local last = utf8.offset(formula, 0, math.min(#formula + 1, at + CONTEXT_BYTES))
  local before = width.fit((first > 1 and "..." or "") .. formula:sub(first, at - 1), 2 * CONTEXT_BYTES)
  local after = width.fit(formula:sub(at, last - 1) .. (last <= #formula and "..." or ""), 2 * CONTEXT_BYTES)
  return check.fail("%s, at character %s: %s\n  %s%s\n  %s^", source.argument, utf8.len(formula, 1, at - 1) + 1,
    message, before, after, (" "):rep(width.of(before)))
end

---A name as a formula must spell it. Inside backticks, a backtick is doubled.
---@param name string
---@return string
function parser.quote(name)
  return name:find(WHOLE_WORD) and not LOGICALS[name] and name or "`" .. name:gsub("`", "``") .. "`"
end

---@param reader varsel.FormulaReader
---@param at integer
---@return string name
---@return integer last byte
local function read_quoted(reader, at)
  local last = at - 1
  repeat
    last = reader.text:find("`", last + 2, true) or parser.fail(reader, at, "this backtick is never closed")
  until reader.text:sub(last + 1, last + 1) ~= "`"
  return reader.text:sub(at + 1, last - 1):gsub("``", "`"), last
end

---Text in single or double quotes, where a backslash stands before a quote or another backslash.
---@param reader varsel.FormulaReader
---@param at integer
---@return string text
---@return integer last byte
local function read_text(reader, at)
  local formula = reader.text
  local stop = "[\\" .. formula:sub(at, at) .. "]"
  local last = formula:find(stop, at + 1)
  while last and formula:sub(last, last) == "\\" do
    if not formula:find("^[\\'\"]", last + 1) then
      parser.fail(reader, last, "a backslash can only stand before a quote or another backslash")
    end
    last = formula:find(stop, last + 2)
  end
  last = last or parser.fail(reader, at, "this quote is never closed; a name with spaces or signs needs backticks")
  return formula:sub(at + 1, last - 1):gsub("\\(.)", "%1"), last
end

---@param formula string
---@param at integer
---@return string
local function operator_at(formula, at)
  for _, pattern in ipairs(LONG_OPERATORS) do
    local operator = formula:match(pattern, at)
    if operator then
      return operator
    end
  end
  return formula:sub(at, at)
end

---@param reader varsel.FormulaReader
local function advance(reader)
  local formula = reader.text
  local at = formula:find("[^ \t\r\n]", reader.after) or #formula + 1
  local word = formula:match("^splines::ns", at) or formula:match(WORD, at)
  local token = "name"
  local value = word
  local last = at + (word and #word - 1 or 0)
  if not word or word == "." then
    local operator = operator_at(formula, at)
    token = operator == "" and "end" or operator
    last = at + math.max(#operator, 1) - 1
    if token == "`" then
      token, value, last = "name", read_quoted(reader, at)
    elseif token == '"' or token == "'" then
      token, value, last = "text", read_text(reader, at)
    end
  elseif word:find "^[0-9.]" then
    local spelling = formula:match("^[0-9.]+[eE][-+][0-9]+", at) or word
    local number = core.read_decimal(spelling)
    if number then
      token, value, last = "number", number, at + #spelling - 1
    end
  end
  reader.token, reader.value, reader.at, reader.after, reader.count = token, value, at, last + 1, reader.count + 1
  if reader.count > MAX_TOKENS then
    parser.fail(reader, at, "this is past the limit of " .. text.count(MAX_TOKENS) .. " names and operators")
  elseif reader.count % POLL_TOKENS == 0 then
    core.poll()
  end
end

---@param reader varsel.FormulaReader
---@param wanted string
---@return any never
local function unexpected(reader, wanted)
  local found = reader.token == "end" and "the end" or text.show(reader.text:sub(reader.at, reader.after - 1))
  local is_syntax = reader.token == "end" or LEVELS[reader.token] or reader.token:find "^[*^~()]+$"
  local hint = reader.depth > 0 and HINTS[reader.token]
    or is_syntax and ""
    or "; a name with spaces or signs needs backticks"
  return parser.fail(reader, reader.at, "expected " .. wanted .. ", but found " .. found .. hint)
end

local read_run

---@param reader varsel.FormulaReader
---@return varsel.FormulaNode
local function read_argument(reader)
  local node = read_run(reader, 1)
  if node.kind ~= "name" or reader.token ~= "=" then
    return node
  end
  advance(reader)
  return { kind = "=", at = node.at, name = node.name, read_run(reader, 1) }
end

---@param reader varsel.FormulaReader
---@param node varsel.FormulaNode gets what is inside as its operands
---@return varsel.FormulaNode node
local function read_brackets(reader, node)
  local opening = reader.at
  local is_call = node.kind == "call"
  repeat
    advance(reader)
    node[#node + 1] = is_call and read_argument(reader) or read_run(reader, 1)
  until reader.token ~= "," or not is_call
  if reader.token == "end" then
    parser.fail(reader, opening, "this parenthesis is never closed")
  elseif reader.token ~= ")" then
    unexpected(reader, 'an operator or ")"')
  end
  advance(reader)
  return node
end

---@param reader varsel.FormulaReader
---@return varsel.FormulaNode
local function read_atom(reader)
  local token, value, at = reader.token, reader.value, reader.at
  if token == "(" then
    return read_brackets(reader, { kind = "(", at = at })
  elseif token ~= "name" and token ~= "number" and token ~= "text" and token ~= "." then
    unexpected(reader, "a name")
  end
  advance(reader)
  if token == "text" then
    return { kind = token, at = at, name = value }
  elseif token ~= "name" then
    return { kind = token, at = at, value = token == "number" and value or nil }
  elseif reader.token == "(" then
    return read_brackets(reader, { kind = "call", at = at, name = value })
  end
  return { kind = "name", at = at, name = value, is_quoted = reader.text:sub(at, at) == "`" or nil }
end

---@param reader varsel.FormulaReader
---@return varsel.FormulaNode
local function read_unary(reader)
  local token, at = reader.token, reader.at
  local node
  if reader.depth > MAX_NESTING then
    parser.fail(reader, at, "this is nested deeper than the limit of " .. MAX_NESTING)
  end
  reader.depth = reader.depth + 1
  if token == "-" or token == "+" then
    advance(reader)
    node = token == "+" and read_unary(reader) or { kind = "-", at = at, read_unary(reader) }
  elseif token == "!" then
    advance(reader)
    node = { kind = "!", at = at, read_run(reader, COMPARISON) }
  else
    node = read_atom(reader)
    if reader.token == "^" or reader.token == "**" then
      advance(reader)
      node = { kind = "^", at = at, node, read_unary(reader) }
    end
  end
  reader.depth = reader.depth - 1
  return node
end

---TRUE and FALSE are values where they are compared, and elsewhere may name columns.
---@param reader varsel.FormulaReader
---@param node varsel.FormulaNode
local function settle_comparison(reader, node)
  if #node > 2 then
    parser.fail(reader, node[3].at, 'comparisons cannot be chained; join them with "&", as in I(a < x & x < b)')
  end
  for _, operand in ipairs(node) do
    if operand.kind == "name" and not operand.is_quoted and LOGICALS[operand.name] then
      operand.kind = "logical"
      operand.value = LOGICALS[operand.name]
    end
  end
end

---Operands joined by operators of at least the given level.
---@param reader varsel.FormulaReader
---@param lowest integer
---@return varsel.FormulaNode
function read_run(reader, lowest)
  local node = read_unary(reader)
  while (LEVELS[reader.token] or 0) >= lowest do
    local level, operators = LEVELS[reader.token], { "" }
    node = { kind = "run", at = node.at, operators = operators, node }
    while LEVELS[reader.token] == level do
      operators[#node + 1] = reader.token
      advance(reader)
      node[#node + 1] = read_run(reader, level + 1)
    end
    if level == COMPARISON then
      settle_comparison(reader, node)
    end
  end
  return node
end

---@param formula string
---@param argument string what errors call it
---@param two_sided? boolean
---@return varsel.FormulaNode tree or the right side
---@return varsel.FormulaSource source
---@return varsel.FormulaNode? response
function parser.parse(formula, argument, two_sided)
  if not utf8.len(formula) then
    check.fail("%s is not UTF-8 text", argument)
  end
  local reader = { text = formula, argument = argument, token = "", at = 1, after = 1, count = 0, depth = 0 }
  advance(reader)
  local response
  if two_sided then
    response = reader.token == "~" and unexpected(reader, 'the response, as in "y ~ a + b"') or read_run(reader, 1)
    if reader.token ~= "~" then
      unexpected(reader, '"~", as in "y ~ a + b"')
    end
    advance(reader)
  end
  local tree = read_run(reader, 1)
  if reader.token ~= "end" then
    unexpected(reader, "an operator")
  end
  return tree, reader, response
end

return parser
