-- The vocabulary of fields.lua. A conversion turns a part of a fit into a part of the record, and back.

local core = require "varsel.core"
local shape = require "varsel.storage.shape"

---@class varsel.Conversion
---@field save fun(value: any, with_rows: boolean): any
---@field load fun(saved: any): any
---@field inner_name? string of the field in the fit, if that is not its name in the record

---@class varsel.RecordConversion: varsel.Conversion
---@field shape fun(rules: table<string, varsel.Rule>): varsel.Rule `shape.record`, for fields that are converted

local convert = {}

local POLL_ITEMS = 1 << 10

---@param value any
---@return any
local function unchanged(value)
  return value
end

---A number, a string, a matrix, or a list of such.
---@type varsel.Conversion
local PLAIN = { save = unchanged, load = unchanged }

---Something with a value for each row of the data.
---@param stand_in? fun(): any gives what is saved under `data = false`; by default, nothing is
---@return varsel.Conversion
function convert.rows(stand_in)
  local function save(value, with_rows)
    if with_rows then
      return value
    end
    return stand_in and stand_in()
  end
  return { save = save, load = unchanged }
end

---A field that has another name in the fit than in the record.
---@param inner_name string
---@param conversion? varsel.Conversion
---@return varsel.Conversion
function convert.named(inner_name, conversion)
  conversion = conversion or PLAIN
  return { save = conversion.save, load = conversion.load, inner_name = inner_name }
end

---A list or a map. Its items that are tables are converted, and the others are plain.
---@param conversion varsel.Conversion
---@return varsel.Conversion
function convert.each(conversion)
  local function applying(direction)
    return function(items, with_rows)
      local converted = {}
      local count = 0
      for key, item in next, items do
        converted[key] = type(item) == "table" and direction(item, with_rows) or item
        count = count + 1
        if count % POLL_ITEMS == 0 then
          core.poll()
        end
      end
      return converted
    end
  end
  return { save = applying(conversion.save), load = applying(conversion.load) }
end

---A table, of which only the given fields are saved. They are given by their names in the record:
---listed if they are plain, and otherwise as `name = conversion`.
---@param given table<integer|string, string|varsel.Conversion>
---@return varsel.RecordConversion
function convert.record(given)
  local conversions = {}
  for key, item in pairs(given) do
    if type(item) == "string" then
      conversions[item] = PLAIN
    else
      conversions[key] = item
    end
  end

  local function save(inner, with_rows)
    local saved = {}
    for name, conversion in pairs(conversions) do
      local value = rawget(inner, conversion.inner_name or name)
      if value ~= nil then
        saved[name] = conversion.save(value, with_rows)
      end
    end
    return saved
  end

  local function load(saved)
    local inner = {}
    for name, conversion in pairs(conversions) do
      if saved[name] ~= nil then
        inner[conversion.inner_name or name] = conversion.load(saved[name])
      end
    end
    return inner
  end

  -- An optional field with a rule but no conversion would be lost in silence.
  local function checked_shape(rules)
    for name in pairs(rules) do
      assert(conversions[name], name .. " has a rule in the schema, but is not listed in storage/fields.lua")
    end
    return shape.record(rules)
  end

  return { save = save, load = load, shape = checked_shape }
end

return convert
