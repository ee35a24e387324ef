-- Frames from and to CSV. The cells are read in C (csrc/data/csv); the header is judged here.

local check = require "varsel.check"
local core = require "varsel.core"
local frame = require "varsel.frame"
local frames = require "varsel.frame.class"
local text = require "varsel.text"

local csv = {}

local OPTIONS = { "categorical", "levels", "na", "separator", "decimal" }

---@class varsel.CsvOptions
---@field categorical? string|string[] columns whose cells are levels, even if they are numbers
---@field levels? table<string, (string|number)[]> a column's levels in order, the reference first
---@field na? string|number|(string|number)[] further cells that are missing; {} leaves only the empty cell
---@field separator? string one character; by default comma, semicolon or tab, as the file has it
---@field decimal? "."|"," by default as the file has it

---@param na any
---@return string[] cells
local function missing_cells(na)
  local cells = {}
  for i, item in ipairs(type(na) == "table" and check.sequence(na, "na") or { na }) do
    local cell = type(item) == "number" and core.write_decimal(item) or check.type(item, "na[" .. i .. "]", "string")
    cells[#cells + 1] = cell ~= "" and cell or nil
  end
  return cells
end

---@param separator any
---@return string?
local function check_separator(separator)
  if separator ~= nil and (type(separator) ~= "string" or not separator:find "^[\t !#-/:-@|~^]$") then
    check.reject(separator, "separator", 'one character such as ",", ";", "\\t" or "|"')
  end
  return separator
end

---Sets aside a first column without a name, which labels the rows, and unnamed empty ones.
---@param headings string[]
---@param columns varsel.Column[]
---@param place string the header's file and line
---@return varsel.Frame
local function name_columns(headings, columns, place)
  local names, named, position, labels = {}, {}, {}, nil
  for j, name in ipairs(headings) do
    local source = columns[j]
    if position[name] then
      check.fail("%s: the header has a duplicate: columns %s and %s are both named %s", place, position[name], j,
        text.show(name))
    elseif name ~= "" and not (j == 1 and name == "Unnamed: 0") then
      names[#names + 1], named[#named + 1], position[name] = name, source, j
    elseif source.strays or core.find_value({ source.values }, "present") then
      labels = j == 1 and source or check.fail("%s: column %s holds values, but the header gives it no name", place, j)
    end
  end
  local fields = frames.assemble(names, named)
  fields.labels = names[1] and labels
  return fields
end

---@param name string
---@param content? string
---@param options? varsel.CsvOptions
---@return varsel.Frame fields
local function read(name, content, options)
  options = check.options(options, OPTIONS)
  local declared, levels = frame.declarations(options)
  local missing = missing_cells(options.na)
  local request = {
    name = name,
    text = content,
    separator = check_separator(options.separator),
    decimal = options.decimal ~= nil and check.choice(options.decimal, "decimal", { ".", "," }) or nil,
    missing = missing,
    na_is_missing = options.na == nil or #missing > 0,
    categorical = levels,
  }
  local headings, columns, line = core.read_csv(request)
  if not headings then
    return read(name, core.read_file(name), options)
  end
  local fields = name_columns(headings, columns, name .. ":" .. line)
  frame.declare(fields, declared, levels)
  return fields
end

---@param path string
---@param options? varsel.CsvOptions
---@return varsel.Frame
function csv.read(path, options)
  local fields = read(check.path(path), nil, options)
  fields.file = core.real_path(path)
  return frames.class.seal(fields)
end

---@param content string
---@param options? varsel.CsvOptions
---@return varsel.Frame
function csv.parse(content, options)
  return frames.class.seal(read("text", check.type(content, "text", "string"), options))
end

---Raises if writing to `path` would replace the file that a fit's data were read from.
---@param fit varsel.Fit
---@param path string
function csv.protect_data(fit, path)
  local data = fit.source and frames.class.test(fit.source.data)
  if data and data.file and core.would_overwrite(path, data.file) then
    check.fail('"%s" is the file that the data were read from, and would be overwritten; give another path', path)
  end
end

---@param fields varsel.Frame
---@return string
function csv.format(fields)
  local columns = {}
  for j = fields.labels and 0 or 1, #fields.headings do
    local heading = fields.headings[j] or ""
    local source = fields.columns[heading] or fields.labels --[[@as varsel.Column]]
    local coded = source.strays and source.strays.cells or source
    columns[#columns + 1] = {
      heading = heading,
      numbers = not source.levels and source.values or nil,
      codes = coded.levels and coded.values,
      levels = coded.levels,
    }
  end
  return core.format_csv(fields.count, columns)
end

return csv
