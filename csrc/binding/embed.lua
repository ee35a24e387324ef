-- Writes the Lua files named on the command line as C, for binding/sources.h.

---@type string[]
local entries = {}

print('#include "binding/sources.h"')
for index, path in ipairs(arg) do
  local name = path:gsub("^lua/", ""):gsub("%.lua$", ""):gsub("/init$", ""):gsub("/", ".")
  -- Whole-line comments go, their line breaks stay: errors keep their line numbers.
  local lines = {}
  for line in io.lines(path) do
    lines[#lines + 1] = line:find("^%s*%-%-") and "" or line
  end
  local text = table.concat(lines, "\n") .. "\n"
  assert(load(text, "@" .. path))
  local bytes = text:gsub(".", function(byte)
    return byte:byte() .. (byte == "\n" and ",\n" or ",")
  end)
  print(("static const unsigned char text_%d[] = {\n%s};"):format(index, bytes))
  entries[index] = ('{"%s", text_%d, sizeof text_%d},\n'):format(name, index, index)
end
print(("const vs_lua_source vs_lua_sources[] = {\n%s{NULL, NULL, 0}};"):format(table.concat(entries)))
