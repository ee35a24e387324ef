-- The problem that a fit's design and priors pose, which is all that a search sees (csrc/model/problem.h).

local absorption = require "varsel.design.absorption"
local check = require "varsel.check"
local clusters = require "varsel.fit.clusters"
local coef_priors = require "varsel.coef_prior.prior"
local core = require "varsel.core"
local designs = require "varsel.design"
local fits = require "varsel.fit.class"
local fixed_effects = require "varsel.fit.fixed_effects"
local likelihood = require "varsel.fit.likelihood"
local model_priors = require "varsel.model_prior.prior"
local own_determinants = require "varsel.fit.own_determinants"
local runs = require "varsel.search.run"
local text = require "varsel.text"

local problem = {}

---@param design varsel.Design
---@param run varsel.RunOptions
---@return varsel.Reduction?
local function reduce_linear(design, run)
  if design.root then
    return core.reduce_root(design.root, run)
  end
  local y = design.offset and core.elementwise("-", design.y, design.offset) or design.y
  local rows = { y = y, weights = design.weights, fixed = design.fixed, columns = design.columns }
  if not design.cluster then
    local reduction = absorption.reduce(design, rows, run)
    fixed_effects.require_degrees(design, reduction)
    return reduction
  end
  rows.codes, rows.count = clusters.encode(design.cluster)
  clusters.check_size(design, rows.count)
  return clusters.reduce(design, rows, run)
end

---What the likelihood needs of the data.
---@param fit varsel.Fit
---@return varsel.Reduction
local function reduce(fit)
  -- A user's `progress` function could change the data while they are read.
  local run = runs.outside_search(fit.run)
  local design = fit.design
  local reduce_likelihood = design.cluster and require "varsel.fit.clustered_likelihood" or likelihood.reduce
  local reduction = (design.family and reduce_likelihood or reduce_linear)(design, run)
  if not reduction or core.get(reduction.length, (core.shape(reduction.length))) == 0 then
    return check.fail("the response %s is %s, so there is nothing to explain", text.show(design.response),
      #design.always > 0 and "constant, or fitted exactly by the `always` terms" or "constant")
  end
  return reduction
end

---@param fit varsel.Fit
---@param reduction varsel.Reduction
---@return varsel.ResolvedCoefPrior
local function resolve_coef_prior(fit, reduction)
  local design = fit.design
  if designs.scores_on_rows(design) then
    fits.require_rows(fit, "outside the gaussian family, another coefficient prior")
  end
  local dimensions = { n = reduction.n, k0 = reduction.k0, d = #design.terms, columns = #design.column_names }
  dimensions.test_based_n = reduction.rows and reduction.rows.sample_size
  local resolved = coef_priors.resolve(fit.coef_prior, dimensions)
  fixed_effects.refuse_wide_models(reduction, resolved)
  return resolved
end

---@param fit varsel.Fit
---@return varsel.Vector?
local function cost_by_term(fit)
  local costs = fit.model_prior.costs
  if not costs then
    return nil
  end
  fits.term_indices(fit, text.sorted_keys(costs)) -- raises at a name that is no term
  local values = {}
  for index, name in ipairs(fit.design.terms) do
    values[index] = costs[name] or 0
  end
  return core.vector(values)
end

---@param fit varsel.Fit with its settings and design
---@param known { reduction?: varsel.Reduction, coef_prior?: varsel.ResolvedCoefPrior } from a fit to the same design
---@return varsel.Problem
function problem.pose(fit, known)
  local design = fit.design
  local reduction = known.reduction or reduce(fit)
  if not known.coef_prior and not fit.coef_prior then
    check.fail("a loaded fit knows its coefficient prior only for the saved rows; give coef_prior again")
  end
  local log_prior, first_order = model_priors.tables(fit.model_prior, design)
  local posed = {
    reduction = reduction,
    widths = design.widths,
    parents = design.parents,
    heredity = design.heredity,
    coef_prior = known.coef_prior or resolve_coef_prior(fit, reduction),
    log_prior = log_prior,
    first_order = first_order,
    cost = cost_by_term(fit),
    dilution = fit.model_prior.dilution,
  }
  posed.own_log_determinant = own_determinants(posed)
  return posed
end

return problem
