-- Numbers and values as text, the same in every locale.

local bidi = require "varsel.bidi"
local core = require "varsel.core"

local text = {}

local REPLACEMENT = "\u{FFFD}"

---`string.format` for one number, with a decimal point whatever the locale.
---@param pattern string
---@param x number
---@return string
local function format(pattern, x)
  if x ~= x then
    return "NaN"
  elseif math.abs(x) == math.huge then
    return x > 0 and "Inf" or "-Inf"
  end
  return (pattern:format(x):gsub("[^0-9e+-]+", "."))
end

---@param x number
---@param digits? integer significant digits; 6 by default
---@return string
function text.number(x, digits)
  if math.type(x) == "integer" then
    return tostring(x)
  end
  return format("%." .. (digits or 6) .. "g", x)
end

---@param x number
---@param decimals integer
---@return string
function text.fixed(x, decimals)
  return (format("%." .. decimals .. "f", x):gsub("^%-([0.]+)$", "%1"))
end

---The decimals that show a number to that many significant digits, and all of its whole part.
---@param x number finite
---@param digits integer
---@return integer
function text.decimals_for(x, digits)
  local power = tonumber(("%." .. digits - 1 .. "e"):format(x):match "e(.*)$") --[[@as integer]]
  return math.max(digits - 1 - power, 0)
end

---Whether a number reads better without a power of ten.
---@param x number
---@return boolean
function text.is_plain(x)
  return math.abs(x) >= 1e-4 and math.abs(x) < 1e15
end

---To that many significant digits, zeros at the end included.
---@param x number
---@param digits integer
---@return string
function text.rounded(x, digits)
  if text.is_plain(x) then
    return text.fixed(x, text.decimals_for(x, digits))
  end
  return x == 0 and "0" or text.number(x, digits)
end

---How many decimals it takes to write a finite number in full, to 15 digits; below 0 for 1e20.
---@param x number
---@return integer
function text.exact_decimals(x)
  local fraction, power = text.number(math.abs(x), 15):match "^%d+%.?(%d*)e?(.*)$"
  return #fraction - (tonumber(power) or 0) --[[@as integer]]
end

---A count with its thousands set apart, or in powers of ten once it is too long to read.
---@param count number
---@return string
function text.count(count)
  if count >= 1e15 then
    return text.number(count + 0.0, 3)
  end
  return (text.fixed(count, 0):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", ""))
end

---"1 term", "2,000 terms".
---@param count number
---@param noun string
---@return string
function text.counted(count, noun)
  return text.count(count) .. " " .. noun .. (count == 1 and "" or "s")
end

---The text on one line, with U+FFFD for each byte or character that XML cannot hold, and
---without controls of direction that would reach past their own name.
---@param value string
---@return string
function text.clean(value)
  if not value:find "[^ -~]" then
    return value
  end
  local parts, from = {}, 1
  repeat
    local _, bad = utf8.len(value, from)
    parts[#parts + 1] = value:sub(from, (bad or 0) - 1)
    from = (bad or 0) + 1
  until not bad
  local valid = table.concat(parts, REPLACEMENT):gsub("[\t\n\r]", " "):gsub("[\0-\31\127]", REPLACEMENT)
    :gsub("\194[\128-\159]", REPLACEMENT):gsub("\239\191[\190\191]", REPLACEMENT)
  return bidi.confine(valid)
end

---Any value as an error message shows it. Runs none of the value's own code.
---@param value any
---@return string
function text.show(value)
  if type(value) == "number" then
    return text.number(value, 10)
  elseif type(value) == "string" then
    local cut = #value > 80 and (utf8.len(value) and utf8.offset(value, 0, 78) or 78)
    local shown = (cut and value:sub(1, cut - 1) .. "..." or value):gsub("[\0-\31]", "?")
    return '"' .. bidi.isolate(shown) .. '"'
  elseif type(value) == "boolean" or value == nil then
    return tostring(value)
  end
  return "a " .. core.type_name(value):gsub("^varsel%.", ""):gsub("_", " ")
end

---"a, b and c", cut short after `most` items. Those that run right to left keep their places.
---@param items string[]
---@param conjunction? string "and" by default
---@param most? integer 12 by default
---@return string
function text.list(items, conjunction, most)
  local count = #items
  most = most or 12
  local shown = {}
  for i = 1, math.min(count, most) do
    shown[i] = bidi.isolate(items[i])
  end
  if count > most then
    return table.concat(shown, ", ") .. " and " .. text.count(count - most) .. " more"
  elseif count <= 1 then
    return shown[1] or "none"
  end
  return table.concat(shown, ", ", 1, count - 1) .. " " .. (conjunction or "and") .. " " .. shown[count]
end

---Byte order, for `table.sort`: Lua's own `<` on strings follows the locale.
---@param a string
---@param b string
---@return boolean
function text.before(a, b)
  for i = 1, math.min(#a, #b) do
    local first, second = a:byte(i), b:byte(i)
    if first ~= second then
      return first < second
    end
  end
  return #a < #b
end

---@param map table<string, any>
---@return string[] keys in byte order
function text.sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys, text.before)
  return keys
end

return text
