-- Frames: named numeric and categorical columns of equal length. Every method gives a new frame.

local check = require "varsel.check"
local column = require "varsel.frame.column"
local core = require "varsel.core"
local object = require "varsel.object"
local tables = require "varsel.tables"
local text = require "varsel.text"

local POLL_CELLS = 1 << 14

---@class varsel.Frame
---@field count integer of rows
---@field headings string[]
---@field columns table<string, varsel.Column>
---@field labels? varsel.Column of the rows, from a file's first column
---@field label_heading? string what the file called that column
---@field skipped_lines? integer at the top of that file
---@field file? string the real path of the file that it was read from
---@field spared_file? string that of the data of the fit that it was made from
---@field doubt_list? string[] about the fit that it was made from
local Frame = {}

local class = object.class("frame", Frame)

---What to tell a user who asks for a column that is not there.
---@param self varsel.Frame
---@param name string
---@return string
local function explain_absence(self, name)
  local advice = name == self.label_heading
      and "it was read as the row labels, which are never a predictor; pass row_labels = false to keep it as a column"
    or check.suggest(name, self.headings)
  return "there is no column " .. text.show(name) .. "; " .. advice
end

---@param self varsel.Frame
---@param name any
---@return varsel.Column
local function find(self, name)
  return self.columns[check.type(name, "name", "string")] or check.fail("%s", explain_absence(self, name))
end

---The fields of a frame, from columns whose names and lengths are yet to be checked.
---@param names string[]
---@param columns varsel.Column[]
---@return varsel.Frame
local function assemble(names, columns)
  local count = columns[1] and column.rows(columns[1]) or 0
  local by_name = {}
  for j, name in ipairs(names) do
    if by_name[name] or name == "" then
      check.fail("column %s is named %s, but each needs a name of its own", j, text.show(name))
    elseif column.rows(columns[j]) ~= count then
      check.fail("column %s has %s, but column %s has %s", text.show(name),
        text.counted(column.rows(columns[j]), "value"), text.show(names[1]), text.count(count))
    end
    by_name[name] = columns[j]
  end
  return class.new { count = count, headings = tables.copy_list(names), columns = by_name }
end

---A sealed frame, for results.
---@param names string[]
---@param columns (varsel.Vector|number[]|string[])[]
---@param options? { formats?: table<string, integer>, labels?: varsel.Column } decimals to print, by name; of the rows
---@return varsel.Frame
local function from_columns(names, columns, options)
  local built = {}
  local formats = options and options.formats or {}
  for j, name in ipairs(names) do
    built[j] = column.new(columns[j], name, true)
    built[j].decimals = formats[name]
  end
  local frame = assemble(names, built)
  frame.labels = options and options.labels
  return class.seal(frame)
end

---Seals a frame made from `self`, which comes from the same file or fit.
---@param self varsel.Frame
---@param fields varsel.Frame
---@return varsel.Frame
local function derive(self, fields)
  fields.file = self.file
  fields.spared_file = self.spared_file
  fields.label_heading = self.label_heading
  fields.skipped_lines = self.skipped_lines
  fields.doubt_list = self.doubt_list
  return class.seal(fields)
end

---@param self varsel.Frame
---@param names string[]
---@param replacements? table<string, varsel.Column>
---@return varsel.Frame
local function with_columns(self, names, replacements)
  local columns = {}
  for j, name in ipairs(names) do
    columns[j] = replacements and replacements[name] or find(self, name)
  end
  local frame = assemble(names, columns)
  frame.count = columns[1] and frame.count or self.count
  frame.labels = self.labels
  return derive(self, frame)
end

---@param self varsel.Frame
---@param numbers varsel.Vector
---@return varsel.Frame
local function with_rows(self, numbers)
  local columns = {}
  for name, source in pairs(self.columns) do
    columns[name] = column.take(source, numbers)
  end
  local labels = self.labels and column.take(self.labels, numbers)
  return derive(self, { count = core.shape(numbers), headings = self.headings, columns = columns, labels = labels })
end

---Calls `visit` with each row and its number. A misspelt name in it is an error, not a nil.
---@param self varsel.Frame
---@param visit fun(row: table, i: integer)
local function each_row(self, visit)
  local strict = {
    __metatable = "varsel.row",
    __index = function(_, name)
      find(self, name)
    end,
  }
  local source, worded = { rows = self.count, columns = {} }, {}
  for j, name in ipairs(self.headings) do
    local found = self.columns[name]
    source.columns[j] = found.values
    worded[name] = (found.levels or found.strays) and found
  end
  local batch = POLL_CELLS // (#self.headings + 1) + 1
  for before = 0, self.count - 1, batch do
    local rows = core.records(source, self.headings, before + 1, math.min(batch, self.count - before))
    for name, found in pairs(worded) do
      for i, row in ipairs(rows) do
        row[name] = found.levels and found.levels[row[name]] or column.cell(found, before + i)
      end
    end
    for i, row in ipairs(rows) do
      visit(setmetatable(row, strict), before + i)
    end
    core.poll()
  end
end

---@return string[]
function Frame:names()
  return tables.copy_list(self.headings)
end

---The reasons to doubt the fit that this frame was made from, as sentences.
---@return string[]
function Frame:doubts()
  local doubts = self.doubt_list or {}
  return tables.copy_list(doubts)
end

---@return integer count
function Frame:rows()
  return self.count
end

---The labels of the rows, if the file had them.
---@return (number|string)[]?
function Frame:row_labels()
  return self.labels and column.cells(self.labels)
end

---How many lines at the top of the file were left out, as titles or by `skip`.
---@return integer
function Frame:skipped()
  return self.skipped_lines or 0
end

