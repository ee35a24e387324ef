-- One column of a frame. Columns never change, so frames share them.

local check = require "varsel.check"
local core = require "varsel.core"
local text = require "varsel.text"

local column = {}

local NAN = math.abs(0 / 0)
local POLL_CELLS = 1 << 14
local FIRST_INEXACT_INTEGER = 2 ^ 53

-- True and false as R, Python and Lua write them into a file.
column.LOGICALS = { TRUE = true, True = true, ["true"] = true, FALSE = false, False = false, ["false"] = false }

---@class varsel.Column
---@field values varsel.Vector numbers, or for a categorical column the numbers of levels; NaN is missing
---@field levels? string[]
---@field declared? boolean the user said that it is categorical
---@field decimals? integer to print
---@field shown_as? table<string, string> words that readers see in place of levels
---@field strays? varsel.Strays

---The cells of a numeric column that are not numbers. Its values are NaN there.
---@class varsel.Strays
---@field cells varsel.Column categorical, and missing in the other rows
---@field lines varsel.Vector of the file, for each row
---@field source string
---@field are_totals? boolean they are numbers after all, and the values keep them, but their row is no observation

---@param self varsel.Column
---@return integer
function column.rows(self)
  return (core.shape(self.values))
end

---@param self varsel.Column
---@param i integer
---@return number|string
function column.cell(self, i)
  local value = core.get(self.values, i)
  if value ~= value then
    return self.strays and column.cell(self.strays.cells, i) or NAN
  end
  return self.levels and self.levels[value] or value
end

---@param self varsel.Column
---@return (number|string)[]
function column.cells(self)
  local cells = core.values(self.values) --[[@as any[] ]]
  if not self.levels and not self.strays then
    return cells
  end
  for i = 1, #cells do
    cells[i] = self.levels and self.levels[cells[i]] or column.cell(self, i)
    if i % POLL_CELLS == 0 then
      core.poll()
    end
  end
  return cells
end

---@param self varsel.Column
---@param level string
---@return string
function column.shown(self, level)
  return self.shown_as and self.shown_as[level] or level
end

---The column under other levels. `codes` gives the new code of each old one.
---@param values varsel.Vector
---@param codes number[]
---@param levels string[]
---@return varsel.Column
function column.recode(values, codes, levels)
  return { values = core.take_rows(core.vector(codes), values), levels = levels }
end

---@param codes varsel.Vector
---@param levels string[] distinct
---@return varsel.Column
local function in_byte_order(codes, levels)
  local sorted, renumbered = {}, {}
  for new, old in ipairs(core.values(core.order(levels))) do
    sorted[new], renumbered[old] = levels[old], new
  end
  return column.recode(codes, renumbered, sorted)
end

---@param cell any
---@return string? level nil for a missing value
local function level_of(cell)
  if type(cell) == "number" then
    return cell == cell and core.write_decimal(cell + 0.0) or nil
  end
  return cell ~= "" and tostring(cell) or nil
end

