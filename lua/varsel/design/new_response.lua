-- The response of new rows, as the fit's family reads it. Unlike a fit's own, it may be missing, and need not vary.

local check = require "varsel.check"
local column = require "varsel.frame.column"
local core = require "varsel.core"
local text = require "varsel.text"

local POLL_ROWS = 1 << 14

---@param values varsel.Vector
---@param recipe varsel.VariableRecipe
---@param least number
---@param most number
---@param rule string
local function require_whole(values, recipe, least, most, rule)
  for row, value in ipairs(core.values(values)) do
    if value < least or value > most or value % 1 > 0 then
      check.fail("%s is %s in row %s, but %s", text.show(recipe.name), text.show(value), row, rule)
    elseif row % POLL_ROWS == 0 then
      core.poll()
    end
  end
end

---@param values varsel.Vector
---@param recipe varsel.VariableRecipe
local function require_counts(values, recipe)
  require_whole(values, recipe, 0, math.huge, "a count must be a whole number, and not negative")
end

---@param values varsel.Vector
---@param recipe varsel.VariableRecipe
---@param censored integer the status of a censored time
---@return varsel.Vector events 1 or 0
local function read_status(values, recipe, censored)
  if recipe.levels then
    local is_event = {}
    for code, level in ipairs(recipe.levels) do
      is_event[code] = column.LOGICALS[level] and 1 or 0
    end
    return core.take_rows(core.vector(is_event), values)
  end
  require_whole(values, recipe, censored, censored + 1,
    ("the fit's status was %d for a censored time and %d for an event"):format(censored, censored + 1))
  return core.elementwise("-", values, censored)
end

---@param design varsel.Design of any family but the gaussian
---@param rows varsel.Replay whose `y` holds the response's first part; changed in place
---@param second? varsel.Vector its second part
return function(design, rows, second)
  local recipe = design.recipe
  local first = rows.y --[[@as varsel.Vector]]
  if second and design.family == "cox" then
    rows.time = first
    rows.y = read_status(second, recipe.second_response, recipe.censored or 0)
  elseif second then
    require_counts(first, recipe.response)
    require_counts(second, recipe.second_response)
    rows.trials = core.elementwise("+", first, second)
  elseif recipe.response.levels then
    rows.y = core.elementwise("-", first, 1)
  elseif design.family == "binomial" then
    require_whole(first, recipe.response, 0, 1, "a binomial response must be 0 or 1")
  else
    require_counts(first, recipe.response)
  end
end
