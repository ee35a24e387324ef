-- A frame as a pipe table, which GitHub's and pandoc's Markdown both read.

local paper = require "varsel.frame.paper"
local text = require "varsel.text"

-- Emphasis, code, links, HTML, entities, cells, mathematics, citations, attributes and curled quotes.
local SPECIAL = "[\\`*_%[%]<>&|~^$@{}\"']"

---@type varsel.Notation
local MARKDOWN = {
  text = function(value)
    local escaped = text.clean(value):gsub(SPECIAL, "\\%0")
    escaped = escaped:gsub("%-%-+", function(dashes) -- which would become one long dash
      return ("\\-"):rep(#dashes)
    end)
    escaped = escaped:gsub("%.%.%.", "\\.\\.\\.")
    escaped = escaped:gsub("([Ww][Ww][Ww])%.", "%1\\.") -- an address would become a link
    if escaped:find ":.*:" or escaped:find "://" then -- and the middle of a:x:b an emoji
      escaped = escaped:gsub(":", "\\:")
    end
    return escaped
  end,
  number = function(written)
    return written
  end,
}

local LEAST_WIDTH = 3

---@param frame varsel.Frame
---@param options? varsel.PaperOptions
---@return string
return function(frame, options)
  local columns, notes = paper.prepare(frame, options, MARKDOWN)
  local rows, widths = paper.aligned_rows(columns, LEAST_WIDTH)
  local rule = {}
  for j, column in ipairs(columns) do
    local dashes = ("-"):rep(widths[j] - 1)
    rule[j] = column.is_numeric and dashes .. ":" or ":" .. dashes
  end
  table.insert(rows, 2, rule)
  local lines = {}
  for i, row in ipairs(rows) do
    lines[i] = "| " .. table.concat(row, " | ") .. " |\n"
  end
  for _, note in ipairs(notes) do
    lines[#lines + 1] = "\n" .. note .. "\n"
  end
  return table.concat(lines)
end
