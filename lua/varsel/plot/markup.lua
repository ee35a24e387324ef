-- Text and elements that are well formed as XML and as HTML, whatever bytes users' names hold.

local text = require "varsel.text"

local markup = {}

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;", ["'"] = "&#39;" }

---@param value string
---@return string
function markup.escape(value)
  return (text.clean(value):gsub("[&<>\"']", ENTITIES))
end

---A length to two decimals. It goes through integers, which no locale changes.
---@param x number
---@return string
function markup.number(x)
  local hundredths = math.floor(math.abs(x) * 100 + 0.5)
  local sign = x < 0 and hundredths > 0 and "-" or ""
  local whole = hundredths // 100
  local part = hundredths % 100
  if part % 10 ~= 0 then
    return ("%s%d.%02d"):format(sign, whole, part)
  end
  return part == 0 and sign .. whole or ("%s%d.%d"):format(sign, whole, part // 10)
end

---An element. Attributes whose value is nil or false are left out.
---@param name string
---@param attributes table<string, string|number|false|nil> with _ for each - in a name
---@param content? string markup; without it the element closes itself
---@return string
function markup.element(name, attributes, content)
  local written = {}
  for key, value in pairs(attributes) do
    if value then
      local shown = type(value) == "string" and markup.escape(value) or markup.number(value --[[@as number]])
      written[#written + 1] = (' %s="%s"'):format(key:gsub("_", "-"), shown)
    end
  end
  table.sort(written, text.before)
  return "<" .. name .. table.concat(written) .. (content and ">" .. content .. "</" .. name .. ">" or "/>")
end

return markup
