-- What a saved fit keeps of the frame and the options that built its design, so that `with` and
-- cross-validation can build it again. Of a column that the fit does not use, only the name is kept:
-- such columns can be large, and private. Without its rows, a fit keeps only the options.

local cluster = require "varsel.design.cluster"
local column = require "varsel.frame.column"
local core = require "varsel.core"
local fields = require "varsel.storage.fields"
local formulas = require "varsel.formula"
local frames = require "varsel.frame.class"
local inputs_of = require("varsel.design.variables").inputs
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
    for _, name in ipairs(inputs_of(variable)) do
      used[name] = true
    end
  end
  add(recipe.response)
  local groups = { recipe.variables, { recipe.second_response }, recipe.offsets or {}, recipe.strata or {} }
  for _, variables in ipairs(groups) do
    for _, variable in pairs(variables) do
      add(variable)
    end
  end
  for _, names in ipairs { recipe.fixed, recipe.candidates, { recipe.weights }, { recipe.cluster } } do
    for _, name in ipairs(names) do
      if type(name) == "string" then
        used[name] = true
      end
    end
  end
  return used
end

---Gives a new name at each call: "(withheld 1)", "(withheld 2)" and so on, passing over those in use.
---@param in_use table<string, boolean>
---@return fun(): string
local function stand_in_names(in_use)
  local count = 0
  return function()
    local name
    repeat
      count = count + 1
      name = ("(withheld %d)"):format(count)
    until not in_use[name]
    return name
  end
end

---A categorical column that names only the levels of the rows that the fit used. A level that no row
---has is dropped. One that only dropped rows have loses its name but keeps its place, since another
---formula may bring those rows back.
---@param own varsel.Column
---@param row_numbers? varsel.Vector of the rows that the fit used
---@return varsel.Column
local function with_used_levels(own, row_numbers)
  local in_frame = core.tally(own.values, #own.levels)
  local in_fit = row_numbers and core.tally(core.take_rows(own.values, row_numbers), #own.levels) or in_frame
  local in_use = {}
  for code, level in ipairs(own.levels) do
    in_use[level] = in_fit[code] > 0
  end
  local stand_in = stand_in_names(in_use)
  local levels = {}
  local new_codes = {}
  for code, level in ipairs(own.levels) do
    if in_frame[code] > 0 then
      levels[#levels + 1] = in_use[level] and level or stand_in()
    end
    new_codes[code] = #levels
  end
  if #levels == #own.levels then
    return { values = own.values, levels = levels }
  end
  return column.recode(own.values, new_codes, levels)
end

---@param own varsel.Column
---@param design varsel.Design
---@return table
local function freeze_column(own, design)
  if own.strays then
    own = column.categorical(own)
  end
  local kept = own.levels and with_used_levels(own, design.row_numbers) or own
  return { values = kept.values, levels = kept.levels, declared = own.declared or nil }
end

---@param options table<string, any> a fit's `source`
---@param design varsel.Design
---@param with_rows boolean
---@return table
function source.freeze(options, design, with_rows)
  local saved = {
    formula = options.formula,
    always = options.always,
    absorb = options.absorb,
    weights = options.weights,
    cluster = options.cluster,
    heredity = options.heredity,
    missing = options.missing,
    family = options.family,
  }
  if options.cluster ~= nil and type(options.cluster) ~= "string" then
    saved.cluster = with_rows and cluster.numbers(options.cluster) or fields.no_weights()
  end
  local lists_weights = options.weights ~= nil and type(options.weights) ~= "string"
  if not with_rows then
    saved.weights = lists_weights and fields.no_weights() or options.weights
    return saved
  elseif type(options.weights) == "table" then
    saved.weights = core.vector(options.weights)
  end
  local frame = require("varsel.frame").open(options.data, "data")
  local used = used_columns(design.recipe)
  saved.rows = frame.count
  saved.names = frame.headings
  saved.columns = {}
  for place, name in ipairs(frame.headings) do
    local own = frame.columns[name]
    local is_saved = used[name] or formulas.has_no_values(own) -- so that "." leaves it out again
    saved.columns[place] = is_saved and freeze_column(own, design) or false
  end
  return saved
end

---@param saved table
---@return varsel.Frame
local function thaw_frame(saved)
  local columns, unsaved = {}, nil
  for place, own in ipairs(saved.columns) do
    if not own and not unsaved then
      unsaved = { values = core.elementwise("+", core.zeros(saved.rows, 1), math.abs(0 / 0)), unsaved = true }
    end
    columns[place] = own or unsaved
  end
  return frames.class.seal(frames.assemble(saved.names, columns))
end

---@param saved table
---@return table<string, any> options
function source.thaw(saved)
  return {
    data = saved.columns and thaw_frame(saved),
    formula = saved.formula,
    always = saved.always,
    absorb = saved.absorb,
    weights = saved.weights,
    cluster = saved.cluster,
    heredity = saved.heredity,
    missing = saved.missing,
    family = saved.family,
  }
end

---@param rows integer
---@return varsel.Rule
local function columns_shape(rows)
  local saved_column = shape.where(shape.record {
    values = shape.any_matrix(rows, 1),
    levels = optional(shape.distinct_names()),
    declared = optional(shape.one_of(true)),
  }, "coded by its levels", function(own)
    return not own.levels or shape.are_codes(own.values, #own.levels)
  end)
  -- The real columns are what bounds `rows` by the size of the file.
  local any_column = shape.either(shape.one_of(false), saved_column)
  return shape.where(shape.list(any_column), "a frame with values", function(columns)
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
  local rules = {
    formula = shape.text,
    always = optional(shape.either(shape.text, shape.list(shape.text))),
    absorb = optional(shape.either(shape.one_of(false), shape.either(shape.text, shape.list(shape.text)))),
    weights = optional(shape.either(shape.text, shape.any_matrix(not design.y and 0 or nil))),
    cluster = optional(shape.either(shape.text, shape.any_matrix(not design.y and 0 or nil))),
    heredity = optional(shape.one_of(design.heredity)),
    missing = optional(shape.one_of("drop", "error")),
    family = optional(shape.one_of(design.family or "gaussian")),
  }
  if not design.y then
    return shape.record(rules)
  end
  local last_row = design.row_numbers and select(2, core.extremes(design.row_numbers)) or design.rows_used
  rules.rows = shape.integer(math.tointeger(last_row))
  return shape.given(shape.having { rows = rules.rows, columns = shape.table }, function(saved)
    rules.names = shape.distinct_names(#saved.columns)
    rules.columns = columns_shape(saved.rows)
    return shape.record(rules)
  end)
end

return source
