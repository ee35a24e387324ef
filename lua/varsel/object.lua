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
---@field finish? fun(fields: table, result: any) sees each method's result on its way to the user

local METAMETHODS = { "__tostring", "__len" }

---Every function in `methods` is public, so helpers belong elsewhere. Methods may be added later.
---@param noun string "fit", "model_prior", ...
---@param methods table<string, any>
---@param wanted? string how errors describe a value of this class
---@return varsel.Class
function object.class(noun, methods, wanted)
  local name = "varsel." .. noun
  local inside, outside = { __index = methods }, { __name = name, __metatable = name }
  wanted = wanted or ("a " .. noun:gsub("_", " "))
  local class = {}

  local function publish(key)
    local method = methods[key]
    return core.public(noun .. ":" .. key:gsub("^__", ""), function(self, ...)
      local fields = core.unseal(self, outside)
      if not fields then
        check.fail("self must be %s; call this with a colon, as in %s:%s(...)", wanted, noun, key)
      end
      local result = method(fields, ...)
      if class.finish then
        class.finish(fields, result)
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

  function class.new(fields)
    return setmetatable(fields, inside)
  end
  function class.seal(fields)
    for _, key in ipairs(METAMETHODS) do
      outside[key] = outside[key] or methods[key] and publish(key)
    end
    return core.seal(class.new(fields), outside)
  end
  function class.test(value)
    return core.unseal(value, outside)
  end
  function class.open(value, argument)
    return core.unseal(value, outside) or check.reject(value, argument, wanted)
  end
  return class
end

---Promises methods that other modules define. Each module is loaded when one of its methods is first called.
---@param methods table<string, any>
---@param names_by_module table<string, string[]>
function object.load_on_use(methods, names_by_module)
  for module, names in pairs(names_by_module) do
    for _, name in ipairs(names) do
      methods[name] = function(...)
        require(module)
        return methods[name](...)
      end
    end
  end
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
