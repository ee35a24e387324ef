-- Whether a fit's rows identify the mean of a new row. One that they do not is like an unseen level.

local check = require "varsel.check"
local core = require "varsel.core"
local overlaps = require "varsel.fit.overlaps"
local text = require "varsel.text"

local identified = {}

---@param lists any[][]
---@return any[]
local function joined(lists)
  local all = {}
  for _, list in ipairs(lists) do
    table.move(list, 1, #list, #all + 1, all)
  end
  return all
end

---@param fit varsel.Fit
---@param estimator varsel.Estimator
---@return varsel.Relation[]
local function relations_of(fit, estimator)
  local known = fit.cache.relations or {}
  fit.cache.relations = known
  known[estimator] = known[estimator] or joined { fit.design.relations, overlaps.relations(fit, estimator) }
  return known[estimator]
end

---The values that a row has for the variables of a relation, as in `a = "q"`.
---@param recipe varsel.Recipe
---@param relation varsel.Relation
---@param rows varsel.Replay
---@param row integer
---@return string[]
local function describe_cell(recipe, relation, rows, row)
  local is_related = {}
  for _, column in ipairs(relation.columns) do
    is_related[column] = true
  end
  local settings, is_listed, last = {}, {}, 0
  for _, term in ipairs(joined { recipe.fixed, recipe.candidates, recipe.dropped }) do
    local first = last + 1
    last = last + (type(term) == "table" and term.picks and math.max(#term.picks, 1) or 1)
    local takes_part = false
    for column = first, last do
      takes_part = takes_part or is_related[column]
    end
    for _, setting in ipairs(takes_part and rows.describe(term, row) or {}) do
      if not is_listed[setting] then
        is_listed[setting] = true
        settings[#settings + 1] = setting
      end
    end
  end
  return settings
end

---Raises at a row that is not identified, unless `rows.unseen` is "missing".
---@param fit varsel.Fit
---@param estimator varsel.Estimator
---@param rows varsel.Replay
---@return varsel.Vector? numbers of the rows, with NaN for those not identified; nil if all are
function identified.rows(fit, estimator, rows)
  local relations = rows.unseen and fit.design.relations and relations_of(fit, estimator)
  if not relations or not relations[1] then
    return nil
  end
  local blocks = joined { rows.fixed, rows.columns, rows.dropped or {} }
  local row, broken, numbers = core.find_broken_rows { rows = rows.rows, blocks = blocks, relations = relations }
  if row and rows.unseen == "error" then
    check.fail('row %s has %s, an unseen case that the rows of the fit do not identify; unseen = "missing" would '
      .. "give NaN there", row, text.list(describe_cell(fit.design.recipe, relations[broken], rows, row)))
  end
  return numbers
end

return identified
