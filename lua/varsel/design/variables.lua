-- The values of a formula's variables on the rows of a frame, for fitting and for new data alike.

local absorption = require "varsel.design.absorption"
local bases = require "varsel.design.bases"
local check = require "varsel.check"
local column = require "varsel.frame.column"
local core = require "varsel.core"
local expression = require "varsel.formula.expression"
local frames = require "varsel.frame.class"
local parser = require "varsel.formula.parser"
local rows = require "varsel.design.rows"
local text = require "varsel.text"

local variables = {}

local COMPARED_LEVELS = 2000

---Whether so many levels are more likely names or dates than groups.
---@param levels integer
---@param count integer of rows
---@return boolean
local function looks_like_labels(levels, count)
  return levels > 2 and levels > (levels > 10 and 0.5 or 0.8) * count
end

---@param frame varsel.Frame
---@param name string
---@param role string what needs it to be numeric
---@return varsel.Vector
function variables.numbers(frame, name, role)
  local source = frames.find(frame, name)
  column.refuse_strays(source, name)
  if source.levels then
    local present, row = core.find_value({ source.values }, "present")
    if present then
      check.fail("column %s is categorical (row %s holds %s), but %s needs numbers", text.show(name), row,
        text.show(column.cell(source, row)), role)
    end
  end
  return source.values
end

---Raises if a call's result is not finite in a row where its inputs are all present.
---@param variable varsel.Variable
---@param result varsel.Vector
---@param inputs table<string, varsel.Column>
---@param kept varsel.KeptRows
local function refuse_not_finite(variable, result, inputs, kept)
  if not core.find_value({ result }, "not finite") then
    return
  end
  local names, blocks = text.sorted_keys(inputs), {}
  for k, name in ipairs(names) do
    blocks[k] = inputs[name].values
  end
  local complete = core.complete_rows { rows = kept.count, blocks = blocks, weights = {} }
  local found, position = core.find_value({ core.take_rows(result, complete) }, "not finite")
  if found then
    local i = core.get(complete, position) --[[@as integer]]
    for k, name in ipairs(names) do
      names[k] = name .. " = " .. text.show(column.cell(inputs[name], i))
    end
    check.fail("%s is %s in row %s, where %s, but it must be finite", variable.name, core.get(result, i),
      rows.number(kept, i), text.list(names))
  end
end

---@param variable varsel.Variable
---@param node varsel.FormulaNode
---@param frame varsel.Frame
---@param kept varsel.KeptRows
---@return varsel.Vector
local function compute(variable, node, frame, kept)
  local inputs = {}
  local reader = {}

  function reader.column(name)
    if not inputs[name] then
      local source = frames.find(frame, name)
      column.refuse_strays(source, name)
      inputs[name] = { values = rows.take(source.values, kept), levels = source.levels }
    end
    return inputs[name]
  end

  function reader.numbers(name)
    variables.numbers(frame, name, variable.name)
    return reader.column(name).values
  end

  local values = expression.evaluate(node, kept.count, reader)
  refuse_not_finite(variable, values, inputs, kept)
  return values
end

---@param truth varsel.Vector of 0 and 1
---@return varsel.Column
local function false_or_true(truth)
  return { values = core.elementwise("+", truth, 1), levels = { "FALSE", "TRUE" } }
end

---The column that a variable makes of the kept rows. For poly() and ns() it is their argument.
---@param variable varsel.Variable
---@param frame varsel.Frame
---@param kept varsel.KeptRows
---@return varsel.Column
function variables.evaluate(variable, frame, kept)
  local node = variable.basis and variable.basis.argument or variable.node
  local is_factor = node and expression.is_factor(node)
  local result
  if not node or is_factor and node[1].kind == "name" then
    result = frames.find(frame, node and node[1].name or variable.name)
    result = kept.numbers and column.take(result, kept.numbers) or result
  else
    local values = compute(variable, node, frame, kept)
    result = is_factor and expression.is_condition(node[1]) and false_or_true(values) or { values = values }
  end
  return is_factor and column.declare(result, variable.name) or result
end

---@param variable varsel.Variable
---@param value varsel.Column|varsel.TermVariable
---@return varsel.VariableRecipe
function variables.recipe(variable, value)
  local node = variable.basis and variable.basis.argument or variable.node
  local call = node and expression.spell(node, true)
  return { name = variable.name, call = call, levels = value.levels, basis = value.basis }
end

---@param recipe varsel.VariableRecipe
---@return string[] the columns that it reads
function variables.inputs(recipe)
  local names = {}
  local nodes = recipe.call and expression.names(parser.parse(recipe.call, "the fit's formula"))
  for i, node in ipairs(nodes or { recipe }) do
    names[i] = node.name
  end
  return names
