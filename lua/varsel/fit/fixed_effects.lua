-- What absorbed factors (design/absorption.lua) mean for a fit: its degrees of freedom, clusters and predictions.

local abilities = require "varsel.coef_prior.abilities"
local absorption = require "varsel.design.absorption"
local check = require "varsel.check"
local core = require "varsel.core"
local tables = require "varsel.tables"
local text = require "varsel.text"

local fixed_effects = {}

---@param design varsel.Design
---@param reduction varsel.Reduction of its rows
function fixed_effects.require_degrees(design, reduction)
  if design.absorbed and design.rows_used < reduction.k0 + 2 then
    check.fail("too few rows: there are %s to use, but the `always` terms take %s, so at least %s are needed",
      text.count(design.rows_used), text.counted(reduction.k0, "degree") .. " of freedom", text.count(reduction.k0 + 2))
  end
end

---Absorbing leaves z with more rows than its rank, which matters only to a model that could span them.
---@param reduction varsel.Reduction
---@param prior varsel.ResolvedCoefPrior
function fixed_effects.refuse_wide_models(reduction, prior)
  if reduction.absorbed and abilities(prior).scores_wide_models and core.shape(reduction.z) > reduction.n - reduction.k0
  then
    check.fail("%s cannot absorb a factor where the columns outnumber the %s degrees of freedom that are left; give "
      .. "absorb = false, or another coef_prior", prior.label, text.count(reduction.n - reduction.k0))
  end
end

---How many of the absorbed factors' levels lie within one cluster.
---@param design varsel.Design
---@param codes varsel.Vector of the clusters
---@param count integer of those
---@return integer
function fixed_effects.count_nested(design, codes, count)
  local nested = 0
  for i, levels in ipairs(design.absorbed and absorption.level_counts(design.recipe) or {}) do
    local cells = core.find_cells {
      rows = design.rows_used,
      first_levels = levels,
      second_levels = count,
      codes = { design.absorbed.codes[i], codes },
      weights = {},
    }
    for _, clusters in ipairs(core.tally(core.view(cells, 1), levels)) do
      nested = nested + (clusters == 1 and 1 or 0)
    end
  end
  return nested
end

---@param recipe varsel.Recipe
---@param rows varsel.Replay
---@param row integer
---@return string[] settings as in `unit = "u7"`
function fixed_effects.describe(recipe, rows, row)
  local settings = {}
  for _, term in ipairs(recipe.absorbed or {}) do
    tables.extend(settings, rows.describe(term, row))
  end
  return settings
end

---Rows as the fit's reduction sees them: with their levels' effects taken off the columns, and those of the
---response in the offset.
---@param fit varsel.Fit
---@param rows varsel.Replay
---@param with_variances boolean
---@param run varsel.RunOptions
---@return varsel.Replay
function fixed_effects.within(fit, rows, with_variances, run)
  local design = fit.design
  if not design.absorbed then
    return rows
  end
  local no_response = { core.zeros(rows.rows, 1) }
  local found = core.absorb_new_rows(absorption.own_levels(design), absorption.levels(design.recipe, rows.absorbed), {
    blocks = tables.joined(rows.fixed, rows.columns, no_response, rows.dropped or {}),
    effects = tables.joined({ fit.problem.reduction.absorbed.effects },
      rows.dropped and design.absorbed.dropped_effects or {}),
    with_variances = with_variances,
  }, run)
  if found.unconnected and rows.unseen == "error" then
    check.fail('row %s has %s, an unseen case that the rows of the fit do not identify; unseen = "missing" would '
      .. "give NaN there", found.unconnected, text.list(fixed_effects.describe(design.recipe, rows, found.unconnected)))
  end

  local within = tables.copy(rows)
  local take = absorption.splitter(found.within)
  within.fixed = take(rows.fixed)
  within.columns = take(rows.columns)
  within.offset = core.elementwise("-", rows.offset or 0, take(no_response)[1])
  within.dropped = take(rows.dropped or {})
  within.level_variances = found.variances
  return within
end

---@param fit varsel.Fit
---@return string?
function fixed_effects.note(fit)
  local recipe, absorbed = fit.design.recipe, fit.problem.reduction.absorbed
  if not absorbed then
    return nil
  end
  local factors = {}
  local all_levels = 0
  for i, levels in ipairs(absorption.level_counts(recipe)) do
    factors[i] = ("%s (%s)"):format(recipe.absorbed[i].name, text.counted(levels, "level"))
    all_levels = all_levels + levels
  end
  local components = all_levels - absorbed.rank - 1
  return ("Absorbed as fixed effects, at a cost of %s of freedom: %s%s. The intercept is that of the average level.")
    :format(text.counted(absorbed.rank, "degree"), text.list(factors),
      components > 1 and (", in %s that no row connects"):format(text.counted(components, "group")) or "")
end

return fixed_effects