---@param name string
---@return number[]|string[] values with NaN for the missing ones
function Frame:column(name)
  column.refuse_strays(find(self, name), name)
  return column.cells(self.columns[name])
end

---The levels of a categorical column, the reference first; nil for a numeric one.
---@param name string
---@return string[]?
function Frame:levels(name)
  local levels = find(self, name).levels
  return levels and tables.copy_list(levels)
end

---@param i integer
---@return table<string, number|string>
function Frame:row(i)
  i = check.integer(i, "i", 1, self.count)
  local row = {}
  for name, source in pairs(self.columns) do
    row[name] = column.cell(source, i)
  end
  return row
end

---The frame with a column added or replaced.
---@param name string
---@param values any[]|varsel.Vector|fun(row: table<string, any>, i: integer): any
---@return varsel.Frame
function Frame:with(name, values)
  check.type(name, "name", "string")
  if type(values) == "function" then
    local compute, cells = values, {}
    each_row(self, function(row, i)
      cells[i] = compute(row, i)
      if cells[i] == nil then
        check.fail("the function gave nil for row %s; give 0/0 for a missing value", i)
      end
    end)
    values = cells
  end
  local added, names = column.new(values, name), self:names()
  if column.rows(added) ~= self.count and (#names > 0 or self.count > 0) then
    check.fail("column %s has %s, but the frame has %s", text.show(name), text.counted(column.rows(added), "value"),
      text.counted(self.count, "row"))
  end
  if not self.columns[name] then
    names[#names + 1] = name
  end
  return with_columns(self, names, { [name] = added })
end

---@param keep fun(row: table<string, any>, i: integer): any
---@return varsel.Frame
function Frame:filter(keep)
  check.type(keep, "keep", "function")
  local numbers = {}
  each_row(self, function(row, i)
    local kept = keep(row, i)
    if kept ~= true and (kept == 0 or kept ~= kept or column.LOGICALS[kept] == false) then
      check.fail("keep gave %s for row %s, which is true in Lua; compare it, as in row.x == 1 or row.x == \"TRUE\"",
        text.show(kept), i)
    end
    if kept then
      numbers[#numbers + 1] = i
    end
  end)
  return with_rows(self, core.vector(numbers))
end

---@param indices integer[] rows, in any order and any number of times
---@return varsel.Frame
function Frame:take(indices)
  local numbers = check.sequence(indices, "indices")
  for i, number in ipairs(numbers) do
    if math.type(number) ~= "integer" or number < 1 or number > self.count then
      check.integer(number, "indices[" .. i .. "]", 1, self.count)
    end
  end
  return with_rows(self, core.vector(numbers))
end

---@param count? integer 6 by default
---@return varsel.Frame
function Frame:head(count)
  local numbers = {}
  for i = 1, math.min(count == nil and 6 or check.integer(count, "count", 0), self.count) do
    numbers[i] = i
  end
  return with_rows(self, core.vector(numbers))
end

---@param names string|string[]
---@return varsel.Frame
function Frame:select(names, ...)
  return with_columns(self, check.names(names, "names", ...))
end

---@param names string|string[]
---@return varsel.Frame
function Frame:drop(names, ...)
  local dropped, kept = {}, {}
  for _, name in ipairs(check.names(names, "names", ...)) do
    dropped[name] = name == self.label_heading or find(self, name)
  end
  for _, name in ipairs(self.headings) do
    if not dropped[name] then
      kept[#kept + 1] = name
    end
  end
  return with_columns(self, kept)
end

---The same columns in the same order, some under new names.
---@param new_names table<string, string> by old name
---@return varsel.Frame
function Frame:rename(new_names)
  for old, new in next, check.type(new_names, "new_names", "table") do
    if type(old) ~= "string" then
      check.fail('new_names must be keyed by the old names, as in { lwt = "Weight" }, but it has the key %s',
        text.show(old))
    end
    find(self, old)
    check.type(new, "the new name of " .. text.show(old), "string")
  end
  local names = {}
  local renamed = {}
  for j, old in ipairs(self.headings) do
    names[j] = rawget(new_names, old) or old
    renamed[names[j]] = self.columns[old]
  end
  return with_columns(self, names, renamed)
end

---The rows in order of one column. Ties keep their order, and missing values come last.
---@param name string
---@param options? { descending?: boolean }
---@return varsel.Frame
function Frame:sort(name, options)
  local descending = check.options(options, { "descending" }).descending
  column.refuse_strays(find(self, name), name)
  descending = check.flag(descending, "descending")
  return with_rows(self, core.order(self.columns[name].values, descending))
end

---@return string
function Frame:to_csv()
  return require "varsel.frame.to_csv"(self)
end

---A pipe table, with its numbers rounded for a paper.
---@param options? varsel.PaperOptions
---@return string
function Frame:to_markdown(options)
  return require "varsel.frame.to_markdown"(self, options)
end

---A tabular for the package booktabs, with its numbers rounded for a paper.
---@param options? varsel.PaperOptions
---@return string
function Frame:to_latex(options)
  return require "varsel.frame.to_latex"(self, options)
end

---@param path string
function Frame:write_csv(path)
  check.spares_data(check.path(path), self.spared_file)
  core.write_file(path, self:to_csv())
end

---@return string
function Frame:__tostring()
  local rendered = require("varsel.frame.layout").render(self)
  local skipped = self:skipped()
  if skipped == 0 then
    return rendered
  end
  local lines = skipped == 1 and "line 1" or "lines 1 to " .. skipped
  return rendered .. "\nSkipped " .. lines .. " of the file, above the table."
end

Frame.__len = Frame.rows

return {
  Frame = Frame,
  class = class,
  from_columns = from_columns,
  assemble = assemble,
  find = find,
  explain_absence = explain_absence,
}
