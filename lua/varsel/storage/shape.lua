-- The vocabulary of the schema. A shape says what a value must be like.

local core = require "varsel.core"
local is_matrix = require("varsel.matrix").is_matrix
local text = require "varsel.text"

---Gives nothing for a good value, and otherwise the rest of a sentence that starts with the value's
---name, such as ".terms[2] is not a string".
---@alias varsel.Rule fun(value: any): string?

local shape = {}

local POLL_ITEMS, LARGEST = 1 << 10, (2 - 2 ^ -52) * 2 ^ 1023

---@param wanted string
---@param holds fun(value: any): any
---@return varsel.Rule
function shape.that(wanted, holds)
  return function(value)
    if not holds(value) then
      return value == nil and " is missing" or " is not " .. wanted
    end
  end
end

shape.text = shape.that("a string", function(value)
  return type(value) == "string"
end)

shape.boolean = shape.that("true or false", function(value)
  return type(value) == "boolean"
end)

shape.table = shape.that("a table", function(value)
  return type(value) == "table"
end)

---@param low? integer
---@param high? integer
---@return varsel.Rule
function shape.integer(low, high)
  low, high = low or math.mininteger, high or math.maxinteger
  return shape.that("a whole number in its range", function(value)
    return math.type(value) == "integer" and value >= low and value <= high
  end)
end

---Finite, unless a limit is infinite.
---@param low? number
---@param high? number
---@return varsel.Rule
function shape.number(low, high)
  low, high = low or -LARGEST, high or LARGEST
  return shape.that("a number in its range", function(value)
    return type(value) == "number" and value >= low and value <= high
  end)
end

---@param ... any
---@return varsel.Rule
function shape.one_of(...)
  local allowed, shown = {}, {}
  for i, choice in ipairs { ... } do
    allowed[choice], shown[i] = true, text.show(choice)
  end
  return shape.that(text.list(shown, "or"), function(value)
    return allowed[value]
  end)
end

---@param inner varsel.Rule
---@return varsel.Rule
function shape.optional(inner)
  return function(value)
    return value ~= nil and inner(value) or nil
  end
end

---@param first varsel.Rule
---@param second varsel.Rule
---@return varsel.Rule
function shape.either(first, second)
  return function(value)
    return first(value) and second(value)
  end
end

---A value of the shape `first`, and then of the shape that `second` makes of it. This is how one
---field's shape depends on another field.
---@param first varsel.Rule
---@param second fun(value: any): varsel.Rule
---@return varsel.Rule
function shape.given(first, second)
  return function(value)
    return first(value) or second(value)(value)
  end
end

---@param first varsel.Rule
---@param wanted string
---@param holds fun(value: any): any asked only of a value of the shape `first`
---@return varsel.Rule
function shape.where(first, wanted, holds)
  local second = shape.that(wanted, holds)
  return function(value)
    return first(value) or second(value)
  end
end

---@param key any
---@return string
local function step(key)
  return type(key) == "string" and key:find "^[a-z_0-9]+$" and #key < 40 and "." .. key or "[" .. text.show(key) .. "]"
end

---A table with at least these fields.
---@param fields table<string, varsel.Rule>
---@return varsel.Rule
function shape.having(fields)
  local names = text.sorted_keys(fields)
  return function(value)
    if type(value) ~= "table" then
      return shape.table(value)
    end
    for _, name in ipairs(names) do
      local fault = fields[name](value[name])
      if fault then
        return step(name) .. fault
      end
    end
  end
end

---A table with these fields and no others, so that nothing is saved or lost unnoticed.
---@param fields table<string, varsel.Rule>
---@return varsel.Rule
function shape.record(fields)
  local having = shape.having(fields)
  return function(value)
    for key in next, type(value) == "table" and value or fields do
      if not fields[key] then
        return step(key) .. " is no part of the format"
      end
    end
    return having(value)
  end
end

---@param key_shape varsel.Rule
---@param item_shape varsel.Rule
---@return varsel.Rule
function shape.map(key_shape, item_shape)
  return function(value)
    if type(value) ~= "table" then
      return shape.table(value)
    end
    local count = 0
    for key, item in next, value do
      local fault = key_shape(key) and " has an impossible key" or item_shape(item)
      if fault then
        return step(key) .. fault
      end
      count = count + 1
      if count % POLL_ITEMS == 0 then
        core.poll()
      end
    end
  end
