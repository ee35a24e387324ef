-- Whether a fit's rows identify the mean of a new row. One that they do not is like an unseen level.

local check = require "varsel.check"
local core = require "varsel.core"
local fits = require "varsel.fit.class"
local fixed_effects = require "varsel.fit.fixed_effects"
local overlaps = require "varsel.fit.overlaps"
local tables = require "varsel.tables"
local text = require "varsel.text"

local identified = {}

---@param fit varsel.Fit
---@param estimator varsel.Estimator
---@return varsel.Relation[]
local function relations_of(fit, estimator)
  return fits.cached(fit, "relations " .. estimator, function()
    return tables.joined(fit.design.relations, overlaps.relations(fit, estimator))
  end)
end

---The values that a row has for the variables of a relation, as in `a = "q"`.
---@param recipe varsel.Recipe
---@param relation varsel.Relation
---@param rows varsel.Replay
---@param row integer
---@return string[]
local function describe_cell(recipe, relation, rows, row)
  local is_related = tables.set_of(relation.columns)
  local settings = fixed_effects.describe(recipe, rows, row)
  local last = 0
  for _, term in ipairs(tables.joined(recipe.fixed, recipe.candidates, recipe.dropped)) do
    local picks = type(term) == "table" and term.picks or {}
    local first = last + 1
    last = last + math.max(#picks, 1)
    for column = first, last do
      if is_related[column] then
        tables.extend(settings, rows.describe(term, row))
        break
      end
    end
  end
  return tables.unique(settings)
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
  local blocks = tables.joined(rows.fixed, rows.columns, rows.dropped or {})
  local row, broken, numbers = core.find_broken_rows { rows = rows.rows, blocks = blocks, relations = relations }
  if row and rows.unseen == "error" then
    check.fail('row %s has %s, an unseen case that the rows of the fit do not identify; unseen = "missing" would '
      .. "give NaN there", row, text.list(describe_cell(fit.design.recipe, relations[broken], rows, row)))
  end
  return numbers
end

return identified
