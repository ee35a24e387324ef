-- Clustered rows in a family other than the gaussian. The full model is fitted by maximum likelihood, and the
-- weighted least-squares problem that stands for the likelihood there is reduced as any clustered rows are.

local check = require "varsel.check"
local clusters = require "varsel.fit.clusters"
local core = require "varsel.core"
local likelihood = require "varsel.fit.likelihood"
local tables = require "varsel.tables"

---@param matrix varsel.Matrix
---@param first integer
---@param count integer
---@return varsel.Vector[]
local function columns_of(matrix, first, count)
  local columns = {}
  for j = 1, count do
    columns[j] = core.view(matrix, first + j - 1)
  end
  return columns
end

---A row's weight and residual do not tell its part in Cox's score, so the problem is a different one
---(csrc/family/cox/sandwich.h).
---@param design varsel.Design
---@param observed varsel.Observed
---@param rows varsel.ClusteredRows
---@param predictor varsel.Vector
---@return varsel.ClusteredRows
local function sandwich(design, observed, rows, predictor)
  local blocks = tables.joined(rows.fixed, rows.columns)
  local columns, y, weights, codes =
    core.cox_sandwich(observed, { predictor = predictor, blocks = blocks, codes = rows.codes })
  local fixed = #design.fixed_names
  return {
    y = y,
    weights = weights,
    fixed = columns_of(columns, 1, fixed),
    columns = columns_of(columns, fixed + 1, #design.column_names),
    codes = codes,
    count = rows.count,
  }
end

---@param design varsel.Design
---@param run varsel.RunOptions
---@return varsel.Reduction? nil if the null model leaves nothing to explain
return function(design, run)
  local observed = likelihood.observe(design)
  local codes, count = clusters.encode(observed.cluster)
  clusters.check_size(design, count)
  local full = likelihood.working_problem(observed, tables.joined(observed.fixed, observed.columns), run)
  if not full and likelihood.working_problem(observed, observed.fixed, run) then
    check.fail "the model of all the terms fits every row exactly, so there are no errors for the clusters to share"
  end
  if not full then
    return nil
  end
  local rows = {
    y = full.response, weights = full.weights, fixed = observed.fixed, columns = observed.columns,
    codes = codes, count = count, alpha = full.alpha,
  }
  if design.family ~= "cox" then
    return clusters.reduce(design, rows, run)
  end

  local reduction = clusters.reduce(design, sandwich(design, observed, rows, full.predictor()), run)
  if reduction then -- the linear predictor is 0 at the columns' centres
    reduction.centre = core.reduce(rows, run).centre
    core.set(reduction.centre, core.shape(reduction.centre), 1, 0)
  end
  return reduction
end
