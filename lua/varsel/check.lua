-- Checks of users' arguments. Each returns the value it accepts, or raises an error at the user's
-- line that names the argument, its value and what would do.

local core = require "varsel.core"
local text = require "varsel.text"

local check = {}

---Raises at the user's line. In `message`, each %s takes the next value: a string as it is,
---anything else as `text.show` writes it.
---@param message string
---@param ... any
---@return any never
function check.fail(message, ...)
  local values = table.pack(...)
  for i = 1, values.n do
    values[i] = type(values[i]) == "string" and values[i] or text.show(values[i])
  end
  core.raise(values.n > 0 and message:format(table.unpack(values, 1, values.n)) or message)
end

---@param value any
---@param name string
---@param wanted string what would do, such as "a positive number"
---@return any never
function check.reject(value, name, wanted)
  if value == nil then
    check.fail("%s is missing; it must be %s", name, wanted)
  end
  check.fail("%s = %s, but it must be %s", name, text.show(value), wanted)
end

---Edits (insertions, deletions, changes and swaps of neighbours) that turn one name into another.
---@param a string
---@param b string
---@return integer
local function edit_distance(a, b)
  local older, old = {}, {}
  for j = 0, #b do
    old[j] = j
  end
  for i = 1, #a do
    local new = { [0] = i }
    for j = 1, #b do
      new[j] = math.min(old[j] + 1, new[j - 1] + 1, old[j - 1] + (a:byte(i) == b:byte(j) and 0 or 1))
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        new[j] = math.min(new[j], older[j - 2] + 1)
      end
    end
    older, old = old, new
  end
  return old[#b]
end

---The end of a message about an unknown name: the nearest known one, or else all of them.
---@param name string
---@param known string[]
---@return string
function check.suggest(name, known)
  local nearest, least = nil, math.max(1, #name // 3) + 1
  for i = 1, #name <= 64 and math.min(#known, 20000) or 0 do
    if math.abs(#known[i] - #name) < least then
      local distance = edit_distance(name:lower(), known[i]:lower())
      if distance < least then
        nearest, least = known[i], distance
      end
    end
  end
  if nearest then
    return "did you mean " .. text.show(nearest) .. "?"
  end
  return #known == 0 and "there are none" or "the choices are " .. text.list(known, "and", 20)
end

---A copy of a table of named options, all of them known. Nil stands for an empty table.
---@param options any
---@param known string[]
---@param name? string of the table, when it is itself an option
---@return table<string, any>
function check.options(options, known, name)
  if options ~= nil and type(options) ~= "table" then
    check.reject(options, name or "options", "a table of named fields (" .. text.list(known, "or", 20) .. ")")
  end
  local copy = {}
  for _, field in ipairs(known) do
    copy[field] = options and options[field]
  end
  for field, value in next, options or copy do
    if type(field) ~= "string" then
      check.fail("the value %s has no name; the options are %s", text.show(value), text.list(known, "and", 20))
    elseif copy[field] == nil then
      check.fail("unknown option %s; %s", text.show(field), check.suggest(field, known))
    end
  end
  return copy
end

---@param options any of a call that takes none
---@param message string
function check.no_options(options, message)
  if options ~= nil and (type(options) ~= "table" or next(options) ~= nil) then
    check.fail(message)
  end
end

---@class varsel.Range
---@field above? number
---@field at_least? number
---@field below? number
---@field at_most? number

---@param x number
---@param range varsel.Range
---@return boolean
local function within(x, range)
  return x > (range.above or -math.huge) and x >= (range.at_least or -math.huge)
    and x < (range.below or math.huge) and x <= (range.at_most or math.huge)
end

---@param kind string
---@param range varsel.Range
---@return string
local function describe(kind, range)
  local limits = {}
  for _, bound in ipairs { "above", "at_least", "below", "at_most" } do
    if range[bound] then
      limits[#limits + 1] = bound:gsub("_", " ") .. " " .. text.show(range[bound])
    end
  end
  return #limits == 0 and kind or kind .. ", " .. text.list(limits)
end

---A finite number.
---@param value any
---@param name string
---@param range? varsel.Range
---@return number
function check.number(value, name, range)
  if type(value) ~= "number" or not within(value, range or {}) then
    check.reject(value, name, describe("a finite number", range or {}))
  end
  return value
end

---@param value any
---@param name string
---@param low? integer
---@param high? integer
---@return integer
function check.integer(value, name, low, high)
  local whole = type(value) == "number" and math.tointeger(value)
  if not whole or whole < (low or whole) or whole > (high or whole) then
    return check.reject(value, name, describe("a whole number", { at_least = low, at_most = high }))
  end
  return whole
end

---@generic T
---@param value T
---@param name string
---@param wanted "string"|"table"|"function"|"boolean"
---@return T
function check.type(value, name, wanted)
  if type(value) ~= wanted then
    check.reject(value, name, wanted == "boolean" and "true or false" or "a " .. wanted)
  end
  return value
end

---An option that is false unless it is given.
---@param value any
---@param name string
---@return boolean
function check.flag(value, name)
  return value ~= nil and check.type(value, name, "boolean")
end

---@param value any
---@param name string
---@param choices string[]
---@return any
function check.choice(value, name, choices)
  local shown = {}
  for i, choice in ipairs(choices) do
    if value == choice then
      return value
    end
    shown[i] = text.show(choice)
  end
  return check.reject(value, name, text.list(shown, "or"))
end

---A copy of a table with keys 1, 2, ... and no others.
---@param value any
---@param name string
---@return any[]
function check.sequence(value, name)
  local copy = {}
  local count = type(value) == "table" and rawlen(value) or check.reject(value, name, "a list")
  local seen = 0
  for key, item in next, value do
    if math.type(key) ~= "integer" or key < 1 or key > count then
      check.fail("%s must be a list, but it has the key %s", name, text.show(key))
    end
    copy[key], seen = item, seen + 1
  end
  if seen < count then
    check.fail("%s must be a list, but it has a gap (nil)", name)
  end
  return copy
end

---A list of names; a single name stands for a list of one.
---@param value any
---@param name string
---@param following? any the caller's next argument: a name there would be lost
---@return string[]
function check.names(value, name, following)
  if type(following) == "string" then
    check.fail("%s must be one list, in braces, but %s follows it", name, text.show(following))
  end
  local names = type(value) == "string" and { value } or check.sequence(value, name)
  for i, item in ipairs(names) do
    if type(item) ~= "string" then
      check.reject(item, name .. "[" .. i .. "]", "a name")
    end
  end
  return names
end

local BINARY_FORMATS = { png = true, pdf = true, jpg = true, jpeg = true, eps = true, docx = true }

---A path for markup, whose ending does not promise another format.
---@param value any
---@param wanted string
---@return string
function check.markup_path(value, wanted)
  if BINARY_FORMATS[check.path(value):lower():match "%.(%a+)$"] then
    check.reject(value, "path", wanted)
  end
  return value
end

---Raises if writing to `path` would replace the file that the data were read from.
---@param path string
---@param data_file? string
function check.spares_data(path, data_file)
  if data_file and core.would_overwrite(path, data_file) then
    check.fail('"%s" is the file that the data were read from, and would be overwritten; give another path', path)
  end
end

---@param value any
---@return string
function check.path(value)
  if type(value) ~= "string" or value == "" or value:find("\0", 1, true) then
    check.reject(value, "path", "the name of a file")
  end
  return value
end

return check
