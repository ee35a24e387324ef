-- A summary's vector and square matrix, however they are given, with their variables matched by name.

local check = require "varsel.check"
local column = require "varsel.frame.column"
local core = require "varsel.core"
local frames = require "varsel.frame.class"
local limit = require "varsel.formula.limit"
local matrix = require "varsel.matrix"
local open_frame = require("varsel.frame").open
local tables = require "varsel.tables"
local text = require "varsel.text"

local inputs = {}

---@class varsel.NamedVector
---@field values varsel.Vector
---@field names? string[]
---@field is_unordered? boolean it came from a table keyed by name

---@class varsel.NamedSquare
---@field columns varsel.Vector[]
---@field names? string[] of the columns
---@field row_names? string[]
---@field is_unordered? boolean

---@param value any
---@return boolean
local function is_keyed(value)
  return type(value) == "table" and rawlen(value) == 0 and next(value) ~= nil
end

---@param value table
---@param argument string
---@return string[]
local function names_of_keys(value, argument)
  for name in next, value do
    check.type(name, "a key of " .. argument, "string")
  end
  return text.sorted_keys(value)
end

---@param source varsel.Column
---@param argument string
---@return string[]
local function names_in(source, argument)
  local names = column.cells(column.categorical(source))
  for i, name in ipairs(names) do
    if type(name) ~= "string" then
      check.fail("row %s of %s has no name", i, argument)
    end
  end
  return names --[[@as string[] ]]
end

---@param names string[]
---@return boolean whether they only count the rows or columns, as R, pandas and `read_csv` do for want of names
local function are_counters(names)
  local first = names[1] and names[1]:match "^[VX]?([01])$"
  if not first then
    return false
  end
  local prefix = names[1]:sub(1, -2)
  for i, name in ipairs(names) do
    if name ~= prefix .. (tonumber(first) + i - 1) then
      return false
    end
  end
  return true
end

---The names of a frame's rows, which are in the given column or else are its labels, and its other columns.
---@param frame varsel.Frame
---@param argument string
---@param name_column? string
---@return string[]? row_names
---@return string[] headings
local function split_names(frame, argument, name_column)
  if name_column then
    return names_in(frame.columns[name_column], argument), tables.filter(frame.headings, function(heading)
      return heading ~= name_column
    end)
  end
  local labels = frame.labels and names_in(frame.labels, argument)
  return labels and not are_counters(labels) and labels or nil, frame.headings
end

---@param frame varsel.Frame
---@param heading string
---@param argument string
---@return varsel.Vector
local function numbers_in(frame, heading, argument)
  local source = frame.columns[heading]
  column.refuse_strays(source, heading)
  if source.levels then
    check.fail("column %s of %s holds words, but it must hold numbers", text.show(heading), argument)
  end
  return source.values
end

---The column that names a vector's rows: the one with most of the known names, or else the first of words.
---@param frame varsel.Frame
---@param argument string
---@param known? string[]
---@return string? heading
local function find_name_column(frame, argument, known)
  local is_known = tables.set_of(known and not are_counters(known) and known or {})
  local best, most = nil, 0
  for _, heading in ipairs(frame.headings) do
    local source = frame.columns[heading]
    local merit = source.levels and 0.5 or 0
    if #frame.headings > 1 and frame.count > 1 and heading:lower() ~= argument then
      merit = merit + #tables.filter(column.categorical(source).levels, function(level)
        return is_known[level]
      end)
    end
    if merit > most then
      best, most = heading, merit
    end
  end
  return best
end

---A frame holds a vector as one column beside the names, as a column named like the argument, or as one row.
---@param frame varsel.Frame
---@param argument string
---@param known? string[] names that its rows may have
---@return varsel.NamedVector
local function vector_of_frame(frame, argument, known)
  local names, headings = split_names(frame, argument, find_name_column(frame, argument, known))
  local own = tables.filter(headings, function(heading)
    return #headings == 1 or heading:lower() == argument
  end)
  if #own == 1 and (names or frame.count > 1 or #headings == 1) then
    return { values = numbers_in(frame, own[1], argument), names = names }
  elseif frame.count ~= 1 then
    check.fail("%s is a frame with the columns %s; select the column of names and that of the values", argument,
      text.list(frame.headings, "and", 20))
  end
  local values = {}
  for j, heading in ipairs(headings) do
    values[j] = core.get(numbers_in(frame, heading, argument), 1)
  end
  return { values = core.vector(values), names = not are_counters(headings) and headings or nil }
