-- What a saved fit keeps of the frame and the options that built its design, so that `with` and
-- cross-validation can build it again. Of a column that the fit does not use, only the name is kept:
-- such columns can be large, and private.

local column = require "varsel.frame.column"
local core = require "varsel.core"
local expression = require "varsel.formula.expression"
local formulas = require "varsel.formula"
local frames = require "varsel.frame.class"
local parser = require "varsel.formula.parser"
local shape = require "varsel.storage.shape"

---@class varsel.Column
---@field unsaved? boolean it stands for one that a saved fit left out, and all its values are missing

local source = {}

local optional = shape.optional

---@param recipe varsel.Recipe
---@return table<string, boolean> the columns that it reads
local function used_columns(recipe)
  local used = {}
  local function add(variable)
    local nodes = variable.call and expression.names(parser.parse(variable.call, "the fit's formula"))
    for _, node in ipairs(nodes or { variable }) do
      used[node.name] = true
    end
  end
  add(recipe.response)
  for _, variable in pairs(recipe.variables) do
    add(variable)
  end
  for _, names in ipairs { recipe.fixed, recipe.candidates, { recipe.weights } } do
    for _, name in ipairs(names) do
      if type(name) == "string" then
        used[name] = true
      end
    end
  end
  return used
end

---@param options table<string, any> a fit's `source`
---@param design varsel.Design
---@return table
function source.freeze(options, design)
  local frame, used, columns = require("varsel.frame").open(options.data, "data"), used_columns(design.recipe), {}
  for place, name in ipairs(frame.headings) do
    used[name] = used[name] or formulas.has_no_values(frame.columns[name]) -- so that "." leaves it out again
    local own = frame.columns[name]
    own = used[name] and own.strays and column.categorical(own) or own
    columns[place] = used[name] and { values = own.values, levels = own.levels, declared = own.declared or nil }
      or false
  end
  local weights = options.weights
  return {
    rows = frame.count,
    names = frame.headings,
    columns = columns,
    formula = options.formula,
    always = options.always,
    weights = type(weights) == "table" and core.vector(weights) or weights,
    heredity = options.heredity,
    missing = options.missing,
  }
end

---@param saved table
---@return table<string, any> options
function source.thaw(saved)
  local columns, unsaved = {}, nil
  for place, own in ipairs(saved.columns) do
    if not own and not unsaved then
      unsaved = { values = core.elementwise("+", core.zeros(saved.rows, 1), math.abs(0 / 0)), unsaved = true }
    end
    columns[place] = own or unsaved
  end
  return {
    data = frames.class.seal(frames.assemble(saved.names, columns)),
    formula = saved.formula,
    always = saved.always,
    weights = saved.weights,
    heredity = saved.heredity,
    missing = saved.missing,
  }
end

---@param rows integer
---@return varsel.Rule
local function columns_shape(rows)
  local fields = shape.where(shape.record {
    values = shape.any_matrix(rows, 1),
    levels = optional(shape.distinct_names()),
    declared = optional(shape.one_of(true)),
  }, "coded by its levels", function(own)
    return not own.levels or shape.are_codes(own.values, #own.levels)
  end)
  -- The real columns are what bounds `rows` by the size of the file.
  return shape.where(shape.list(shape.either(shape.one_of(false), fields)), "a frame with values", function(columns)
    for _, own in ipairs(columns) do
      if own then
        return true
      end
    end
  end)
end

---@param design varsel.Design
---@return varsel.Rule
function source.shape(design)
  local last_row = design.row_numbers and select(2, core.extremes(design.row_numbers)) or design.rows_used
  local rows = shape.integer(math.tointeger(last_row))
  return shape.given(shape.having { rows = rows, columns = shape.table }, function(saved)
    return shape.record {
      rows = rows,
      names = shape.distinct_names(#saved.columns),
      columns = columns_shape(saved.rows),
      formula = shape.text,
      always = optional(shape.either(shape.text, shape.list(shape.text))),
      weights = optional(shape.either(shape.text, shape.any_matrix())),
      heredity = optional(shape.one_of(design.heredity)),
      missing = optional(shape.one_of("drop", "error")),
    }
  end)
end

return source
