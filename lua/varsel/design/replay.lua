-- The columns of a design, made again from new data.

local bases = require "varsel.design.bases"
local check = require "varsel.check"
local coding = require "varsel.design.coding"
local core = require "varsel.core"
local expression = require "varsel.formula.expression"
local frames = require "varsel.frame.class"
local matrix = require "varsel.matrix"
local open_frame = require("varsel.frame").open
local parser = require "varsel.formula.parser"
local rows = require "varsel.design.rows"
local text = require "varsel.text"
local variables = require "varsel.design.variables"

---@class varsel.Replay
---@field rows integer
---@field labels? varsel.Column of the rows
---@field fixed varsel.Matrix[]
---@field columns varsel.Matrix[]
---@field dropped? varsel.Matrix[] the columns of `recipe.dropped`
---@field absorbed? varsel.Vector[] codes of the absorbed factors
---@field level_variances? varsel.Vector of their effects, over that of an error
---@field unseen? "error"|"missing" what a row is that the fit does not identify; nil for the fit's own rows
---@field describe? fun(term: varsel.TermRecipe, row: integer): string[] its variables' values, as in `a = "q"`
---@field y? varsel.Vector
---@field weights? varsel.Vector
---@field offset? varsel.Vector
---@field trials? varsel.Vector
---@field time? varsel.Vector
---@field stratum? varsel.Vector a number for each combination of the strata's levels; not the design's codes

---@param value any
---@return boolean whether it is a matrix, a list of rows or a list of numbers
local function is_unnamed(value)
  local first = type(value) == "table" and rawget(value, 1)
  return matrix.is_matrix(value) or type(first) == "number" or type(first) == "table" and rawlen(first) > 0
end