end

---@param value any
---@param argument string
---@param known? string[] names that its values may have
---@return varsel.NamedVector
function inputs.vector(value, argument, known)
  if is_keyed(value) and type(select(2, next(value))) == "number" then
    local names = names_of_keys(value, argument)
    local values = {}
    for j, name in ipairs(names) do
      values[j] = check.number(value[name], ("%s[%s]"):format(argument, text.show(name)))
    end
    return { values = core.vector(values), names = names, is_unordered = true }
  elseif is_keyed(value) or frames.class.test(value) then
    return vector_of_frame(open_frame(value, argument), argument, known)
  elseif type(value) ~= "table" and not matrix.is_matrix(value) then
    check.reject(value, argument, "a list of numbers, a table of them by name, a matrix or a frame")
  end
  local values = matrix.from(value, argument)
  local rows, columns = core.shape(values)
  if rows > 1 and columns > 1 then
    check.fail("%s is a %s x %s matrix, but it must be one column or one row", argument, rows, columns)
  end
  return { values = columns > 1 and core.transpose(values) or core.view(values) }
end

---Whether the headings are the rows' names as R's `read.csv` rewrites them, such as X1.200 for 1:200.
---@param headings string[]
---@param row_names string[]
---@return boolean
local function are_rewritten(headings, row_names)
  for j, name in ipairs(row_names) do
    local dotted = name:gsub("[^%w_\128-\255]", ".")
    if headings[j] ~= dotted and headings[j] ~= "X" .. dotted then
      return false
    end
  end
  return true
end

