-- The categorical variables of a fit: their levels, and how many of its rows have each.

local core = require "varsel.core"
local fits = require "varsel.fit.class"
local parser = require "varsel.formula.parser"
local variables = require "varsel.design.variables"

---@class varsel.Factor
---@field name string
---@field levels string[] the reference first
---@field counts? number[] by level; a fit without its rows has none

---@param fit varsel.Fit
---@param variable varsel.VariableRecipe
---@return number[]?
local function count_levels(fit, variable)
  local data = fits.data(fit)
  if not data then
    return nil
  end
  local design = fit.design
  local used = { count = design.rows_used, dropped = design.rows_dropped, numbers = design.row_numbers }
  local node = variable.call and parser.parse(variable.call, "the fit's formula")
  local values = variables.evaluate({ key = 0, name = variable.name, node = node }, data, used)
  return core.tally(variables.match_levels(values, variable.name, variable.levels, "error"), #variable.levels)
end

---@param fit varsel.Fit
---@return varsel.Factor[] in the order of the formula
return function(fit)
  local recipes = fit.design.recipe.variables
  local numbers = {}
  for number, variable in pairs(recipes) do
    if variable.levels then
      numbers[#numbers + 1] = number
    end
  end
  table.sort(numbers)
  local factors = {}
  for i, number in ipairs(numbers) do
    local variable = recipes[number]
    factors[i] = { name = variable.name, levels = variable.levels, counts = count_levels(fit, variable) }
  end
  return factors
end
