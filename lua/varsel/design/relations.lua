-- The exact relations that a design's rows obey, such as "the cell a = q, b = v is 0 in every row".
-- The rows identify the mean of a new row only if it obeys them too.
--
-- A relation numbers the columns in one run: the fixed ones, the candidates', then those of
-- `recipe.dropped`.

local core = require "varsel.core"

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
  local relation = { columns = {}, coefficients = {}, constant = 0.0, scale = 0.0 }
  local projection = core.zeros(reduction.k0, 1)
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
---@return varsel.Relation[]
function relations.complete(reduction, combinations)
  local k0 = reduction.k0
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
      -- Near the largest double the sums overflow, and nothing can be checked.
      if relation.scale + math.abs(relation.constant) < math.huge then
        found[#found + 1] = relation
      end
    end
  end
  return found
end

---Some columns of a design, and their numbers in its relations.
---@class varsel.NumberedColumns
---@field blocks varsel.Matrix[]
---@field numbers integer[]

---@param columns varsel.NumberedColumns
---@param block varsel.Matrix
---@param first integer the number of its first column
function relations.add_block(columns, block, first)
  table.insert(columns.blocks, block)
  for j = 1, select(2, core.shape(block)) do
    table.insert(columns.numbers, first + j - 1)
  end
end

---@param design varsel.Design
---@return varsel.NumberedColumns
function relations.fixed(design)
  local columns = { blocks = {}, numbers = {} }
  for _, block in ipairs(design.fixed) do
    relations.add_block(columns, block, #columns.numbers + 1)
  end
  return columns
end

---Adds a relation for each aliased column, which is a combination of the intercept and the given ones.
---Positive weights change no relation, so they are left out.
---@param design varsel.Design
---@param given varsel.NumberedColumns
---@param aliased varsel.NumberedColumns
function relations.explain(design, given, aliased)
  local reduction = core.reduce { y = design.y, fixed = given.blocks, columns = aliased.blocks }
  local alone = {}
  for j in ipairs(aliased.numbers) do
    alone[j] = { columns = { j }, coefficients = { 1.0 } }
  end
  for _, relation in ipairs(relations.complete(reduction, alone)) do
    for i, column in ipairs(relation.columns) do
      relation.columns[i] = given.numbers[column] or aliased.numbers[column - #given.numbers]
    end
    table.insert(design.relations, relation)
  end
end

---Adds a relation for each fixed column that is constant, or collinear with the earlier ones.
---@param design varsel.Design
function relations.explain_fixed(design)
  if not design.fixed[1] then
    return
  end
  local is_kept = {}
  local reduction = core.reduce { y = design.y, weights = design.weights, fixed = design.fixed, columns = {} }
  for _, column in ipairs(reduction.kept_fixed) do
    is_kept[column] = true
  end
  local aliased, column = { blocks = {}, numbers = {} }, 0
  for _, block in ipairs(design.fixed) do
    for j = 1, select(2, core.shape(block)) do
      column = column + 1
      if not is_kept[column] then
        relations.add_block(aliased, core.view(block, j), column)
      end
    end
  end
  if aliased.blocks[1] then
    relations.explain(design, relations.fixed(design), aliased)
  end
end

return relations
