-- The reduction of clustered rows (csrc/data/clusters/clusters.h), and what an analyst should know of it.

local absorption = require "varsel.design.absorption"
local check = require "varsel.check"
local core = require "varsel.core"
local fixed_effects = require "varsel.fit.fixed_effects"
local tables = require "varsel.tables"
local text = require "varsel.text"

local clusters = {}

-- With more, the reduction does not settle which columns are independent.
local MOST_COLUMNS = 2046

---A weighted least-squares problem, with each row's cluster.
---@class varsel.ClusteredRows
---@field y varsel.Vector
---@field weights? varsel.Vector
---@field fixed varsel.Matrix[]
---@field columns varsel.Matrix[]
---@field codes varsel.Vector from 1; 0 for a row that is never left out
---@field count integer of clusters
---@field alpha? number the full negative binomial model's 1 / theta

---@param values varsel.Vector a number for each row's cluster
---@return varsel.Vector codes
---@return integer count
function clusters.encode(values)
  local codes, distinct = core.factorise(values)
  return codes, #distinct
end

---@param count integer of clusters
---@param columns integer
local function require_clusters(count, columns)
  if count < columns + 2 then
    check.fail("too few clusters: there %s %s, but at least %s are needed for %s; offer fewer terms, or name some in "
      .. "always", count == 1 and "is" or "are", text.count(count), text.count(columns + 2),
      text.counted(columns, "candidate column"))
  end
end

---Raises unless the full model can be fitted.
---@param design varsel.Design
---@param count integer of clusters
function clusters.check_size(design, count)
  local columns = #design.fixed_names + #design.column_names
  if columns > MOST_COLUMNS or design.rows_used < columns + 2 then
    require_clusters(count, #design.column_names)
  end
  if columns > MOST_COLUMNS then
    check.fail("the terms have %s, which is past the limit of %s for clustered data", text.counted(columns, "column"),
      text.count(MOST_COLUMNS))
  elseif design.rows_used < columns + 2 then
    check.fail("too few rows: there are %s, but clusters need at least %s, to fit all %s at once",
      text.count(design.rows_used), text.count(columns + 2), text.counted(columns, "column"))
  end
end

---@param design varsel.Design
---@return integer[]
local function term_by_column(design)
  local terms = {}
  for term, width in ipairs(design.widths) do
    for _ = 1, width do
      terms[#terms + 1] = term
    end
  end
  return terms
end

---@param design varsel.Design
---@param rows varsel.ClusteredRows its own, or in another family those of the full model's working problem
---@param run varsel.RunOptions
---@return varsel.Reduction? nil if the null model leaves nothing to explain
function clusters.reduce(design, rows, run)
  local reduction, within = absorption.reduce(design, rows, run)
  fixed_effects.require_degrees(design, reduction)
  local columns = #design.column_names
  if core.get(reduction.length, columns + 1) == 0 then
    return nil
  end
  require_clusters(rows.count, columns - #reduction.constant - #reduction.dependencies)
  local found = core.reduce_clusters(within, {
    reduction = reduction,
    codes = rows.codes,
    count = rows.count,
    term_of = term_by_column(design),
    absorbed_rank = reduction.absorbed and reduction.absorbed.rank or 0,
    nested_levels = fixed_effects.count_nested(design, rows.codes, rows.count),
    has_unit_variance = design.family ~= nil,
  }, run)
  for _, name in ipairs { "z", "length", "null_factor", "projection" } do
    reduction[name] = found[name]
  end
  reduction.n = rows.count + reduction.k0 - 1 -- the null model takes only one degree of freedom from the clusters
  reduction.clustering = {
    count = rows.count,
    row_z = not design.family and found.row_z or nil,
    spread = found.spread,
    alpha = rows.alpha or 0.0,
    lone = found.lone,
    has_lone_null = found.has_lone_null,
  }
  return reduction
end

---The same problem with the rows' own cross products, in which a model's Q is 1 - R2.
---@param problem varsel.Problem
---@return varsel.Problem? nil unless it has them
function clusters.problem_of_rows(problem)
  local clustering = problem.reduction.clustering
  if not clustering or not clustering.row_z then
    return nil
  end
  local of_rows = tables.copy(problem)
  of_rows.reduction = tables.copy(problem.reduction)
  of_rows.reduction.z = clustering.row_z
  return of_rows
end

---Deals whole clusters into folds at random.
---@param fit varsel.Fit
---@param folds any as the user gave them
---@param usual integer how many there are by default, unless that leaves too few clusters to fit
---@param seed integer
---@return integer[] fold_of each row
---@return integer folds
function clusters.deal(fit, folds, usual, seed)
  local codes, count = clusters.encode(fit.design.cluster)
  local needed = core.shape(fit.problem.reduction.z) + 1
  if count == needed then
    check.fail("too few clusters: there are %s, but cross-validation needs at least %s", count, needed + 1)
  end
  local least = math.max(2, math.ceil(count / (count - needed)))
  folds = folds == nil and math.max(math.min(usual, count), least) or check.integer(folds, "folds", 2, count)
  if folds < least then
    check.fail("folds = %s leaves too few of the %s clusters, since a fit needs %s; give at least %s folds", folds,
      text.count(count), text.count(needed), least)
  end
  local fold_of_cluster = {}
  for place, cluster in ipairs(core.random_permutation(core.random_stream(seed, "folds"), count)) do
    fold_of_cluster[cluster] = (place - 1) % folds + 1
  end
  local fold_of = core.values(core.take_rows(core.vector(fold_of_cluster), codes))
  for row, fold in ipairs(fold_of) do
    fold_of[row] = math.tointeger(fold)
  end
  return fold_of, folds
end

---Raises if the user's folds divide a cluster.
---@param design varsel.Design
---@param fold_of integer[]
function clusters.require_whole(design, fold_of)
  local first_row = {}
  for row, cluster in ipairs(core.values(design.cluster)) do
    local first = first_row[cluster] or row
    first_row[cluster] = first
    if fold_of[row] ~= fold_of[first] then
      check.fail("folds[%s] = %s and folds[%s] = %s, but those rows are in one cluster, which must stay whole",
        first, fold_of[first], row, fold_of[row])
    end
  end
end

---@param fit varsel.Fit
---@return string[]
function clusters.notes(fit)
  local clustering = fit.problem.reduction.clustering
  local notes = {}
  if clustering and clustering.lone[1] then
    notes[1] = ("Estimated from one cluster alone, and so never evidence for a term: %s."):format(
      text.list(tables.pick(fit.design.column_names, clustering.lone), "and", 20))
  end
  if clustering and clustering.has_lone_null then
    notes[#notes + 1] = "Some `always` columns each belong to one cluster. Their intervals, and the intercept's, "
      .. "take the errors within it to be independent."
  end
  return notes
end

return clusters
