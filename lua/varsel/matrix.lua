-- Matrices of doubles: their constructors, methods and operators.

local check = require "varsel.check"
local core = require "varsel.core"
local text = require "varsel.text"

local matrix = {}

local MAX_SIZE = (1 << 31) - 1 -- rows or columns: LAPACK counts in 32 bits
local SHOWN_ROWS, SHOWN_COLUMNS = 10, 8

---Column-major doubles.
---@class varsel.Matrix
---@operator add(varsel.Matrix|number): varsel.Matrix
---@operator sub(varsel.Matrix|number): varsel.Matrix
---@operator mul(varsel.Matrix|number): varsel.Matrix
---@operator div(number): varsel.Matrix
---@operator unm: varsel.Matrix
local Matrix = {}

---@param value any
---@return boolean
function matrix.is_matrix(value)
  return core.type_name(value) == "varsel.matrix"
end

---@param rows any[]
---@param i integer a row that could not be read
---@param name string
local function reject_row(rows, i, name)
  local row, place = rawget(rows, i), name .. "[" .. i .. "]"
  if type(row) ~= "table" then
    check.reject(row, place, "a list of numbers")
  end
  for j = 1, rawlen(row) do
    if type(rawget(row, j)) ~= "number" then
      check.reject(rawget(row, j), place .. "[" .. j .. "]", "a number")
    end
  end
  check.fail("%s has %s, but %s[1] has %s", place, text.counted(rawlen(row), "value"), name, rawlen(rows[1]))
end

---A matrix as it is, or a new one from a list of rows, or of numbers for one column.
---@param value any
---@param name string for errors
---@return varsel.Matrix
function matrix.from(value, name)
  if matrix.is_matrix(value) then
    return value
  elseif type(value) ~= "table" or rawlen(value) == 0 and next(value) ~= nil then
    check.reject(value, name, "a matrix, a list of rows or a list of numbers")
  end
  local first = rawget(value, 1)
  if type(first) == "number" then
    return core.vector(value, name)
  elseif type(first) == "table" and rawlen(first) == 0 and next(first) ~= nil then
    check.fail("%s[1] has named fields, but it must be a list of numbers; records make a varsel.frame", name)
  end
  local result = core.from_rows(value, type(first) == "table" and rawlen(first) or 0)
  if type(result) == "number" then
    reject_row(value, result, name)
  end
  return result --[[@as varsel.Matrix]]
end

---A matrix from a list of rows (a list of numbers makes one column), or n x d zeros.
---@param rows number[][]|number[]|varsel.Matrix|integer
---@param d? integer
---@return varsel.Matrix
function matrix.new(rows, d)
  if type(rows) == "number" or d ~= nil then
    return core.zeros(check.integer(rows, "n", 0, MAX_SIZE), check.integer(d, "d", 0, MAX_SIZE))
  end
  return matrix.is_matrix(rows) and core.copy(rows --[[@as varsel.Matrix]]) or matrix.from(rows, "rows")
end