---Unnamed columns under the names of a fit's x. A list of numbers is one row, unless x had one column.
---@param x any
---@param names string[]
---@return varsel.Frame
local function name_matrix(x, names)
  x = matrix.from(#names > 1 and type(x) == "table" and type(x[1]) == "number" and { x } or x, "new")
  local count, width = core.shape(x)
  if width ~= #names then
    check.fail("new has %s, but the fit's x had %s", text.counted(width, "column"), #names)
  end
  local columns = {}
  for j = 1, width do
    columns[j] = { values = core.view(x, j) }
  end
  local frame = frames.assemble(names, columns)
  frame.count = count
  return frame
end

---Named columns in which a single value stands for every row. If all are single, there is one row.
---@param new table
---@return table<any, any>
local function recycled(new)
  local columns, count = {}, nil
  for _, value in next, new do
    local length = matrix.is_matrix(value) and core.shape(value) or type(value) == "table" and rawlen(value)
    count = length and math.max(length, count or 0) or count
  end
  for name, value in next, new do
    columns[name] = value
    if type(value) ~= "table" and type(value) ~= "userdata" then
      local cells = {}
      for i = 1, count or 1 do
        cells[i] = value
      end
      columns[name] = cells
      core.poll()
    end
  end
  return columns
end

---@param new any
---@param recipe varsel.Recipe
---@return varsel.Frame
---@return { y: any, weights: any }? beside when `new` is `{ x, y, weights }`
local function open(new, recipe)
  local names = recipe.names
  if is_unnamed(new) then
    names = names or check.fail "new must be a frame, named columns or records, since the fit has a formula"
    return name_matrix(new, names)
  elseif type(new) ~= "table" then
    return open_frame(new, "new")
  elseif names and is_unnamed(new.x) and (#names == 1 or matrix.is_matrix(new.x) or type(new.x[1]) == "table") then
    return name_matrix(new.x, names), new
  end
  return open_frame(rawlen(new) == 0 and recycled(new) or new, "new")
end

---@param frame varsel.Frame
---@param name string
---@return varsel.Vector
local function finite_numbers(frame, name)
  local values = variables.numbers(frame, name, "the fit")
  rows.refuse_infinities({
    count = frame.count,
    blocks = { values },
    describe = function()
      return "column " .. text.show(name)
    end,
  }, { count = frame.count, dropped = 0 })
  return values
end

---@param recipe varsel.VariableRecipe
---@param frame varsel.Frame
---@param unseen "error"|"missing"
---@return varsel.Vector
local function replay_variable(recipe, frame, unseen)
  if not recipe.call and not recipe.levels then
    return finite_numbers(frame, recipe.name)
  end
  local node, source
  if recipe.call then
    node, source = parser.parse(recipe.call, "the fit's formula")
    expression.names(node, source)
  end
  local variable = { key = 0, name = recipe.name, node = node }
  local value = variables.evaluate(variable, frame, { count = frame.count, dropped = 0 })
  return recipe.levels and variables.match_levels(value, recipe.name, recipe.levels, unseen) or value.values
end

---@param terms varsel.TermRecipe[]
---@param frame varsel.Frame
---@param value_of fun(number: integer): varsel.Matrix
---@param unchecked? boolean
---@return varsel.Matrix[]
local function replay_terms(terms, frame, value_of, unchecked)
  local blocks = {}
  for t, term in ipairs(terms) do
    if type(term) == "string" then
      blocks[t] = unchecked and variables.numbers(frame, term, "the fit") or finite_numbers(frame, term)
    else
      local vectors = {}
      for i, number in ipairs(term.variables) do
        vectors[i] = value_of(number)
      end
      blocks[t] = term.picks and coding.expand(frame.count, vectors, term.picks) or vectors[1]
      coding.refuse_overflow(term.name, blocks[t], { count = frame.count, dropped = 0 })
    end
  end
  return blocks
end

---@param recipe varsel.Recipe
---@param frame varsel.Frame
---@param beside? { y: any, weights: any }
---@return varsel.Vector?
local function replay_weights(recipe, frame, beside)
  local weights = beside and beside.weights and rows.vector(beside.weights, "weights", frame.count, "x")
    or frame.columns[recipe.weights] and finite_numbers(frame, recipe.weights)
  if weights then
    rows.refuse_negative(weights)
  end
  return weights
end

---@param design varsel.Design
---@param new any
---@param options? { unseen?: "error"|"missing", response?: boolean, strata?: boolean, unchecked?: boolean }
---@return varsel.Replay
local function replay(design, new, options)
  local recipe = design.recipe
  local unseen = options and options.unseen or "error"
  local frame, beside = open(new, recipe)
  local values = {}
  local function value_of(number)
    values[number] = values[number] or replay_variable(recipe.variables[number], frame, unseen)
    return values[number]
  end

  local function columns_of(number)
    return bases.columns(recipe.variables[number].basis, value_of(number))
  end

  local function describe(term, row)
    if type(term) == "string" then
      return { term .. " = " .. text.show(core.get(finite_numbers(frame, term), row)) }
    end
    local settings = {}
    for i, number in ipairs(term.variables) do
      local variable, value = recipe.variables[number], core.get(value_of(number), row)
      local name = variable.basis and variable.call or variable.name
      settings[i] = name .. " = " .. text.show(variable.levels and variable.levels[value] or value)
    end
    return settings
  end

  local result = {
    rows = frame.count,
    labels = frame.labels,
    unseen = unseen,
    describe = describe,
    fixed = replay_terms(recipe.fixed, frame, columns_of, options and options.unchecked),
    columns = replay_terms(recipe.candidates, frame, columns_of, options and options.unchecked),
    dropped = replay_terms(recipe.dropped or {}, frame, columns_of),
    weights = replay_weights(recipe, frame, beside),
  }
  for i, term in ipairs(recipe.absorbed or {}) do
    result.absorbed = result.absorbed or {}
    result.absorbed[i] = value_of(term.variables[1])
  end
  for _, offset in ipairs(recipe.offsets or {}) do
    local values_of_offset = replay_variable(offset, frame, unseen)
    result.offset = result.offset and core.elementwise("+", result.offset, values_of_offset) or values_of_offset
  end
  for _, variable in ipairs(options and (options.response or options.strata) and recipe.strata or {}) do
    local codes = replay_variable(variable, frame, unseen)
    local earlier = result.stratum and core.elementwise("*", core.elementwise("-", result.stratum, 1), #variable.levels)
    result.stratum = core.elementwise("+", codes, earlier or 0)
  end
  if options and options.response then
    if beside then
      frame = frames.assemble({ "y" }, { { values = rows.vector(beside.y, "y", frame.count, "x") } })
    elseif is_unnamed(new) then
      check.fail "new has no response; give { x = ..., y = ... }"
    end
    result.y = replay_variable(recipe.response, frame, unseen)
    if design.family then
      local second = recipe.second_response and replay_variable(recipe.second_response, frame, unseen)
      require "varsel.design.new_response"(design, result, second)
    end
  end
  return result
end

return replay
