-- What the format keeps of offsets, and for the families other than the gaussian.

local core = require "varsel.core"
local designs = require "varsel.design"
local fields = require "varsel.storage.fields"
local model_set = require "varsel.storage.schema.model_set"
local shape = require "varsel.storage.shape"

local schema = {}

local matrix, optional = shape.matrix, shape.optional

local LARGEST_COUNT = 1e15

local FAMILY = optional(shape.one_of("binomial", "poisson", "negative_binomial", "cox"))

local ABSENT = shape.that("absent, as it must be in such a fit", function(value)
  return value == nil
end)

---@param design varsel.Design
---@param rows integer
---@return varsel.Rule
local function trials(design, rows)
  return shape.where(matrix(rows, 1, 0, 2 * LARGEST_COUNT, true), "at least the successes", function(values)
    local has_successes = not shape.any_matrix(rows, 1)(design.y)
    return not has_successes or not core.find_value({ core.elementwise("-", values, design.y) }, "negative")
  end)
end

---@param design varsel.Design
---@param rules table<string, varsel.Rule> of a gaussian design's fields; changed in place
---@return table<string, varsel.Rule> rules
function schema.add_response_rules(design, rules)
  local family, recipe = design.family, design.recipe
  local rows = design.y and design.rows_used or 0
  local has_trials = family == "binomial" and recipe.second_response ~= nil
  rules.family = FAMILY
  rules.success = family == "binomial" and optional(shape.text) or ABSENT
  rules.trials = has_trials and trials(design, rows) or ABSENT
  rules.time = family == "cox" and matrix(rows, 1) or ABSENT
  rules.stratum = family == "cox" and recipe.strata and matrix(rows, 1, 1, rows, true) or ABSENT
  rules.offset = recipe.offsets and matrix(rows, 1) or ABSENT
  rules.response_means = not design.y and (family or recipe.offsets)
    and shape.map(shape.one_of("y", "trials", "time", "offset"), shape.number(-math.huge, math.huge)) or ABSENT
  if family and design.y then
    local is_binary = family == "cox" or family == "binomial" and not has_trials
    rules.y = matrix(rows, 1, 0, is_binary and 1 or LARGEST_COUNT, true)
    rules.weights = optional(matrix(rows, 1, 1, LARGEST_COUNT, true))
  end
  return rules
end

---@param design varsel.Design
---@return varsel.Rule
function schema.scores(design)
  if not designs.scores_on_rows(design) or design.y then
    return ABSENT
  end
  local d = #design.terms
  local parts = fields.scores.shape { models = model_set(shape.logs(), d, d + 1), deviances = matrix(nil, 1, 0) }
  return shape.where(parts, "a deviance for each model", function(scores)
    return core.shape(scores.deviances) == core.shape(scores.models.weights)
  end)
end

---@param design varsel.Design
---@return varsel.Rule
function schema.adequacy(design)
  if not designs.scores_on_rows(design) or design.y then
    return ABSENT
  end
  local has_dispersion = design.family == "poisson" or design.family == "binomial"
  return optional(fields.adequacy.shape {
    terms = shape.indices(#design.terms),
    is_separated = shape.boolean,
    dispersion = shape.number(0),
    z = has_dispersion and shape.number() or shape.number(0, 0),
  })
end

return schema
