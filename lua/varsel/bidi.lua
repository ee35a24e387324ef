-- Keeps right-to-left text from reordering what stands around it (Unicode's bidirectional algorithm,
-- UAX #9). Patterns are of UTF-8 bytes.

local bidi = {}

local FIRST_STRONG_ISOLATE, POP_ISOLATE = "\u{2068}", "\u{2069}"

local ISOLATE_CONTROL = "\226\129[\166-\169]" -- U+2066 to U+2069
local EMBEDDING_CONTROL = "\226\128[\170-\174]" -- U+202A to U+202E, the overrides among them
local PARAGRAPH_SEPARATOR = "\u{2029}" -- which would end every isolate

local RIGHT_TO_LEFT = {
  "[\214-\223]", "\224[\160-\163]", -- U+0580 to U+08FF: Hebrew, Arabic, Syriac, Thaana and others
  "\u{200F}", -- the right-to-left mark
  "\239[\172-\183\185-\187]", -- presentation forms
  "\240\144[\160-\191]", "\240\158[\160-\191]", -- U+10800 to U+10FFF, and U+1E800 to U+1EFFF
}

---The text without controls whose effect would outlast the name that they are in: embeddings and
---overrides, and each end of an isolate that lacks the other. It may be a sentence that holds names.
---@param value string
---@return string
function bidi.confine(value)
  if not value:find "\226" then
    return value
  end
  -- In text that is not UTF-8, the bytes around a control that just vanished could make another.
  local nothing = utf8.len(value) and "" or " "
  value = value:gsub(EMBEDDING_CONTROL, nothing):gsub(PARAGRAPH_SEPARATOR, " ")
  local unpaired = {}
  local open = {}
  for place, control in value:gmatch("()(" .. ISOLATE_CONTROL .. ")") do
    unpaired[place] = nothing
    if control ~= POP_ISOLATE then
      open[#open + 1] = place
    elseif #open > 0 then
      unpaired[place] = nil
      unpaired[table.remove(open)] = nil
    end
  end
  return (value:gsub("()" .. ISOLATE_CONTROL, unpaired))
end

---A name that can stand anywhere in a line. Text that runs left to right comes back as it was.
---@param name string
---@return string
function bidi.isolate(name)
  if not name:find "[\128-\255]" then
    return name
  end
  name = bidi.confine(name)
  for _, pattern in ipairs(RIGHT_TO_LEFT) do
    if name:find(pattern) and utf8.len(name) then
      return FIRST_STRONG_ISOLATE .. name .. POP_ISOLATE
    end
  end
  return name
end

return bidi
