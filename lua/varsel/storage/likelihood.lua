-- What saving, loading and merging do for a fit outside the gaussian family, whose reduction does not stand for
-- its rows.

local adequacy = require "varsel.fit.adequacy"
local core = require "varsel.core"
local fits = require "varsel.fit.class"
local likelihood = require "varsel.fit.likelihood"
local median = require "varsel.fit.median"
local model_scores = require "varsel.fit.model_scores"
local tables = require "varsel.tables"

local stored = {}

---The reduction for a file without the rows, with the answers that only they can give.
---@param fit varsel.Fit with its rows
---@return varsel.Reduction
function stored.without_rows(fit)
  local lists = core.list_models(fit.found.best)
  if fit.posterior then
    lists[#lists + 1] = median.of(fit).terms
  end
  local reduction = tables.copy(fit.problem.reduction)
  reduction.scores = model_scores.keep(fit.problem, lists)
  reduction.adequacy = adequacy.of(fit)
  return reduction
end

---Makes a loaded fit's reduction again, since the rows that its likelihood reads must suit it to the last bit.
---@param fit varsel.Fit with its rows
---@return boolean agrees whether those rows pose the problem that was saved
function stored.restore_rows(fit)
  local problem = fit.problem
  local saved = problem.reduction
  local reduction = likelihood.reduce(fit.design, fits.later_run(fit))
  if not reduction or core.get(reduction.length, (core.shape(reduction.length))) == 0 then
    return false
  end
  problem.reduction = reduction
  return reduction.n == saved.n and reduction.k0 == saved.k0 and reduction.rows.sample_size == problem.coef_prior.n
end

---The problem of merged parts, with all that they kept.
---@param parts varsel.Fit[] without rows
---@param found varsel.Found of them all
---@return varsel.Problem
function stored.merged_problem(parts, found)
  local problem = tables.copy(parts[1].problem)
  local reduction = tables.copy(problem.reduction)
  local best = core.top(found, problem.log_prior, 1)[1]
  local scores = {}
  for place, part in ipairs(parts) do
    local own = part.problem.reduction
    scores[place] = own.scores
    if own.adequacy and best and table.concat(own.adequacy.terms, " ") == table.concat(best, " ") then
      reduction.adequacy = own.adequacy
    end
  end
  reduction.scores = model_scores.join(scores)
  problem.reduction = reduction
  return problem
end

return stored
