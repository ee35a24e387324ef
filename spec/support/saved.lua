-- What the specs and the fuzzer of saved fits share. The offsets are those of docs/file-format.md.

local varsel = require "varsel"

local saved = {}

-- The bytes with a header's length and a checksum that suit them, so that loading reads on. The
-- checksum is the one that varsel's refusal names.
function saved.reseal(bytes)
  if #bytes < 48 then
    return bytes
  end
  bytes = bytes:sub(1, 16) .. ("<i8"):pack(#bytes) .. bytes:sub(25, -9) .. ("\0"):rep(8)
  local _, message = pcall(varsel.load_bytes, bytes)
  local checksum = tostring(message):match "its checksum is (%x+)"
  return checksum and bytes:sub(1, -9) .. ("<i8"):pack(tonumber(checksum, 16)) or bytes
end

-- The file with the first `old` in its record replaced by `new`.
function saved.edit(bytes, old, new)
  local first, last = assert(bytes:find(old, 41, true))
  local length = ("<i8"):unpack(bytes, 25) + #new - #old
  local header = bytes:sub(1, 24) .. ("<i8"):pack(length)
  return saved.reseal(header .. bytes:sub(33, first - 1) .. new .. bytes:sub(last + 1))
end

-- A string as a record holds it.
function saved.text(value)
  return ("<c1s4"):pack("S", value)
end

-- The values of all the file's matrices, one after another.
function saved.matrix_values(bytes)
  local record_length, count = ("<i8i8"):unpack(bytes, 25)
  local values = {}
  local at = 41 + record_length
  for _ = 1, count do
    local rows, columns
    rows, columns, at = ("<i8i8"):unpack(bytes, at)
    for _ = 1, rows * columns do
      values[#values + 1], at = ("<d"):unpack(bytes, at)
    end
  end
  return values
end

return saved