---@param cells any[] strings, numbers and booleans
---@param count integer
---@return varsel.Column
local function encode(cells, count)
  local codes, levels, code_of = {}, {}, {}
  for i = 1, count do
    local level = level_of(cells[i])
    if level and not code_of[level] then
      levels[#levels + 1] = level
      code_of[level] = #levels
    end
    codes[i] = code_of[level] or NAN
    if i % POLL_CELLS == 0 then
      core.poll()
    end
  end
  return in_byte_order(core.vector(codes), levels)
end

---Long identifiers lose their last digits as numbers, and different ones then pass for the same group.
---@param values varsel.Vector
---@param name string
function column.refuse_rounded_labels(values, name)
  local least, greatest = core.extremes(values)
  if math.max(-least, greatest) >= FIRST_INEXACT_INTEGER then
    check.fail("%s has numbers too long to tell groups apart by; give them as text, "
      .. "or name the column in read_csv's `categorical`", text.show(name))
  end
end

---A categorical column as it is, or a numeric one with each of its values as a level.
---@param self varsel.Column
---@return varsel.Column
function column.categorical(self)
  if self.levels then
    return self
  elseif self.strays then
    return encode(column.cells(self), column.rows(self))
  end
  local codes, distinct = core.factorise(self.values)
  local levels, places = {}, {}
  for place, value in ipairs(distinct) do
    levels[place] = core.write_decimal(value + 0.0)
    places[place] = place
    if place % POLL_CELLS == 0 then
      core.poll()
    end
  end
  local named = in_byte_order(core.vector(places), levels)
  return { values = core.take_rows(named.values, codes), levels = named.levels }
end

---The column on the user's word that it is categorical, with the levels in the given order if any.
---@param self varsel.Column
---@param name string
---@param levels? any[]
---@return varsel.Column
function column.declare(self, name, levels)
  self = column.categorical(self)
  if not levels then
    return { values = self.values, levels = self.levels, declared = true }
  end
  local wanted, code_of, codes = {}, {}, {}
  for code, item in ipairs(check.sequence(levels, "levels." .. name)) do
    local level = (type(item) == "string" or type(item) == "number") and level_of(item)
    if not level or code_of[level] then
      return check.reject(item, ("levels.%s[%d]"):format(name, code), "a level that is not listed already")
    end
    wanted[code], code_of[level] = level, code
  end
  for old, level in ipairs(self.levels) do
    codes[old] = code_of[level]
      or check.fail("column %s holds %s, which is not among its levels (%s)", text.show(name), text.show(level),
        text.list(wanted))
  end
  local result = column.recode(self.values, codes, wanted)
  result.declared = true
  return result
end

---The first row of each type of cell, missing ones aside.
---@param cells any[]
---@param name string
---@return table<string, integer>
local function first_of_types(cells, name)
  local first = {}
  for i = 1, #cells do
    local cell = cells[i]
    local kind = type(cell)
    if kind ~= "number" and kind ~= "string" and kind ~= "boolean" then
      check.fail("row %s of column %s is %s, but it must be a number, a string or a boolean (0/0 if missing)", i,
        text.show(name), text.show(cell))
    elseif not first[kind] and cell == cell and cell ~= "" then
      first[kind] = i
    end
    if i % POLL_CELLS == 0 then
      core.poll()
    end
  end
  return first
end

---A column from a vector or a sequence. Strings make it categorical, and booleans are 0 and 1.
---@param values any
---@param name string
---@param mixed? boolean numbers and strings may be levels of one column
---@return varsel.Column
function column.new(values, name, mixed)
  if core.type_name(values) == "varsel.matrix" and select(2, core.shape(values)) == 1 then
    return { values = core.view(values) }
  elseif type(values) ~= "table" or rawlen(values) == 0 and next(values) ~= nil then
    check.reject(values, "column " .. text.show(name), "a list of values or a matrix of one column")
  elseif core.all_numbers(values) then
    return { values = core.vector(values) }
  end
  local first = first_of_types(values, name)
  if first.string and first.number and not mixed then
    check.fail("column %s holds numbers, but row %s holds %s; use 0/0 for a missing value, or name the column in "
      .. "categorical", text.show(name), first.string, text.show(values[first.string]))
  elseif first.string or not (first.number or first.boolean) then
    return encode(values, #values)
  end
  local numbers, number_of = {}, { [true] = 1, [false] = 0, [""] = NAN }
  for i, cell in ipairs(values) do
    numbers[i] = number_of[cell] or cell
  end
  return { values = core.vector(numbers) }
end

---@param self varsel.Column
---@param numbers varsel.Vector of rows
---@return varsel.Column
function column.take(self, numbers)
  local strays = self.strays
  if strays then
    local cells = column.take(strays.cells, numbers)
    strays = core.find_value({ cells.values }, "present") and {
      cells = cells,
      lines = core.take_rows(strays.lines, numbers),
      source = strays.source,
      are_totals = strays.are_totals,
    }
  end
  return {
    values = core.take_rows(self.values, numbers),
    levels = self.levels,
    declared = self.declared,
    decimals = self.decimals,
    shown_as = self.shown_as,
    strays = strays,
  }
end

---@param cell string that is no number
---@param row integer
---@return string
local function remedy_for(cell, row)
  local mark, decimals = cell:match "^[-+]?%d*([.,])(%d+)$"
  if mark and #decimals == 3 then
    return ("set decimal = %q if that is the decimal mark or %q if it sets thousands apart"):format(mark,
      mark == "." and "," or ".")
  elseif mark then
    return ("set decimal = %q if that is the decimal mark"):format(mark)
  elseif cell:find "^[^A-Za-z]*%d[^A-Za-z]*$" then
    return "write numbers without units and with one decimal mark"
  elseif row == 1 then
    return "remove the row if it holds units or more names, list the cell in na if it marks a missing value"
  end
  return "list it in na if it marks a missing value"
end

---Raises if the column is numeric but for some cells.
---@param self varsel.Column
---@param name string
function column.refuse_strays(self, name)
  local strays = self.strays
  if not strays then
    return
  end
  local _, row = core.find_value({ strays.cells.values }, "present")
  local cell = column.cell(strays.cells, row) --[[@as string]]
  local place = strays.source .. ":" .. text.fixed(core.get(strays.lines, row), 0)
  if strays.are_totals then
    check.fail("%s: this row (%s) holds the totals of those above; remove it, or take data:head(#data - 1)", place,
      text.show(cell))
  elseif cell:gsub("^\u{FEFF}", "") == name then
    check.fail("%s: this row repeats the header, as where two files were joined; remove the row", place)
  end
  check.fail("%s: column %s is numeric, but this row holds %s; correct the cell, %s, name the column in "
    .. "categorical, or drop the column", place, text.show(name), text.show(cell), remedy_for(cell, row))
end

---Raises at a column that a saved fit left out.
---@param self varsel.Column
---@param name string
function column.refuse_unsaved(self, name)
  if self.unsaved then
    check.fail("column %s was not saved with this fit, which did not use it; give the data again", text.show(name))
  end
end

return column
