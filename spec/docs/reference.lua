-- Checks that the reference has one heading for each public name, and none for anything else:
-- lua5.4 reference.lua PAGE...

local page = require "spec.docs.page"

_G.varsel = require "varsel"

local exported = {}

local function add_members(prefix, module)
  for key, member in pairs(module) do
    if type(member) == "table" then
      add_members(prefix .. "." .. key, member)
    else
      exported[prefix .. "." .. key] = true
    end
  end
end

-- Methods are published on first use, so the whole list is an upvalue of the function that does it.
local function add_methods(value)
  local class = type(value) == "userdata" and debug.getmetatable(value)
  local noun = class and class.__name:match "^varsel%.(.*)"
  if not noun then
    return
  end
  local methods, lookup = class.__index, (getmetatable(class.__index) or {}).__index
  for i = 1, lookup and debug.getinfo(lookup, "u").nups or 0 do
    local name, upvalue = debug.getupvalue(lookup, i)
    methods = name == "methods" and upvalue or methods
  end
  for key in pairs(methods) do
    exported[noun .. ":" .. key] = value[key] and true
  end
end

-- The classes are those of the values that the API hands to the tour of all features.
local function note_results()
  local caller, returning = debug.getinfo(3, "S"), debug.getinfo(2, "r")
  if caller and caller.source:find "features%.lua$" then
    for i = 0, returning.ntransfer - 1 do
      add_methods((select(2, debug.getlocal(2, returning.ftransfer + i))))
    end
  end
end

add_members("varsel", _G.varsel)
_G.varsel.limits { allow_files = false } -- as the tour expects
debug.sethook(note_results, "r")
for _, feature in ipairs(dofile "spec/host/features.lua") do
  feature.run()
end
debug.sethook()

local faults, documented, count = {}, {}, 0
for _, path in ipairs(arg) do
  for _, line in ipairs(page.read(path).prose) do
    local name, place = line.text:match "^### `([%w_.:]+)", path .. ":" .. line.number
    if name then
      faults[#faults + 1] = not exported[name] and ("%s: %s is not exported"):format(place, name)
        or documented[name] and ("%s: %s is also at %s"):format(place, name, documented[name])
      documented[name], count = place, count + 1
    end
  end
end
for name in pairs(exported) do
  faults[#faults + 1] = not documented[name] and name .. " has no heading in the reference" or nil
end
page.finish(faults, count .. " headings match the API")
