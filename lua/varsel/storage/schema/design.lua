-- The design and its reduction, as the format keeps them.

local absorbed = require "varsel.storage.schema.absorbed"
local basis = require "varsel.storage.schema.basis"
local core = require "varsel.core"
local families = require "varsel.storage.schema.families"
local fields = require "varsel.storage.fields"
local shape = require "varsel.storage.shape"

local schema = {}

local integer, list, matrix, optional = shape.integer, shape.list, shape.matrix, shape.optional
local texts, COUNT = list(shape.text), integer(0, 1 << 48)

schema.HEREDITY = shape.one_of("strong", "weak", "none")

local VARIABLE = fields.variable.shape {
  name = shape.text,
  call = optional(shape.text),
  levels = optional(shape.distinct_names()),
  basis = optional(basis),
}

---@param design table
---@return varsel.Rule
local function term_recipe(design)
  local variables, number = design.recipe.variables, integer(1)
  local coded = fields.term.shape {
    name = shape.text,
    variables = list(shape.where(number, "a known variable", function(variable)
      return variables[variable]
    end)),
    picks = optional(list(list(COUNT))),
  }
  return shape.either(shape.text, shape.where(coded, "a term whose picks suit its variables", function(term)
    for _, pick in ipairs(term.picks or {}) do
      if #pick ~= #term.variables then
        return false
      end
    end
    return #term.variables == 1 or #term.variables > 1 and term.picks
  end))
end

