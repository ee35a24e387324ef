-- From options to a fit: the work of `varsel.select` and `fit:with`. Each step has a file of its own.

local core = require "varsel.core"
local default_prior = require "varsel.model_prior.default"
local designs = require "varsel.design"
local fits = require "varsel.fit.class"
local labels = require "varsel.fit.labels"
local options = require "varsel.fit.options"
local problem = require "varsel.fit.problem"
local searching = require "varsel.fit.searching"
local source = require "varsel.fit.source"

local build = {}

---@param fit varsel.Fit
---@param given table<string, any>
---@param old? varsel.Fit
local function choose_design(fit, given, old)
  if old and source.changes_only_family(given, old) then
    fit.design = designs.in_family(old.design, given.family)
    return
  end
  local design_options = source.design_options(given, old)
  if design_options then
    fit.design = designs.build(design_options)
    fit.source = source.keep(design_options)
  elseif old then
    fit.design = old.design
    fit.source = old.source
  end
end

---A fit like `old` but for the given options.
---@param written any the options as users write them
---@param old? varsel.Fit
---@param design? varsel.Design in place of any that the options or the old fit would give
---@return varsel.Fit fields that are not yet sealed
function build.fit(written, old, design)
  local started = core.now()
  local given = options.check_names(written)
  local fit = fits.class.new(options.settings(given, old))
  fit.cache = {}

  fit.design = design
  if not design then
    choose_design(fit, given, old)
  end
  if given.labels ~= nil then
    labels.refuse_unknown(fit)
  end

  local known = {}
  if old and fit.design == old.design then
    known.reduction = old.problem.reduction
    known.coef_prior = given.coef_prior == nil and old.problem.coef_prior or nil
  elseif not fit.model_prior or fit.model_prior.is_default then
    fit.model_prior = default_prior.for_design(fit.design)
  end
  fit.problem = problem.pose(fit, known)
  searching.find_posterior(fit, old)

  fit.seconds = core.now() - started
  if type(fit.run.progress) == "function" then
    fit.run.progress(1.0)
  end
  return fit
end

return build
