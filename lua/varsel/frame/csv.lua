-- Frames from CSV. The cells are read in C (csrc/data/csv).

local check = require "varsel.check"
local core = require "varsel.core"
local frame = require "varsel.frame"
local frames = require "varsel.frame.class"
local headings = require "varsel.frame.headings"
local totals = require "varsel.frame.totals"

local csv = {}

local OPTIONS = { "categorical", "levels", "na", "separator", "decimal", "header", "names", "skip", "row_labels" }
local MOST_LINES = (1 << 31) - 1

---@class varsel.CsvOptions
---@field categorical? string|string[] columns whose cells are levels, even if they are numbers
---@field levels? table<string, (string|number)[]> a column's levels in order, the reference first
---@field na? string|number|(string|number)[] further cells that are missing; {} leaves only the empty cell
---@field separator? string one character; " " is any run of spaces; by default as the file has it
---@field decimal? "."|"," by default as the file has it
---@field header? boolean whether the first row names the columns; by default it must, and is checked
---@field names? string[] of the columns, with header = false; V1, V2, ... by default
---@field skip? integer the lines above the table; by default its titles are found
---@field row_labels? boolean false keeps a column of row labels as an ordinary one

---@param na any
---@return string[] cells
local function missing_cells(na)
  local cells = {}
  for i, item in ipairs(type(na) == "table" and check.sequence(na, "na") or { na }) do
    local cell = type(item) == "number" and core.write_decimal(item) or check.type(item, "na[" .. i .. "]", "string")
    if cell ~= "" then
      cells[#cells + 1] = cell
    end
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

---@param value any
---@param name string
---@return boolean?
local function optional_boolean(value, name)
  if value ~= nil then
    return check.type(value, name, "boolean")
  end
end

---@param options table<string, any>
---@return string[]
local function check_names(options)
  if options.names ~= nil and options.header ~= false then
    check.fail "names is for a file without a header, so pass header = false; to replace a header, add skip = 1"
  end
  local names = options.names ~= nil and check.names(options.names, "names") or {}
  local seen = {}
  for j, name in ipairs(names) do
    if seen[name] or name == "" then
      check.reject(name, "names[" .. j .. "]", "a name of its own")
    end
    seen[name] = true
  end
  return names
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
    header = optional_boolean(options.header, "header"),
    names = check_names(options),
    skip = options.skip ~= nil and check.integer(options.skip, "skip", 0, MOST_LINES) or nil,
    missing = missing,
    marks_are_gaps = options.na == nil or #missing > 0,
    categorical = levels,
  }
  local finds_labels = optional_boolean(options.row_labels, "row_labels") ~= false
  local found, columns, lines = core.read_csv(request)
  if not found then
    return read(name, core.read_file(name), options)
  end
  totals.mark(columns, name, lines.last)
  local file = { headings = found, columns = columns, place = name .. ":" .. lines.header }
  if options.header == false then
    headings.fit_names(file, request.names)
  end
  local fields = headings.to_frame(file, finds_labels, levels)
  fields.skipped_lines = lines.skipped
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

return csv