---@param term varsel.TermRecipe
---@return integer
local function width_of(term)
  return type(term) == "table" and term.picks and math.max(#term.picks, 1) or 1
end

---@param items any[]
---@param width fun(item: any): integer
---@return integer
local function total(items, width)
  local sum = 0
  for _, item in ipairs(items) do
    sum = sum + width(item)
  end
  return sum
end

---@param block varsel.Matrix
---@return integer
local function columns_in(block)
  return (select(2, core.shape(block)))
end

---@param relation varsel.Relation
---@param count integer of columns
---@return boolean
local function is_among(relation, count)
  for _, column in ipairs(relation.columns) do
    if column > count then
      return false
    end
  end
  return #relation.coefficients == #relation.columns
end

---@param design varsel.Design
---@return boolean
local function columns_agree(design)
  local recipe, fixed, candidates = design.recipe, #design.fixed_names, #design.column_names
  for term, width in ipairs(design.widths) do
    if width ~= width_of(recipe.candidates[term]) then
      return false
    end
  end
  local all = fixed + candidates + total(recipe.dropped or {}, width_of)
  for _, relation in ipairs(design.relations or {}) do
    if not is_among(relation, all) then
      return false
    end
  end
  if design.y and (total(design.fixed, columns_in) ~= fixed or total(design.columns, columns_in) ~= candidates) then
    return false
  end
  return total(recipe.fixed, width_of) == fixed and total(recipe.candidates, width_of) == candidates
end

---Whether no term is its own ancestor, or has one parent twice. Terms are taken away once they have
---no children left, and those in a cycle never are.
---@param lists table<integer, integer[]> of parents, by term
---@param d integer
---@return boolean
local function is_hierarchy(lists, d)
  local children = {}
  local latest_child = {}
  for term, own in pairs(lists) do
    for _, parent in ipairs(own) do
      if latest_child[parent] == term then
        return false
      end
      latest_child[parent] = term
      children[parent] = (children[parent] or 0) + 1
    end
  end
  local taken = {}
  for term = 1, d do
    if not children[term] then
      taken[#taken + 1] = term
    end
  end
  for _, term in ipairs(taken) do
    for _, parent in ipairs(lists[term] or {}) do
      children[parent] = children[parent] - 1
      if children[parent] == 0 then
        taken[#taken + 1] = parent
      end
    end
  end
  return #taken == d
end

---@param d integer
---@return varsel.Rule
local function parents(d)
  return shape.where(shape.map(integer(1, d), list(integer(1, d))), "free of cycles and repeats", function(lists)
    return is_hierarchy(lists, d)
  end)
end

local LEFT_OUT = shape.that("left out, as the response is", function(value)
  return value == nil
end)

local RELATION = fields.relation.shape {
  columns = list(integer(1)),
  coefficients = list(shape.number()),
  constant = shape.number(),
  scale = shape.number(0),
  residual = shape.number(0),
}

local SIZES = shape.having {
  rows_used = integer(2, 1 << 48),
  terms = shape.table,
  fixed_names = shape.table,
  recipe = shape.having { variables = shape.table },
}

schema.design = shape.given(SIZES, function(design)
  local n, d, term = design.rows_used, #design.terms, term_recipe(design)
  local function rows(rule)
    return design.y ~= nil and rule or LEFT_OUT
  end
  return shape.where(fields.design.shape(families.add_response_rules(design, {
    response = shape.text,
    formula = optional(shape.text),
    rows_used = COUNT,
    rows_dropped = COUNT,
    row_numbers = rows(optional(matrix(n, 1, 1, 1 << 48, true))),
    y = rows(matrix(n, 1)),
    weights = optional(matrix(design.y and n or 0, 1, 2 ^ -1074)),
    cluster = optional(matrix(design.y and n or 0, 1)),
    always = shape.distinct_names(),
    fixed = rows(list(matrix(n))),
    absorbed = absorbed.factors(design),
    fixed_names = texts,
    fixed_terms = list(shape.text, #design.fixed_names),
    terms = shape.distinct_names(),
    widths = list(COUNT, d),
    columns = rows(list(matrix(n))),
    column_names = texts,
    heredity = schema.HEREDITY,
    parents = parents(d),
    weight_floor = optional(shape.number(2 ^ -1074)),
    summary_kind = optional(shape.one_of("z_scores", "cross_products", "estimates")),
    lacks_means = optional(shape.one_of(true)),
    relations = optional(list(RELATION)),
    notes = texts,
    recipe = fields.recipe.shape {
      response = VARIABLE,
      second_response = optional(VARIABLE),
      censored = optional(integer(0, 1)),
      offsets = optional(list(VARIABLE)),
      strata = optional(list(VARIABLE)),
      weights = optional(shape.text),
      cluster = optional(shape.text),
      names = optional(shape.distinct_names()),
      variables = shape.map(integer(1), VARIABLE),
      absorbed = optional(absorbed.terms(design)),
      fixed = list(term),
      candidates = list(term, d),
      dropped = optional(list(term)),
    },
  })), "made of the columns that it names", columns_agree)
end)

---@param design varsel.Design
---@return varsel.Rule
function schema.reduction(design)
  local fixed, p = #design.fixed_names, #design.column_names
  -- Outside the gaussian family, n counts trials and repeats. With clusters, it counts those.
  local counts_rows = not design.family and not design.cluster
  local observations = counts_rows and integer(design.rows_used, design.rows_used) or integer(2, 1 << 48)
  local sizes = { n = observations, k0 = integer(1), absorbed = absorbed.reduction(design) }
  return shape.given(shape.having(sizes), function(reduction)
    local n = reduction.n
    local absorbed_rank = reduction.absorbed and reduction.absorbed.rank or 0
    local k0 = reduction.k0 - absorbed_rank -- the null model's columns
    local unit_columns = shape.where(shape.any_matrix(nil, p + 1), "made of unit columns that suit the data",
      function(z)
        return core.shape(z) <= n - k0 and core.has_unit_columns(z)
      end)
    local clustering = fields.clustering.shape {
      count = integer(n - reduction.k0 + 1, n - reduction.k0 + 1),
      row_z = optional(unit_columns),
      spread = shape.any_matrix(fixed + p + 1, 1),
      alpha = shape.number(0),
      lone = shape.indices(p),
      has_lone_null = shape.one_of(true, false),
    }
    return fields.reduction.shape {
      n = observations,
      k0 = integer(absorbed_rank + 1, math.min(absorbed_rank + fixed + 1, n - 1)),
      absorbed = sizes.absorbed,
      scores = families.scores(design),
      adequacy = families.adequacy(design),
      z = unit_columns,
      clustering = design.cluster and clustering or optional(shape.one_of()),
      q_floor = shape.number(1e-20, 1),
      -- These four are in the data's units, and overflow for values near the largest double.
      length = matrix(p + 1, 1, 0, math.huge),
      centre = shape.any_matrix(fixed + p + 1, 1),
      null_factor = shape.any_matrix(k0, k0),
      projection = shape.any_matrix(k0, p + 1),
      kept_fixed = shape.indices(fixed, k0 - 1),
      min_pivot = matrix(p, 1, 0),
      full_rank_only = optional(shape.one_of(true)),
      constant = shape.indices(p),
      dependencies = list(fields.dependency.shape { column = integer(1, p), partners = list(integer(1, p)) }),
    }
  end)
end

return schema
