-- The rows at which a plot of an effect predicts: one column varies, a second may take a few values,
-- and the rest are held at typical ones.

local check = require "varsel.check"
local column = require "varsel.frame.column"
local core = require "varsel.core"
local expression = require "varsel.formula.expression"
local fits = require "varsel.fit.class"
local palette = require "varsel.plot.palette"
local parser = require "varsel.formula.parser"
local tables = require "varsel.tables"
local text = require "varsel.text"
local variables = require "varsel.design.variables"

local grid = {}

local POINTS, MOST_VALUES, MOST_LEVELS = 151, 1000, 60
local MOST_GROUPS = palette.COLOURS
local GROUP_QUANTILES = { 0.1, 0.5, 0.9 }

---@alias varsel.Cell number|string

---@class varsel.EffectGrid
---@field variable string
---@field values varsel.Cell[] of the variable
---@field is_discrete boolean nothing lies between those
---@field by? string
---@field groups varsel.Cell[] the values of `by`
---@field held { name: string, value: varsel.Cell }[] the other columns

---The columns that a fit's predictions read.
---@class varsel.Predictors
---@field names string[]
---@field is_factor table<string, boolean>
---@field of_term string[][] for each term

---@param recipe varsel.Recipe
---@return varsel.Predictors
local function find_predictors(recipe)
  local found = { names = {}, is_factor = {}, of_term = {} }

  local function add_variable(variable, names)
    local node = variable.call and parser.parse(variable.call, "the fit's formula")
    local inputs = variables.inputs(variable)
    if variable.levels and (not node or expression.is_factor(node) and node[1].kind == "name") then
      found.is_factor[inputs[1]] = true
    end
    tables.extend(names, inputs)
  end

  for t, term in ipairs(tables.joined(recipe.absorbed or {}, recipe.fixed, recipe.candidates)) do
    local names = type(term) == "string" and { term } or {}
    for _, number in ipairs(type(term) == "table" and term.variables or {}) do
      add_variable(recipe.variables[number], names)
    end
    found.of_term[t] = names
    tables.extend(found.names, names)
  end
  for _, offset in ipairs(recipe.offsets or {}) do
    add_variable(offset, found.names)
  end
  found.names = tables.unique(found.names)
  return found
end

---The columns of a fit that was made from x and y.
---@param design varsel.Design
---@return table<string, varsel.Column>
local function matrix_columns(design)
  local names = tables.joined(design.fixed_names, design.column_names)
  local columns, place = {}, 0
  for _, block in ipairs(tables.joined(design.fixed, design.columns)) do
    for j = 1, select(2, core.shape(block)) do
      place = place + 1
      columns[names[place]] = { values = core.view(block, j) }
    end
  end
  return columns
end

---@param fit varsel.Fit
---@param is_factor table<string, boolean>
---@return fun(name: string): varsel.Column on the rows that the fit used
local function column_reader(fit, is_factor)
  local design, data = fit.design, fits.data(fit)
  local of_matrix = design.recipe.names and fits.has_rows(fit) and matrix_columns(design)
  return function(name)
    if of_matrix then
      return of_matrix[name]
    elseif not data then
      return check.fail("this fit does not hold its data, so at must give %s", text.show(name))
    end
    local own = data.columns[name]
    own = design.row_numbers and column.take(own, design.row_numbers) or own
    own = is_factor[name] and column.categorical(own) or own
    return own.levels and variables.without_empty_levels(own) or own
  end
end

---Values that the column really has, so that any function of them in the formula is defined.
---@param own varsel.Column numeric
---@param shares number[]
---@return number[]
local function quantiles(own, shares)
  local order = core.order(own.values)
  local found = {}
  for i, share in ipairs(shares) do
    found[i] = core.get(own.values, core.get(order, math.ceil(share * column.rows(own))) --[[@as integer]])
  end
  return found
end

