-- Frames from Lua tables: named columns, or a list of records.

local check = require "varsel.check"
local column = require "varsel.frame.column"
local core = require "varsel.core"
local frames = require "varsel.frame.class"
local matrix = require "varsel.matrix"
local text = require "varsel.text"

local frame = {}

local POLL_CELLS = 1 << 14

---@class varsel.FrameOptions
---@field names? string[] the columns, in order
---@field categorical? string|string[] columns whose values are levels, even if they are numbers
---@field levels? table<string, (string|number)[]> a column's levels in order, the reference first

---The columns that `categorical` and `levels` name, in byte order, and the levels by name.
---@param options table<string, any>
---@return string[] names
---@return table<string, any[]|false> levels
function frame.declarations(options)
  local levels = {}
  for _, name in ipairs(check.names(options.categorical or {}, "categorical")) do
    levels[name] = false
  end
  for name, list in next, check.type(options.levels or {}, "levels", "table") do
    if type(name) ~= "string" then
      check.fail('levels must hold a list for each column that it names, as in levels = { dose = { "low", "high" } }')
    end
    levels[name] = check.sequence(list, "levels." .. name)
  end
  return text.sorted_keys(levels), levels
end

---Makes the declared columns categorical, in a frame that no user holds yet.
---@param fields varsel.Frame
---@param names string[]
---@param levels table<string, any[]|false>
function frame.declare(fields, names, levels)
  for _, name in ipairs(names) do
    fields.columns[name] = column.declare(frames.find(fields, name), name, levels[name] or nil)
  end
end

---A field that a record lacks is missing.
---@param records any[]
---@return table<string, any[]>
local function records_to_columns(records)
  local columns, cells = {}, 0
  for i, record in ipairs(records) do
    if type(record) ~= "table" or rawlen(record) > 0 then
      check.reject(record, "row " .. i, "a record with named fields, as in { x = 1, y = 2 }")
    end
    for name, cell in next, record do
      if not columns[name] then
        columns[name] = core.values(core.elementwise("+", core.zeros(#records, 1), math.abs(0 / 0)))
      end
      columns[name][i], cells = cell, cells + 1
      if cells % POLL_CELLS == 0 then
        core.poll()
      end
    end
  end
  return columns
end

---@param source any
---@param names? string[]
---@return table<string, any>
local function named_columns(source, names)
  if matrix.is_matrix(source) then
    local columns, _, count = {}, core.shape(source)
    if not names or #names ~= count then
      check.fail("a matrix of %s needs as many names, but names has %s", text.counted(count, "column"), #(names or {}))
    end
    for j, name in ipairs(names --[[@as string[] ]]) do
      columns[name] = core.view(source, j)
    end
    return columns
  end
  local columns = rawlen(source) > 0 and records_to_columns(check.sequence(source, "the records")) or source
  for name in next, columns do
    if type(name) ~= "string" then
      check.reject(name, "a column's name", "a string")
    end
  end
  return columns
end

---The fields of a new frame.
---@param source any
---@param options? varsel.FrameOptions
---@param argument string what errors call the source
---@return varsel.Frame
local function build(source, options, argument)
  options = check.options(options, { "names", "categorical", "levels" })
  if type(source) ~= "table" and not matrix.is_matrix(source) then
    check.reject(source, argument, "a frame, a table of named columns or a list of records")
  end
  local names = options.names and check.names(options.names, "names")
  local declared, levels = frame.declarations(options)
  local by_name, columns = named_columns(source, names), {}
  names = names or text.sorted_keys(by_name)
  for j, name in ipairs(names) do
    if by_name[name] == nil and next(by_name) then
      check.fail("there is no column %s; %s", text.show(name), check.suggest(name, text.sorted_keys(by_name)))
    end
    columns[j] = column.new(by_name[name] or {}, name, levels[name] ~= nil)
  end
  local fields = frames.assemble(names, columns)
  frame.declare(fields, declared, levels)
  return fields
end

---A frame from `{ x = {...}, y = {...} }`, from `{ { x = 1, y = 2 }, ... }`, or from a matrix and `names`.
---@param source table|varsel.Matrix|varsel.Frame
---@param options? varsel.FrameOptions
---@return varsel.Frame
function frame.new(source, options)
  local old = frames.class.test(source)
  if not old then
    return frames.class.seal(build(source, options, "source"))
  end
  options = check.options(options, { "names", "categorical", "levels" })
  local fields = frames.class.test(old:select(options.names or old.headings))
  frame.declare(fields, frame.declarations(options))
  return frames.class.seal(fields)
end

---The fields of a frame that the user gave as such, or as columns or records.
---@param value any
---@param argument string
---@return varsel.Frame
function frame.open(value, argument)
  return frames.class.test(value) or build(value, nil, argument)
end

return frame