---@param frame varsel.Frame
---@param argument string
---@return varsel.NamedSquare
local function square_of_frame(frame, argument)
  local first = frame.headings[1]
  local row_names, headings = split_names(frame, argument, first and frame.columns[first].levels and first or nil)
  local columns = {}
  for j, heading in ipairs(headings) do
    columns[j] = numbers_in(frame, heading, argument)
  end
  if #columns ~= frame.count then
    check.fail("%s has %s and %s of numbers, but it must be square%s", argument, text.counted(frame.count, "row"),
      text.counted(#columns, "column"),
      #columns == frame.count + 1 and "; if its file has no header, read it with header = false" or "")
  end
  if row_names and are_rewritten(headings, row_names) then
    headings = row_names
  end
  return { columns = columns, names = headings, row_names = row_names }
end

---A table keyed by name holds columns. Each is keyed by name too, since a list would have no known order.
---@param value table
---@param argument string
---@return varsel.NamedSquare
local function square_of_keys(value, argument)
  local names = names_of_keys(value, argument)
  local columns = {}
  for j, name in ipairs(names) do
    local place = ("%s[%s]"):format(argument, text.show(name))
    if not is_keyed(value[name]) then
      check.fail("%s must be keyed by name too, since %s has no order; or give a list of rows", place, argument)
    end
    local values = {}
    for i, other in ipairs(names) do
      values[i] = check.number(value[name][other], ("%s[%s]"):format(place, text.show(other)))
    end
    columns[j] = core.vector(values)
  end
  return { columns = columns, names = names, is_unordered = true }
end

---@param value any
---@param argument string
---@return varsel.NamedSquare
local function square(value, argument)
  if frames.class.test(value) then
    return square_of_frame(frames.class.test(value), argument)
  elseif is_keyed(value) then
    return square_of_keys(value, argument)
  elseif type(value) ~= "table" and not matrix.is_matrix(value) then
    check.reject(value, argument, "a matrix, a list of rows or a frame")
  end
  local values = matrix.from(value, argument)
  local rows, count = core.shape(values)
  if rows ~= count then
    check.fail("%s is a %s x %s matrix, but it must be square", argument, rows, count)
  end
  local columns = {}
  for j = 1, count do
    columns[j] = core.view(values, j)
  end
  return { columns = columns }
end

---@param names string[]
---@param argument string
---@return table<string, integer>
local function places_of(names, argument)
  local places = {}
  for place, name in ipairs(names) do
    if places[name] or name == "" then
      check.fail("%s has the name %s%s, but each variable needs one of its own", argument, text.show(name),
        places[name] and " twice" or "")
    end
    places[name] = place
  end
  return places
end

---Where each wanted name is among an input's own.
---@param wanted string[]
---@param own string[]
---@param argument string
---@return integer[]? nil if they are the same, in the same order
local function locate(wanted, own, argument)
  local places = places_of(own, argument)
  local found = {}
  local is_same = #wanted == #own
  for i, name in ipairs(wanted) do
    found[i] = places[name] or check.fail("%s has no variable %s; %s", argument, text.show(name),
      check.suggest(name, own))
    is_same = is_same and found[i] == i
  end
  return not is_same and found or nil
end

---@param count integer of an input that has no names
---@param names string[]
---@param argument string
local function require_count(count, names, argument)
  if count ~= #names then
    check.fail("%s is for %s, but there are %s", argument, text.counted(count, "variable"), text.count(#names))
  end
end

---The vector's values for the named variables.
---@param vector varsel.NamedVector
---@param names string[]
---@param argument string
---@return varsel.Vector
function inputs.align(vector, names, argument)
  if not vector.names then
    require_count(core.shape(vector.values), names, argument)
  end
  local places = vector.names and locate(names, vector.names, argument)
  local values = places and core.take_rows(vector.values, core.vector(places)) or core.copy(vector.values)
  local found, place = core.find_value({ values }, "not finite")
  if found then
    check.fail("%s is %s for %s, but it must be finite", argument, core.get(values, place), text.show(names[place]))
  end
  return values
end

---@param columns varsel.Vector[]
---@param column_places? integer[]
---@param row_places? integer[]
---@return varsel.Vector[]
function inputs.pick(columns, column_places, row_places)
  local picked = column_places and tables.pick(columns, column_places) or tables.copy_list(columns)
  local rows = row_places and core.vector(row_places)
  for j = 1, rows and #picked or 0 do
    picked[j] = core.take_rows(picked[j], rows --[[@as varsel.Vector]])
    core.poll()
  end
  return picked
end

---Drops headings that only count the columns, unless the variables are really so named.
---@param given varsel.NamedSquare
---@param names? string[]
local function settle_names(given, names)
  if given.names and are_counters(given.names) then
    local is_heading = tables.set_of(given.names)
    if given.row_names and not is_heading[given.row_names[1]] or names and not is_heading[names[1]] then
      given.names = given.row_names
    end
  end
end

---@param given varsel.NamedSquare
---@param names string[]
---@param argument string
---@return varsel.Vector[]
local function align_square(given, names, argument)
  if not given.names then
    require_count(#given.columns, names, argument)
    return given.columns
  end
  local column_places = locate(names, given.names, argument)
  if not given.row_names then
    return inputs.pick(given.columns, column_places, column_places)
  end
  return inputs.pick(given.columns, column_places, locate(names, given.row_names, "the first column of " .. argument))
end

---A vector and a matrix for the same variables, in the same order.
---@class varsel.Matched
---@field names string[]
---@field values varsel.Vector
---@field matrix varsel.Vector[]

---The variables are `names`, or else those of the vector, or else those of the matrix. An input with names of its
---own is matched to them, and may hold more. One without is in their order.
---@param given table<string, any> the options
---@param vector_name string
---@param matrix_name string
---@return varsel.Matched
function inputs.match(given, vector_name, matrix_name)
  local names = given.names ~= nil and check.names(given.names, "names") or nil
  local own = square(given[matrix_name], matrix_name)
  local vector = inputs.vector(given[vector_name], vector_name, names or own.names)
  local count = core.shape(vector.values)
  limit.check_terms(count, vector_name)
  settle_names(own, names or vector.names)

  if not names and (vector.is_unordered and not own.names or own.is_unordered and not vector.names) then
    check.fail("only one of %s and %s has names, and a table keyed by name has no order; give the order as names",
      vector_name, matrix_name)
  elseif not names and vector.is_unordered then
    local is_given = tables.set_of(vector.names)
    locate(vector.names, own.names, matrix_name)
    names = tables.filter(own.names, function(name)
      return is_given[name]
    end)
  end
  names = names or vector.names or own.names or {}
  for j = 1, given.names == nil and #names == 0 and count or 0 do
    names[j] = "x" .. j
  end
  if #names == 0 then
    check.fail("%s has no values", given.names and "names" or vector_name)
  end
  places_of(names, given.names and "names" or vector_name)
  return {
    names = names,
    values = inputs.align(vector, names, vector_name),
    matrix = align_square(own, names, matrix_name),
  }
end

return inputs
