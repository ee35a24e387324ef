-- Sentences below a printed fit or frame.

local width = require "varsel.width"

local remarks = {}

local LINE = 88

---@param lines string[]
---@param paragraph string
local function add_wrapped(lines, paragraph)
  local line
  for word in width.clean(paragraph):gmatch "[^ ]+" do
    if line and width.of(line) + 1 + width.of(word) > LINE then
      lines[#lines + 1] = line
      line = " "
    end
    line = line and line .. " " .. word or word
  end
  lines[#lines + 1] = line
end

---Adds an empty line and then a starred paragraph for each remark, if there are any.
---@param lines string[]
---@param list string[]
function remarks.append(lines, list)
  if #list > 0 then
    lines[#lines + 1] = ""
  end
  for _, remark in ipairs(list) do
    add_wrapped(lines, "* " .. remark)
  end
end

return remarks