end

---@param item_shape varsel.Rule|fun(item: any, place: integer): string?
---@param length? integer
---@return varsel.Rule
function shape.list(item_shape, length)
  return function(value)
    if type(value) ~= "table" then
      return shape.table(value)
    end
    local count = 0
    for _ in next, value do
      count = count + 1
      local fault = item_shape(value[count], count)
      if fault then
        return step(count) .. fault
      elseif count % POLL_ITEMS == 0 then
        core.poll()
      end
    end
    return length and count ~= length and (" has %s, not %d"):format(text.counted(count, "item"), length) or nil
  end
end

---Strictly ascending whole numbers from 1 to `limit`: a model, for instance.
---@param limit integer
---@param length? integer
---@return varsel.Rule
function shape.indices(limit, length)
  return shape.that("an ascending list of indices in their range", function(value)
    if type(value) ~= "table" then
      return false
    end
    local count, last = 0, 0
    for _ in next, value do
      count = count + 1
      local index = value[count]
      if math.type(index) ~= "integer" or index <= last then
        return false
      end
      last = index
    end
    return last <= limit and count == (length or count)
  end)
end

---@param length? integer
---@return varsel.Rule
function shape.distinct_names(length)
  return shape.where(shape.list(shape.text, length), "free of repeats", function(names)
    local seen = {}
    for _, name in ipairs(names) do
      if seen[name] then
        return false
      end
      seen[name] = true
    end
    return true
  end)
end

---A file can name one matrix many times, and must not make us read it as often.
---@param ask fun(matrix: varsel.Matrix): any
---@return fun(matrix: varsel.Matrix): any
local function remembered(ask)
  local answers = setmetatable({}, { __mode = "k" })
  return function(matrix)
    if answers[matrix] == nil then
      answers[matrix] = ask(matrix)
    end
    return answers[matrix]
  end
end

local is_finite = remembered(function(matrix)
  return not core.find_value({ matrix }, "not finite")
end)

local extremes = remembered(function(matrix)
  return { core.extremes(matrix) }
end)

---Any values, NaN included. A size that is not given may be any.
---@param rows? integer
---@param columns? integer
---@return varsel.Rule
function shape.any_matrix(rows, columns)
  return shape.that("a matrix of the right shape", function(value)
    if not is_matrix(value) then
      return false
    end
    local height, width = core.shape(value)
    return height == (rows or height) and width == (columns or width)
  end)
end

---Values are finite, unless a limit is infinite.
---@param rows? integer
---@param columns? integer
---@param low? number
---@param high? number
---@param whole? boolean
---@return varsel.Rule
function shape.matrix(rows, columns, low, high, whole)
  return shape.where(shape.any_matrix(rows, columns), "made of numbers in their range", function(matrix)
    local height, width = core.shape(matrix)
    if height == 0 or width == 0 then
      return true
    elseif not (low or high) then
      return is_finite(matrix)
    end
    local least, greatest, is_whole, missing = table.unpack(extremes(matrix))
    return least >= (low or -LARGEST) and greatest <= (high or LARGEST) and (is_whole or not whole) and not missing
  end)
end

---Whether each value is the number of a level, or missing.
---@param codes varsel.Vector
---@param levels integer
---@return boolean
function shape.are_codes(codes, levels)
  local least, greatest, is_whole = table.unpack(extremes(codes))
  return least >= 1 and greatest <= levels and is_whole
end

---Logs of weights, which may be 0.
---@param rows? integer
---@param columns? integer 1 by default
---@return varsel.Rule
function shape.logs(rows, columns)
  return shape.matrix(rows, columns or 1, -math.huge, 1e300)
end

---Probabilities, give or take rounding.
---@param rows? integer
---@param columns? integer 1 by default
---@return varsel.Rule
function shape.shares(rows, columns)
  return shape.matrix(rows, columns or 1, 0, 1 + 1e-6)
end

return shape
