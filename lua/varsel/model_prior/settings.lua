-- What the families of model priors share in reading, showing and using their settings.

local check = require "varsel.check"
local text = require "varsel.text"

local settings = {}

---The quotient of any two shapes in this range is a finite double.
local SHAPES = { at_least = 1e-100, at_most = 1e100 }

---A positive parameter of a distribution.
---@param value any
---@param name string
---@return number
function settings.shape(value, name)
  return check.number(check.number(value, name, { above = 0 }), name, SHAPES)
end

---"loss{ c = 2 }": the call that makes a prior, with those of the settings that were given.
---@param name string
---@param given table<string, any>
---@param order string[]
---@return string
function settings.describe(name, given, order)
  local shown = {}
  for _, field in ipairs(order) do
    local value = given[field]
    if value ~= nil then
      shown[#shown + 1] = field .. " = " .. (type(value) == "function" and "function" or text.show(value))
    end
  end
  return #shown == 0 and name .. "()" or name .. "{ " .. table.concat(shown, ", ") .. " }"
end

---"loss(c=2)": the same in few characters, for the heading of a column.
---@param name string
---@param given table<string, any>
---@param order string[]
---@return string
function settings.label(name, given, order)
  local shown = {}
  for _, field in ipairs(order) do
    local value = given[field]
    if value ~= nil then
      value = type(value) == "number" and text.number(value) or type(value) == "string" and value or "function"
      shown[#shown + 1] = field .. "=" .. value
    end
  end
  return #shown == 0 and name or name .. "(" .. table.concat(shown, ",") .. ")"
end

---The fields of a prior of this family and name.
---@param family string
---@param name string
---@param given table<string, any>
---@param order string[]
---@return table
function settings.fields(family, name, given, order)
  return {
    family = family,
    given = given,
    description = settings.describe(name, given, order),
    label = settings.label(name, given, order),
  }
end

---Refuses `field` together with any of the others.
---@param given table<string, any>
---@param field string
---@param ... string
function settings.exclusive(given, field, ...)
  for _, other in ipairs { ... } do
    if given[field] ~= nil and given[other] ~= nil then
      check.fail("give %s or %s, not both", field, other)
    end
  end
end

---Checks the settings of a family with two shapes, any of which `mean` and `variance` or `sd` may
---replace.
---@param given table<string, any>
---@param first string
---@param second string
function settings.check_shapes(given, first, second)
  for _, field in ipairs { first, second, "mean", "variance", "sd" } do
    given[field] = given[field] ~= nil and settings.shape(given[field], field) or nil
  end
  settings.exclusive(given, "variance", "sd", first, second)
  settings.exclusive(given, "sd", first, second)
  if (given.variance or given.sd) and not given.mean then
    check.fail("%s needs a mean beside it", given.sd and "sd" or "variance")
  elseif given.mean and given[first] and given[second] then
    check.fail("give two of %s, %s and mean, not all three", first, second)
  elseif not given.mean then
    given[first], given[second] = given[first] or 1, given[second] or 1
  end
end

---A prior by order is no function of the size, and so cannot stand where one is needed.
---@param prior varsel.ModelPrior
---@param role string what it cannot do
function settings.refuse_by_order(prior, role)
  if prior.family == "by_order" then
    check.fail("a prior by order cannot %s, since it is no prior on the total size; compose priors on size first, "
      .. "and give the result to by_order{ first = ... }", role)
  end
end

---An error about a prior that cannot be had at this d.
---@param prior varsel.ModelPrior
---@param message string
---@param ... any
---@return any never
function settings.fail(prior, message, ...)
  check.fail("%s: " .. message, prior.description, ...)
end

---The variance that was asked for, if any, which must lie strictly between the two bounds.
---@param prior varsel.ModelPrior
---@param d integer
---@param low number
---@param high number
---@return number?
function settings.variance(prior, d, low, high)
  local given = prior.given
  local variance = given.variance or given.sd and given.sd ^ 2
  if variance and d < 2 then
    settings.fail(prior, "with d = %s the mean fixes the variance, at %s; give the mean alone", d, low)
  elseif variance and not (variance > low and variance < high) then
    local field = given.sd and "sd" or "variance"
    local power = given.sd and 0.5 or 1
    local range = "%s = %s is out of range; with mean = %s and d = %s it must be above %s and below %s"
    settings.fail(prior, range, field, given[field], given.mean, d, low ^ power, high ^ power)
  end
  return variance
end

---The two shapes whose quotient, first over second, is `odds`. The first is 1 unless one was given.
---@param odds number
---@param first? number
---@param second? number
---@return number first
---@return number second
function settings.shapes_with_odds(odds, first, second)
  if second then
    return second * odds, second
  end
  return first or 1, (first or 1) / odds
end

---@param name string
---@param ... number
---@return string
local function show_call(name, ...)
  local arguments = {}
  for i, argument in ipairs { ... } do
    arguments[i] = text.show(argument)
  end
  return name .. "(" .. table.concat(arguments, ", ") .. ")"
end

---`pcall` for a user's function. What is no message about that function goes on untouched: an error
---object, a lack of memory, Ctrl-C.
---@param body function
---@param ... number
---@return boolean ok
---@return any value
function settings.try(body, ...)
  local ok, value = pcall(body, ...)
  if not ok and (type(value) ~= "string" or value == "not enough memory" or value:find "interrupted!$") then
    error(value, 0)
  end
  return ok, value
end

---Calls the user's function `name`, which must return a number in the range; if the range has no
---lower end, minus infinity will do too.
---@param prior varsel.ModelPrior
---@param name string
---@param least number
---@param ... number
---@return number
function settings.call(prior, name, least, ...)
  local ok, value = settings.try(prior.given[name], ...)
  if not ok then
    settings.fail(prior, "%s raised an error: %s", show_call(name, ...), value)
  elseif type(value) ~= "number" or not (value >= least and value < math.huge) then
    local wanted = least == -math.huge and "or -math.huge for no mass" or "at least " .. text.show(least)
    local message = "%s returned %s, but it must return a finite number, %s"
    settings.fail(prior, message, show_call(name, ...), text.show(value), wanted)
  end
  return value
end

return settings
