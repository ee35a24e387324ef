-- Runs the ```lua blocks of one page as a single script: lua5.4 snippets.lua PAGE
--
-- A block that opens with "```text output" holds what the Lua block before it prints. In it, "..."
-- stands for any text, such as a timing.

local page = require "spec.docs.page"

local path = arg[1]
local parsed = page.read(path)

-- Each line keeps its number, so that errors point into the page.
local function script()
  local source = {}
  for number in ipairs(parsed.lines) do
    source[number] = ""
  end
  for index, block in ipairs(parsed.blocks) do
    if block.info == "lua" then
      table.move(parsed.lines, block.first, block.last - 1, block.first, source)
      source[block.first] = (";begin_block(%d);"):format(index)
    end
  end
  return table.concat(source, "\n")
end

local printed, current = {}, nil
local environment = setmetatable({ io = setmetatable({}, { __index = io }) }, { __index = _G })

function environment.begin_block(index)
  current = {}
  printed[index] = current
end

function environment.io.write(...)
  current[#current + 1] = table.concat { ... }
end

function environment.print(...)
  local values = table.pack(...)
  for i = 1, values.n do
    values[i] = tostring(values[i])
  end
  environment.io.write(table.concat(values, "\t"), "\n")
end

-- Editors turn tabs into spaces and trim lines, so the amount of space does not count.
local function squeezed(text)
  return (text:gsub("[ \t]+", " "):gsub(" ?\n ?", "\n"):match "^%s*(.-)%s*$")
end

local function matches(expected, actual)
  local pattern = squeezed(expected):gsub("%p", "%%%0"):gsub("%%%.%%%.%%%.", ".-")
  return squeezed(actual):find("^" .. pattern .. "$") ~= nil
end

assert(load(script(), "@" .. path, "t", environment))()

local faults, run, compared = {}, 0, 0
for index, block in ipairs(parsed.blocks) do
  run = run + (printed[index] and 1 or 0)
  if block.info == "text output" then
    local actual = printed[index - 1] and table.concat(printed[index - 1])
    compared = compared + 1
    if not actual then
      faults[#faults + 1] = ("%s:%d: this output follows no Lua block"):format(path, block.first)
    elseif not matches(table.concat(parsed.lines, "\n", block.first + 1, block.last - 1), actual) then
      faults[#faults + 1] = ("%s:%d: the block before prints:\n%s"):format(path, block.first, actual)
    end
  end
end
page.finish(faults, ("%s: %d blocks ran, %d outputs match"):format(path, run, compared))