---@param own varsel.Column
---@return varsel.Cell value the median, or the commonest level
local function typical_value(own)
  if not own.levels then
    return quantiles(own, { 0.5 })[1]
  end
  local counts = core.tally(own.values, #own.levels)
  local commonest = 1
  for level, count in ipairs(counts) do
    if count > counts[commonest] then
      commonest = level
    end
  end
  return own.levels[commonest]
end

---@param own varsel.Column numeric
---@param most integer
---@return number[]? values its different ones, if they are so few
local function few_values(own, most)
  local _, distinct = core.factorise(own.values)
  return #distinct <= most and distinct or nil
end

---@param own varsel.Column
---@return varsel.Cell[] values
---@return boolean is_discrete
local function values_along(own)
  local levels = own.levels or few_values(own, 2)
  if levels then
    return levels, true
  end
  local least, most = core.extremes(own.values)
  local values = {}
  for i = 1, POINTS do
    local share = (i - 1) / (POINTS - 1)
    values[i] = (1 - share) * least + share * most
  end
  return values, false
end

---@param own varsel.Column
---@return varsel.Cell[]
local function group_values(own)
  return own.levels or few_values(own, #GROUP_QUANTILES) or tables.unique(quantiles(own, GROUP_QUANTILES))
end

---@param name any
---@param option string
---@param predictors varsel.Predictors
---@return string
local function check_predictor(name, option, predictors)
  check.type(name, option, "string")
  for _, known in ipairs(predictors.names) do
    if known == name then
      return name
    end
  end
  return check.fail("%s is %s, but the fit's terms use no such column; %s", option, text.show(name),
    check.suggest(name, predictors.names))
end

---@param option any
---@param predictors varsel.Predictors
---@return table<string, varsel.Cell[]>
local function check_at(option, predictors)
  local at = {}
  for name, given in next, option == nil and {} or check.type(option, "at", "table") do
    local label = "at." .. check_predictor(name, "a key of at", predictors)
    local values = type(given) == "table" and check.sequence(given, label) or { given }
    for _, value in ipairs(values[1] == nil and { given } or values) do
      local is_valid = type(value) == "string" or type(value) == "number" and value - value == 0
      if not is_valid or type(value) ~= type(values[1]) then
        check.reject(given, label, "a finite number or a level, or a list of either")
      end
    end
    at[name] = tables.unique(values)
  end
  return at
end

---The first column that shares a term with the variable, and has few enough groups to draw.
---@param variable string
---@param predictors varsel.Predictors
---@param groups_of fun(name: string): varsel.Cell[]
---@return string?
local function find_partner(variable, predictors, groups_of)
  for _, names in ipairs(predictors.of_term) do
    for _, name in ipairs(tables.set_of(names)[variable] and names or {}) do
      local count = name ~= variable and #groups_of(name) or 0
      if count > 1 and count <= MOST_GROUPS then
        return name
      end
    end
  end
end

---@param name string
---@param values varsel.Cell[]
---@param most integer
local function require_at_most(name, values, most)
  if #values > most then
    check.fail("%s has %s, but the plot has room for %s; choose some in at", text.show(name),
      text.counted(#values, "value"), text.count(most))
  end
end

---@param fit varsel.Fit
---@param options table<string, any> `variable`, `by` and `at` are read
---@return varsel.EffectGrid
function grid.plan(fit, options)
  local predictors = find_predictors(fit.design.recipe)
  local variable = check_predictor(options.variable, "variable", predictors)
  local at = check_at(options.at, predictors)
  local read = column_reader(fit, predictors.is_factor)

  local function groups_of(name)
    return at[name] or group_values(read(name))
  end

  local plan = { variable = variable, held = {}, groups = {} }
  if at[variable] then
    plan.values = at[variable]
    plan.is_discrete = predictors.is_factor[variable] or type(plan.values[1]) == "string" or #plan.values == 1
    if not plan.is_discrete then
      table.sort(plan.values)
    end
  else
    plan.values, plan.is_discrete = values_along(read(variable))
  end
  require_at_most(variable, plan.values, plan.is_discrete and MOST_LEVELS or MOST_VALUES)

  if options.by == nil then
    plan.by = find_partner(variable, predictors, groups_of)
  elseif options.by == variable then
    check.fail("by must be another column than the variable, %s", text.show(variable))
  elseif options.by then
    plan.by = check_predictor(options.by, "by", predictors)
  end
  if plan.by then
    plan.groups = groups_of(plan.by)
    require_at_most(plan.by, plan.groups, MOST_GROUPS)
  end

  for _, name in ipairs(predictors.names) do
    if name ~= variable and name ~= plan.by then
      if at[name] and #at[name] > 1 then
        check.fail("at lists several values of %s, but only the variable and by can vary", text.show(name))
      end
      plan.held[#plan.held + 1] = { name = name, value = at[name] and at[name][1] or typical_value(read(name)) }
      core.poll()
    end
  end
  return plan
end

---New data for one curve.
---@param plan varsel.EffectGrid
---@param group? varsel.Cell
---@return table<string, any>
function grid.rows(plan, group)
  local rows = {}
  for _, held in ipairs(plan.held) do
    rows[held.name] = held.value
  end
  if plan.by then
    rows[plan.by] = group
  end
  rows[plan.variable] = plan.values
  return rows
end

return grid
