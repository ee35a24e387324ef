-- Plain data as tagged bytes (docs/file-format.md). Matrices are kept apart, each once, and the
-- bytes hold only their numbers.

local core = require "varsel.core"
local is_matrix = require("varsel.matrix").is_matrix
local text = require "varsel.text"

local record = {}

-- Small integer keys cannot be chosen to collide in a table, so decoding takes linear time.
local MOST_DEPTH, LARGEST_KEY = 16, 1 << 24
local LARGEST_INDEX, RUN, POLL_VALUES = (1 << 32) - 1, 128, 1 << 12

---@type table<integer, string> formats of up to RUN indices
local RUNS = {}
for count = 1, RUN do
  RUNS[count] = "<" .. ("I4"):rep(count)
end

---@class varsel.Encoder
---@field [integer] string
---@field matrices varsel.Matrix[]
---@field numbers table<varsel.Matrix, integer>

---@param out varsel.Encoder
---@param piece string
local function put(out, piece)
  out[#out + 1] = piece
  if #out % POLL_VALUES == 0 then
    core.poll()
  end
end

---@param value table
---@return "L"|"N"|"R" tag
local function tag_of(value)
  local length, indices = #value, true
  for key, item in next, value do
    if math.type(key) ~= "integer" or key < 1 or key > length then
      return "R"
    end
    indices = indices and math.type(item) == "integer" and item >= 0 and item <= LARGEST_INDEX
  end
  for i = 1, length do
    if value[i] == nil then
      return "R"
    end
  end
  return indices and length > 0 and "N" or "L"
end

---Integers first, and then names in byte order, so that equal values give equal bytes.
---@param value table
---@return (integer|string)[]
local function ordered_keys(value)
  local numbers, names = {}, {}
  for key in next, value do
    table.insert(type(key) == "string" and names or numbers, key)
  end
  table.sort(numbers)
  table.sort(names, text.before)
  return table.move(names, 1, #names, #numbers + 1, numbers)
end

local encode

---@param out varsel.Encoder
---@param value table
local function encode_table(out, value)
  local tag = tag_of(value)
  local keys = tag == "R" and ordered_keys(value)
  put(out, ("<c1I4"):pack(tag, #(keys or value)))
  if keys then
    for _, key in ipairs(keys) do
      encode(out, key)
      encode(out, value[key])
    end
  elseif tag == "N" then
    for first = 1, #value, RUN do
      local count = math.min(RUN, #value - first + 1)
      put(out, RUNS[count]:pack(table.unpack(value, first, first + count - 1)))
    end
  else
    for _, item in ipairs(value) do
      encode(out, item)
    end
  end
end

---@param out varsel.Encoder
---@param value any
function encode(out, value)
  local kind = math.type(value) or type(value)
  if kind == "string" then
    put(out, ("<c1s4"):pack("S", value))
  elseif kind == "integer" then
    put(out, ("<c1i8"):pack("I", value))
  elseif kind == "float" then
    put(out, ("<c1d"):pack("D", value))
  elseif kind == "boolean" then
    put(out, value and "T" or "F")
  elseif kind == "table" then
    encode_table(out, value)
  else
    assert(is_matrix(value), "only plain data can be saved")
    if not out.numbers[value] then
      out.matrices[#out.matrices + 1], out.numbers[value] = value, #out.matrices + 1
    end
    put(out, ("<c1I4"):pack("M", out.numbers[value]))
  end
end

---@param value any
---@return string bytes
---@return varsel.Matrix[] matrices
function record.encode(value)
  local out = { matrices = {}, numbers = {} }
  encode(out, value)
  return table.concat(out), out.matrices
end

---@class varsel.Decoder
---@field bytes string
---@field at integer the next byte
---@field values integer read so far
---@field matrices varsel.Matrix[]
---@field refuse fun(reason: string)

---Moves past `count` bytes, and gives the place of the first.
---@param input varsel.Decoder
---@param count integer
---@return integer
local function advance(input, count)
  local at = input.at
  input.at, input.values = at + count, input.values + 1
  if input.at > #input.bytes + 1 then
    input.refuse "its record ends too soon"
  elseif input.values % POLL_VALUES == 0 then
    core.poll()
  end
  return at
end

---@param input varsel.Decoder
---@return integer
local function read_count(input)
  return (("<I4"):unpack(input.bytes, advance(input, 4)))
end

---@type table<integer, fun(input: varsel.Decoder, depth: integer): any> by the tag's byte
local READERS = {}

---@param input varsel.Decoder
---@param depth integer
---@return any
local function decode(input, depth)
  local read = READERS[input.bytes:byte(advance(input, 1))]
  if not read or depth > MOST_DEPTH then
    input.refuse(read and "its record is nested too deeply" or "its record has an unknown tag")
  end
  return read(input, depth)
end

---@param tag string
---@param read fun(input: varsel.Decoder, depth: integer): any
local function reader(tag, read)
  READERS[tag:byte()] = read
end

reader("F", function()
  return false
end)

reader("T", function()
  return true
end)

reader("I", function(input)
  return (("<i8"):unpack(input.bytes, advance(input, 8)))
end)

reader("D", function(input)
  return (("<d"):unpack(input.bytes, advance(input, 8)))
end)

reader("S", function(input)
  local first = advance(input, read_count(input))
  return input.bytes:sub(first, input.at - 1)
end)

reader("M", function(input)
  return input.matrices[read_count(input)] or input.refuse "its record names a matrix that is not there"
end)

reader("N", function(input)
  local length, list = read_count(input), {}
  for first = 1, length, RUN do
    local count = math.min(RUN, length - first + 1)
    table.move({ RUNS[count]:unpack(input.bytes, advance(input, 4 * count)) }, 1, count, first, list)
  end
  return list
end)

reader("L", function(input, depth)
  local list = {}
  for i = 1, read_count(input) do
    list[i] = decode(input, depth + 1)
  end
  return list
end)

reader("R", function(input, depth)
  local fields = {}
  for _ = 1, read_count(input) do
    local key = decode(input, depth + 1)
    local is_key = type(key) == "string" or math.type(key) == "integer" and key >= 1 and key <= LARGEST_KEY
    if not is_key or fields[key] ~= nil then
      input.refuse "its record has a repeated or impossible key"
    end
    fields[key] = decode(input, depth + 1)
  end
  return fields
end)

---@param bytes string
---@param matrices varsel.Matrix[]
---@param refuse fun(reason: string) raises
---@return any
function record.decode(bytes, matrices, refuse)
  local input = { bytes = bytes, at = 1, values = 0, matrices = matrices, refuse = refuse }
  local value = decode(input, 1)
  if input.at <= #bytes then
    refuse "its record goes on past its end"
  end
  return value
end

return record
