-- What the format keeps of absorbed factors.

local absorption = require "varsel.design.absorption"
local core = require "varsel.core"
local fields = require "varsel.storage.fields"
local shape = require "varsel.storage.shape"

local schema = {}

local list, matrix, optional = shape.list, shape.matrix, shape.optional

---@param design varsel.Design
---@return varsel.Rule of `recipe.absorbed`
function schema.terms(design)
  local number = shape.where(shape.integer(1), "a known factor", function(value)
    local variable = design.recipe.variables[value]
    return type(variable) == "table" and type(variable.levels) == "table" and #variable.levels > 0
  end)
  local terms = list(fields.term.shape { name = shape.text, variables = list(number, 1) })
  return shape.where(terms, "one or two factors of a linear fit", function(saved)
    return (#saved == 1 or #saved == 2) and not design.family
  end)
end

---@param design varsel.Design
---@return integer
local function effect_rows(design)
  local counts = absorption.level_counts(design.recipe)
  return counts[1] + (counts[2] or 1)
end

---@param design varsel.Design whose recipe has been checked
---@return varsel.Rule
local function factors(design)
  local counts = absorption.level_counts(design.recipe)
  local function codes(value, place)
    return matrix(design.rows_used, 1, 1, counts[place] or 0, true)(value)
  end
  local cells = shape.where(matrix(nil, 3, 2 ^ -1074), "cells of those factors", function(saved)
    return core.shape(saved) >= counts[1] and shape.are_codes(core.view(saved, 1), counts[1])
      and shape.are_codes(core.view(saved, 2), counts[2] or 1)
  end)
  local dropped = type(design.recipe.dropped) == "table" and #design.recipe.dropped or 0
  local rules = { dropped_effects = list(shape.any_matrix(effect_rows(design)), dropped) }
  if design.y then
    rules.codes = list(codes, #counts)
  else
    rules.cells = cells
  end
  return fields.absorbed_factors.shape(rules)
end

---@param design varsel.Design
---@return varsel.Rule of `design.absorbed`
function schema.factors(design)
  local terms = design.recipe.absorbed
  if terms == nil then
    return optional(shape.one_of())
  end
  return function(value)
    return schema.terms(design)(terms) or factors(design)(value)
  end
end

---@param design varsel.Design
---@return varsel.Rule of `reduction.absorbed`
function schema.reduction(design)
  if not design.absorbed then
    return optional(shape.one_of())
  end
  local columns = #design.fixed_names + #design.column_names + 1
  return fields.absorbed.shape {
    rank = shape.integer(0, effect_rows(design) - 2),
    effects = shape.any_matrix(effect_rows(design), columns),
    spread = shape.any_matrix(columns, 1),
  }
end

return schema