end

---A note on the first two levels that differ only in letter case, spaces or a closing full stop.
---@param levels string[]
---@param name string
---@return string?
local function near_twins(levels, name)
  local spelling_of = {}
  for i = 1, math.min(#levels, COMPARED_LEVELS) do
    local plain = levels[i]:gsub("[ \t]", ""):gsub("%.$", ""):gsub("[A-Z]", function(letter)
      return string.char(letter:byte() + 32) -- string.lower follows the locale
    end)
    if spelling_of[plain] then
      return ("%s has both %s and %s, which count as different levels."):format(name, text.show(spelling_of[plain]),
        text.show(levels[i]))
    end
    spelling_of[plain] = levels[i]
  end
end

---@param source varsel.Column categorical
---@return varsel.Column
function variables.without_empty_levels(source)
  local levels, codes = {}, {}
  for old, count in ipairs(core.tally(source.values, #source.levels)) do
    if count > 0 then
      levels[#levels + 1] = source.levels[old]
    end
    codes[old] = #levels
  end
  return #levels == #source.levels and source or column.recode(source.values, codes, levels)
end

---A categorical column without the levels that no row has. The notes only count those, since a fit is
---passed on and their names may be those of rows that were withdrawn.
---@param source varsel.Column
---@param name string
---@param notes string[] added to
---@return varsel.Column
function variables.settle_levels(source, name, notes)
  local settled = variables.without_empty_levels(source)
  local levels = settled.levels --[[@as string[] ]]
  if not source.declared and looks_like_labels(#levels, column.rows(source)) then
    check.fail('column %s has %s in %s (such as %s), so it looks like names or dates; drop it, as in "y ~ . - %s", '
      .. "or name it in categorical", text.show(name), text.counted(#levels, "level"),
      text.counted(column.rows(source), "row"), text.show(levels[1]), parser.quote(name))
  end
  notes[#notes + 1] = near_twins(levels, name)
  local empty = #source.levels - #levels
  if empty > 0 then
    notes[#notes + 1] = ("Dropped %s of %s."):format(text.counted(empty, "empty level"), name)
  end
  return settled
end

---The values of a variable in a term.
---@class varsel.TermVariable: varsel.Column
---@field basis? varsel.Basis that turns the values into several columns

---A variable as terms use it, with what it learns from the rows: its levels, knots or scaling.
---As in R, a condition is a factor there.
---@param variable varsel.Variable
---@param frame varsel.Frame
---@param kept varsel.KeptRows
---@param notes string[] added to
---@param is_always? any whether it is a term of `always`, where a factor may well have few rows to a level
---@return varsel.TermVariable
function variables.learn(variable, frame, kept, notes, is_always)
  local value = variables.evaluate(variable, frame, kept)
  if variable.basis then
    return { values = value.values, basis = bases.learn(variable, value.values, notes) }
  elseif variable.node and expression.is_condition(variable.node) then
    value = false_or_true(value.values)
  elseif is_always and value.levels and #value.levels > absorption.MOST_EXPANDED then
    value = { values = value.values, levels = value.levels, declared = true }
  end
  return value.levels and variables.settle_levels(value, variable.name, notes) or value --[[@as varsel.TermVariable]]
end

---The codes of new data under the levels of a fit. 2 matches "2", and "2.0" too unless that is a level.
---A boolean, which has become 0 or 1, matches "FALSE" or "TRUE".
---@param source varsel.Column
---@param name string
---@param levels string[]
---@param unseen "error"|"missing"
---@return varsel.Vector
function variables.match_levels(source, name, levels, unseen)
  local code_of, codes = {}, {}
  for code, level in ipairs(levels) do
    local logical = column.LOGICALS[level]
    local number = logical == nil and core.read_decimal(level) or logical and 1 or logical == false and 0
    code_of[level] = code
    if number and number == number then
      code_of[number] = code_of[number] == nil and code
    end
  end
  source = column.categorical(source)
  for old, level in ipairs(source.levels) do
    codes[old] = code_of[level] or code_of[core.read_decimal(level)] or 0
  end
  local found, row = core.find_value({ core.take_rows(core.vector(codes), source.values) }, "zero")
  if found and unseen == "error" then
    check.fail('%s is %s in row %s, an unseen level (the fit has %s); unseen = "missing" would give NaN there',
      name, text.show(column.cell(source, row)), row, text.list(levels))
  end
  for old, code in ipairs(codes) do
    codes[old] = code > 0 and code or math.abs(0 / 0)
  end
  return core.take_rows(core.vector(codes), source.values)
end

return variables