---An n x d matrix from native doubles, column after column.
---@param bytes string
---@param n integer
---@param d integer
---@return varsel.Matrix
function matrix.from_bytes(bytes, n, d)
  check.type(bytes, "bytes", "string")
  n, d = check.integer(n, "n", 0, MAX_SIZE), check.integer(d, "d", 0, MAX_SIZE)
  if #bytes ~= 8.0 * n * d then
    check.fail("a %s x %s matrix takes %s bytes, but the string has %s", n, d, text.count(8.0 * n * d),
      text.count(#bytes))
  end
  return core.from_bytes(bytes, n, d)
end

---@class varsel.Shape
---@field [1] integer
---@field [2] integer
---@field rows integer
---@field columns integer

local Shape = {
  __metatable = "varsel.shape",
  __index = function(shape, key)
    return rawget(shape, key == "rows" and 1 or key == "columns" and 2)
  end,
  __tostring = function(shape)
    return shape[1] .. " x " .. shape[2]
  end,
}

---`{ n, d }`, which also answers `.rows` and `.columns`.
---@return varsel.Shape
function Matrix:shape()
  return setmetatable({ core.shape(self) }, Shape)
end

---@param i integer
---@param j integer
---@return number
function Matrix:get(i, j)
  local n, d = core.shape(self)
  return core.get(self, check.integer(i, "i", 1, n), check.integer(j, "j", 1, d))
end

---Changes one value. Frames and fits that were made from the matrix keep the old one.
---@param i integer
---@param j integer
---@param value number
function Matrix:set(i, j, value)
  local n, d = core.shape(self)
  core.set(self, check.integer(i, "i", 1, n), check.integer(j, "j", 1, d),
    type(value) == "number" and value or check.reject(value, "value", "a number"))
end

---@param j integer
---@return number[]
function Matrix:column(j)
  local _, d = core.shape(self)
  return core.values(self, check.integer(j, "j", 1, d))
end

---@param i integer
---@return number[]
function Matrix:row(i)
  return core.row(self, check.integer(i, "i", 1, (core.shape(self))))
end

---@return varsel.Matrix
function Matrix:copy()
  return core.copy(self)
end

---@return varsel.Matrix
function Matrix:transpose()
  return core.transpose(self)
end

---Applies `operation` to a right side that may be a list of numbers, and answers in kind.
---@param operation fun(a: varsel.Matrix, b: varsel.Matrix): varsel.Matrix
---@param a varsel.Matrix
---@param b any
---@param name string
---@return any
local function apply(operation, a, b, name)
  local result = operation(a, matrix.from(b, name))
  return type(b) == "table" and type(rawget(b, 1)) == "number" and core.values(result) or result
end

---The x with `self * x = b`, or with more rows than columns the least-squares one.
---@param b varsel.Matrix|number[][]
---@return varsel.Matrix
---@overload fun(self: varsel.Matrix, b: number[]): number[]
function Matrix:solve(b)
  return apply(core.solve, self, b, "b")
end

---Largest first.
---@return number[]
function Matrix:singular_values()
  return core.values(core.singular_values(self))
end

---A list of rows.
---@return number[][]
function Matrix:to_table()
  local n, d = core.shape(self)
  local rows, rows_per_poll = {}, 1 + 4096 // (d + 1)
  for i = 1, n do
    rows[i] = core.row(self, i)
    if i % rows_per_poll == 0 then
      core.poll()
    end
  end
  return rows
end

---Native doubles, column after column, as `varsel.matrix_from_bytes` reads them.
---@return string
function Matrix:to_bytes()
  return core.to_bytes(self)
end

---@param self varsel.Matrix
---@return string
local function show(self)
  local n, d = core.shape(self)
  local lines = {}
  local shown = d > 0 and math.min(n, SHOWN_ROWS) or 0
  for j = 1, math.min(d, SHOWN_COLUMNS) do
    local cells, width = {}, 0
    for i = 1, shown do
      cells[i] = text.number(core.get(self, i, j))
      width = math.max(width, #cells[i])
    end
    for i, cell in ipairs(cells) do
      lines[i] = (lines[i] or "") .. (" "):rep(2 + width - #cell) .. cell
        .. (j == SHOWN_COLUMNS and d > j and "  ..." or "")
    end
  end
  if shown > 0 and n > shown then
    lines[#lines + 1] = "  ... " .. text.counted(n - shown, "more row")
  end
  table.insert(lines, 1, n .. " x " .. d .. " matrix")
  return table.concat(lines, "\n")
end

---@param operator "+"|"-"|"*"|"/"
---@return fun(a: any, b: any): any
local function arithmetic(operator)
  return function(a, b)
    if type(a) ~= "number" and not matrix.is_matrix(a) then
      check.reject(a, "the left side", "a matrix or a number")
    elseif operator == "/" and type(b) ~= "number" then
      check.reject(b, "the divisor", "a number; to divide by a matrix, use its :solve")
    elseif operator == "*" and type(a) ~= "number" and type(b) ~= "number" then
      return apply(core.multiply, a, b, "the right side")
    elseif type(b) ~= "number" and not matrix.is_matrix(b) then
      check.reject(b, "the right side", "a matrix or a number")
    end
    return core.elementwise(operator, a, b)
  end
end

local metatable = core.matrix_metatable()
metatable.__index = {}
for name, method in pairs(Matrix) do
  metatable.__index[name] = core.public("matrix:" .. name, function(self, ...)
    if not matrix.is_matrix(self) then
      check.fail("self must be a matrix; call this with a colon, as in matrix:%s(...)", name)
    end
    return method(self, ...)
  end)
end
metatable.__index.get = core.quicken("matrix:get", metatable.__index.get)
metatable.__index.set = core.quicken("matrix:set", metatable.__index.set)
for event, operator in pairs { __add = "+", __sub = "-", __mul = "*", __div = "/" } do
  metatable[event] = core.public("matrix " .. operator, arithmetic(operator))
end
metatable.__unm = core.public("matrix -", function(self)
  return core.elementwise("*", -1, self)
end)
metatable.__tostring = core.public("matrix:tostring", show)
metatable.__newindex = function()
  check.fail("a matrix has no fields to change; use matrix:set(i, j, value)")
end

return matrix
