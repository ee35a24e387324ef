-- How much room text takes in a figure. SVG cannot measure text, so widths are estimates that err
-- on the wide side.

local text = require "varsel.text"
local width = require "varsel.width"

local font = { FAMILY = "Helvetica, Arial, 'Liberation Sans', sans-serif", SIZE = 12, LINE = 15 }

local ELLIPSIS, MARGIN = "…", 1.05

-- No line of a figure holds more bytes than this, so longer text is cut before it is measured.
local MOST_BYTES = 2000

-- Helvetica's advances in ems, rounded up to a few classes.
local ADVANCES = {}
for advance, characters in pairs {
  [0.28] = " !',./:;I[\\]fijlt|", [0.39] = '"()*-`r{}', [0.5] = "Jcksvxyz^", [0.56] = "#$0123456789?L_abdeghnopqu",
  [0.62] = "+<=>FTZ~−", [0.67] = "&ABEKPSVXY", [0.73] = "CDHNRUw", [0.78] = "GOQ",
  [0.89] = "%Mm", [1.02] = "@W…\u{FFFD}",
} do
  for character in characters:gmatch(utf8.charpattern) do
    ADVANCES[character] = advance
  end
end

-- By a character's cells on a terminal. Latin, Greek and Cyrillic letters take two bytes.
local NARROW, WIDE, EMOJI = 0.74, 1.0, 1.25

---@param character string
---@return number pixels
local function advance_of(character)
  local advance = ADVANCES[character]
    or width.of(character) == 0 and 0
    or #character == 2 and NARROW
    or #character == 3 and WIDE
    or EMOJI
  return advance * font.SIZE * MARGIN
end

---@param value string
---@return string[] characters
local function characters_of(value)
  if #value > 2 * MOST_BYTES then
    value = value:sub(1, MOST_BYTES) .. value:sub(-MOST_BYTES)
  end
  local characters = {}
  for character in text.clean(value):gmatch(utf8.charpattern) do
    characters[#characters + 1] = character
  end
  return characters
end

---@param value string
---@return number pixels at the usual size
function font.width(value)
  local total = 0
  for _, character in ipairs(characters_of(value)) do
    total = total + advance_of(character)
  end
  return total
end

---How many characters fit, counting from `first` in steps of 1 or -1.
---@param characters string[]
---@param first integer
---@param step integer
---@param room number
---@return integer
local function count_fitting(characters, first, step, room)
  local count = 0
  while characters[first + count * step] do
    room = room - advance_of(characters[first + count * step])
    if room < 0 then
      break
    end
    count = count + 1
  end
  return count
end

---The text, with its middle left out if need be: long names often differ only at their ends.
---@param value string
---@param room number
---@return string
function font.fit(value, room)
  if font.width(value) <= room + 0.01 then
    return value
  end
  local characters, left = characters_of(value), room - advance_of(ELLIPSIS)
  local head = count_fitting(characters, 1, 1, left * 0.6)
  local tail = #characters + 1 - count_fitting(characters, #characters, -1, left * 0.4)
  while characters[tail] and advance_of(characters[tail]) == 0 do
    tail = tail + 1
  end
  return table.concat(characters, "", 1, head) .. ELLIPSIS .. table.concat(characters, "", tail)
end

---The text in lines, broken at spaces where it has them.
---@param value string
---@param room number
---@param most integer lines
---@return string[]
function font.wrap(value, room, most)
  local characters, lines, first = characters_of(value), {}, 1
  while characters[first] and #lines < most - 1 do
    local last = first + math.max(count_fitting(characters, first, 1, room), 1) - 1
    local space = last + 1
    while space > first and (characters[space] or " ") ~= " " do
      space = space - 1
    end
    lines[#lines + 1] = table.concat(characters, "", first, space > first and space - 1 or last)
    first = (space > first and space or last) + 1
  end
  if characters[first] then
    lines[#lines + 1] = font.fit(table.concat(characters, "", first), room)
  end
  return lines
end

return font
