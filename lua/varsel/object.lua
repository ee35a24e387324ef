-- What users hold: sealed, immutable values, and functions whose errors carry their public name.
--
-- Inside varsel a value is its table of fields, and `self` in a method is that table. It is sealed
-- on its way out and opened on its way in.

local check = require "varsel.check"
local core = require "varsel.core"

local object = {}

---@class varsel.Class
---@field new fun(fields: table): any gives the fields their methods, for use inside varsel
---@field seal fun(fields: table): any the value that users hold
---@field test fun(value: any): any the fields of a sealed value of this class, or nil
---@field open fun(value: any, name: string): any the same, or an error about the argument `name`

local METAMETHODS = { "__tostring", "__len" }

---Every function in `methods` is public, so helpers belong elsewhere. Methods may be added later.
---@param noun string "fit", "model_prior", ...
---@param methods table<string, any>
---@param wanted? string how errors describe a value of this class
---@param finish? fun(fields: table, result: any) sees each method's result on its way to the user
---@return varsel.Class
function object.class(noun, methods, wanted, finish)
  local name = "varsel." .. noun
  local inside, outside = { __index = methods }, { __name = name, __metatable = name }
  wanted = wanted or ("a " .. noun:gsub("_", " "))

  local function publish(key)
    local method = methods[key]
    return core.public(noun .. ":" .. key:gsub("^__", ""), function(self, ...)
      local fields = core.unseal(self, outside)
      if not fields then
        check.fail("self must be %s; call this with a colon, as in %s:%s(...)", wanted, noun, key)
      end
      local result = method(fields, ...)
      if finish then
        finish(fields, result)
      end
      return result
    end)
  end

  outside.__index = setmetatable({}, {
    __index = function(published, key)
      if type(key) == "string" and methods[key] and not key:find("^__") then
        published[key] = publish(key)
      end
      return rawget(published, key)
    end,
  })
  outside.__newindex = function()
    check.fail("%s cannot be changed", wanted)
  end

  local function new(fields)
    return setmetatable(fields, inside)
  end

  return {
    new = new,
    seal = function(fields)
      for _, key in ipairs(METAMETHODS) do
        outside[key] = outside[key] or methods[key] and publish(key)
      end
      return core.seal(new(fields), outside)
    end,
    test = function(value)
      return core.unseal(value, outside)
    end,
    open = function(value, argument)
      return core.unseal(value, outside) or check.reject(value, argument, wanted)
    end,
  }
end

---A copy of a module for users, in which each function knows its public name.
---@generic T: table
---@param prefix string "varsel.model_prior"
---@param members T
---@return T
function object.publish(prefix, members)
  local published = {}
  for key, member in pairs(members) do
    published[key] = type(member) == "function" and core.public(prefix .. "." .. key, member) or member
  end
  return published
end

return object
