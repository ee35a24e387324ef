-- The columns' plain means and SDs. Outside the gaussian family, the reduction has only those under the null model's
-- working weights.

local core = require "varsel.core"
local fits = require "varsel.fit.class"
local tables = require "varsel.tables"

local centres = {}

---@param design varsel.Design
---@return varsel.Matrix shares a row vector: each row's part of all the observations
---@return number observations
local function shares_of(design)
  local ones = core.elementwise("+", core.zeros(design.rows_used, 1), 1)
  local counts = core.elementwise("*", design.trials or ones, design.weights or 1)
  local as_row = core.transpose(counts)
  local total = core.get(core.multiply(as_row, ones), 1)
  return core.elementwise("/", as_row, total), total
end

---@param values varsel.Vector
---@param shares varsel.Matrix
---@return number mean
---@return number variance with the number of observations as its divisor, in units of the next result's square
---@return number unit
local function moments(values, shares)
  local mean = core.get(core.multiply(shares, values), 1)
  local least, most = core.extremes(values)
  local unit = most > least and most - least or 1
  local gaps = core.elementwise("/", core.elementwise("-", values, mean), unit)
  return mean, core.get(core.multiply(shares, core.elementwise("*", gaps, gaps)), 1), unit
end

---Of the fixed columns and then the candidates.
---@param fit varsel.Fit
---@return { means: number[], sds: number[] }
local function summarise(fit)
  fits.require_rows(fit, "the mean of a column")
  return fits.cached(fit, "column moments", function()
    local shares, observations = shares_of(fit.design)
    local n = fit.design.cluster and observations or fit.problem.reduction.n
    local means, sds = {}, {}
    for _, block in ipairs(tables.joined(fit.design.fixed, fit.design.columns)) do
      for j = 1, select(2, core.shape(block)) do
        local mean, variance, unit = moments(core.view(block, j), shares)
        means[#means + 1] = mean
        sds[#sds + 1] = unit * math.sqrt(variance * n / (n - 1))
      end
    end
    return { means = means, sds = sds }
  end)
end

---@param fit varsel.Fit
---@param move fun(centre: number, mean: number): number
---@return varsel.Problem
local function with_centres(fit, move)
  local problem = tables.copy(fit.problem)
  problem.reduction = tables.copy(problem.reduction)
  local moved = core.values(problem.reduction.centre)
  for j, mean in ipairs(summarise(fit).means) do
    moved[j] = move(moved[j], mean)
  end
  problem.reduction.centre = core.vector(moved)
  return problem
end

---The fit's problem, had the means been taken from its columns. Its intercept is the value at those means.
---@param fit varsel.Fit
---@return varsel.Problem
function centres.with_origin_at_means(fit)
  return with_centres(fit, function(centre, mean)
    return centre - mean
  end)
end

---A Cox fit's problem, with the linear predictor 0 at the columns' means.
---@param fit varsel.Fit
---@return varsel.Problem
function centres.with_centre_at_means(fit)
  return with_centres(fit, function(_, mean)
    return mean
  end)
end

---@param fit varsel.Fit
---@return varsel.Vector by coefficient: its column's SD, or 1 for the intercept
function centres.spreads(fit)
  return core.vector(tables.joined({ 1 }, summarise(fit).sds))
end

return centres
