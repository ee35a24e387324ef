-- The exact relations that a design's rows obey, such as "the cell a = q, b = v is 0 in every row".
-- The rows identify the mean of a new row only if it obeys them too.
--
-- A relation numbers the columns in one run: the fixed ones, the candidates', then those of
-- `recipe.dropped`.

local absorption = require "varsel.design.absorption"
local core = require "varsel.core"
local tables = require "varsel.tables"

local relations = {}

local EPSILON = 2 ^ -52

---A combination of a reduction's candidates, as far as the null model goes.
---@class varsel.NullPart
---@field relation varsel.Relation so far without the fixed columns
---@field projection varsel.Vector on the null model

---@param reduction varsel.Reduction
---@return integer
local function fixed_columns(reduction)
  return core.shape(reduction.centre) - core.shape(reduction.length)
end

---@param relation varsel.Relation
---@param column integer
---@param coefficient number
---@param centre number of the column
---@param spread number likewise
local function add_column(relation, column, coefficient, centre, spread)
  table.insert(relation.columns, column)
  table.insert(relation.coefficients, coefficient)
  relation.constant = relation.constant + coefficient * centre
  relation.scale = relation.scale + math.abs(coefficient) * (math.abs(centre) + spread)
end

---@param reduction varsel.Reduction
---@param combination varsel.Combination of its candidates
---@param root_weight number
---@return varsel.NullPart
local function null_part(reduction, combination, root_weight)
  local relation = { columns = {}, coefficients = {}, constant = 0.0, scale = 0.0, residual = combination.residual }
  local projection = core.zeros(core.shape(reduction.null_factor), 1)
  for i, j in ipairs(combination.columns) do
    local coefficient, column = combination.coefficients[i], fixed_columns(reduction) + j
    local spread = core.get(reduction.length, j) / root_weight
    add_column(relation, column, coefficient, core.get(reduction.centre, column), spread)
    local part = core.elementwise("*", core.view(reduction.projection, j), coefficient)
    projection = core.elementwise("+", projection, part)
  end
  return { relation = relation, projection = projection }
end

---@param relation varsel.Relation
---@param reduction varsel.Reduction
---@param zero varsel.Combination of the relation's projection, and then columns of the null model
---@param lengths number[] of those columns, the intercept first
local function add_null_model(relation, reduction, zero, lengths)
  for i = 2, #zero.columns do
    local j, coefficient = zero.columns[i], zero.coefficients[i]
    local column = reduction.kept_fixed[j - 1]
    if column then
      add_column(relation, column, coefficient, core.get(reduction.centre, column), lengths[j] / lengths[1])
    else
      relation.constant = relation.constant - coefficient
    end
  end
end

---Turns combinations of a reduction's candidates, each in the span of the null model, into relations.
---These number the columns as the reduction does: the fixed ones, then the candidates.
---@param reduction varsel.Reduction
---@param combinations varsel.Combination[]
---@param weight_floor? number at most the least weight, if the reduction is weighted
---@return varsel.Relation[]
function relations.complete(reduction, combinations, weight_floor)
  local k0 = core.shape(reduction.null_factor)
  local root_weight = math.abs(core.get(reduction.null_factor, 1, 1)) -- the length of the intercept
  local blocks, errors, parts = { reduction.null_factor }, { 0 }, {}
  for i, column in ipairs(reduction.kept_fixed) do
    errors[1 + i] = EPSILON * root_weight * math.abs(core.get(reduction.centre, column))
  end
  for i, combination in ipairs(combinations) do
    parts[i] = null_part(reduction, combination, root_weight)
    blocks[1 + i] = parts[i].projection
    errors[k0 + i] = EPSILON * root_weight * parts[i].relation.scale
  end

  local zeros, lengths = core.find_relations { rows = k0, blocks = blocks, errors = core.vector(errors) }
  local found = {}
  for _, zero in ipairs(zeros) do
    if zero.columns[1] > k0 then
      local relation = parts[zero.columns[1] - k0].relation
      add_null_model(relation, reduction, zero, lengths)
      relation.residual = (relation.residual + zero.residual) / math.sqrt(weight_floor or 1)
      -- Near the largest double the sums overflow, and nothing can be checked.
      if relation.scale + relation.residual + math.abs(relation.constant) < math.huge then
        found[#found + 1] = relation
      end
    end
  end
  return found
end

---Some adjacent columns of a design.
---@class varsel.NumberedBlock
---@field block varsel.Matrix
---@field first integer the number of its first column in the design's relations

---The columns of `blocks` that depend on earlier ones, from place `first` on.
---@param design varsel.Design
---@param blocks varsel.Matrix[]
---@param first integer
---@return varsel.Vector[] columns
---@return integer[] places
local function aliased_columns(design, blocks, first)
  local is_kept = {}
  local reduction = core.reduce { y = design.y, weights = design.weights, fixed = blocks, columns = {} }
  for _, place in ipairs(reduction.kept_fixed) do
    is_kept[place] = true
  end
  local columns, places, place = {}, {}, 0
  for _, block in ipairs(blocks) do
    for j = 1, select(2, core.shape(block)) do
      place = place + 1
      if place >= first and not is_kept[place] then
        columns[#columns + 1] = core.view(block, j)
        places[#places + 1] = place
      end
    end
  end
  return columns, places
end

---Adds a relation for each of the given columns that depends on the intercept, the fixed columns and
---those before it. With none given, it does that for the fixed columns themselves.
---@param design varsel.Design
---@param given? varsel.NumberedBlock[]
function relations.record(design, given)
  local blocks = tables.copy_list(design.fixed)
  local numbers = {}
  for column = 1, #design.fixed_names do
    numbers[column] = column
  end
  for _, part in ipairs(given or {}) do
    blocks[#blocks + 1] = part.block
    for j = 1, select(2, core.shape(part.block)) do
      numbers[#numbers + 1] = part.first + j - 1
    end
  end
  if not blocks[1] then
    return
  end
  local spreads = {} -- of what absorbing took from each column
  if design.absorbed then
    local found = absorption.project(design, blocks)
    blocks = { found.within }
    spreads = core.values(found.spread)
  end
  local aliased, places = aliased_columns(design, blocks, given and #design.fixed_names + 1 or 1)
  if not aliased[1] then
    return
  end

  local alone = {}
  for j, place in ipairs(places) do
    alone[j] = { columns = { j }, coefficients = { 1.0 }, residual = 0.0 }
    numbers[#numbers + 1] = numbers[place]
    spreads[#numbers] = spreads[place]
  end
  -- Weights change no relation, and without them it holds as closely in a light row as in a heavy one.
  local reduction = core.reduce { y = design.y, fixed = blocks, columns = aliased }
  for _, relation in ipairs(relations.complete(reduction, alone)) do
    for i, place in ipairs(relation.columns) do
      relation.columns[i] = numbers[place]
      relation.scale = relation.scale + math.abs(relation.coefficients[i]) * (spreads[place] or 0)
    end
    table.insert(design.relations, relation)
  end
end

return relations
