-- The limits of this Lua state, which a script can read and lower.

local check = require "varsel.check"
local core = require "varsel.core"

---A number that is nil has no limit.
---@class varsel.Limits
---@field allow_files? boolean
---@field max_threads? integer
---@field max_bytes? integer of the state's heap and varsel's working memory together
---@field max_seconds? number of one call

local NUMBERS = { "max_threads", "max_bytes", "max_seconds" }

---@param wanted varsel.Limits
local function check_lower(wanted)
  local now = core.limits()
  if wanted.allow_files ~= nil and check.type(wanted.allow_files, "allow_files", "boolean") and not now.allow_files then
    check.fail("allow_files = true, but files are off, and a script can only lower a limit")
  end
  for _, name in ipairs(NUMBERS) do
    local value = wanted[name]
    if value ~= nil then
      value = name == "max_seconds" and check.number(value, name, { above = 0 }) or check.integer(value, name, 1)
      if value > (now[name] or value) then
        check.fail("%s = %s, but the limit is %s, and a script can only lower it", name, value, now[name])
      end
    end
  end
end

---The limits in force, after lowering those given. They hold until the Lua state closes.
---@param lower? varsel.Limits
---@return varsel.Limits
return function(lower)
  local wanted = check.options(lower, { "allow_files", table.unpack(NUMBERS) })
  check_lower(wanted)
  core.lower_limits(wanted)
  return core.limits()
end
