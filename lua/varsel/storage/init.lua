-- Between a fit and its saved form (docs/file-format.md).

local absorption = require "varsel.design.absorption"
local check = require "varsel.check"
local coef_priors = require "varsel.coef_prior.prior"
local core = require "varsel.core"
local designs = require "varsel.design"
local fault_in = require "varsel.storage.schema"
local fields = require "varsel.storage.fields"
local fits = require "varsel.fit.class"
local from_version1 = require "varsel.storage.version1"
local likelihood = require "varsel.storage.likelihood"
local own_determinants = require "varsel.fit.own_determinants"
local record = require "varsel.storage.record"
local saved_prior = require "varsel.model_prior.saved"
local searches = require "varsel.search.class"
local searching = require "varsel.fit.searching"
local shape = require "varsel.storage.shape"
local sources = require "varsel.storage.source"

local storage = {}

-- A sample this large is drawn from loaded chains, to see that they can give one.
local TRIAL_DRAWS = 16

---Tall data were compressed to a triangle, which their cross products determine. Otherwise z is the
---rows themselves, all but unchanged.
---@param fit varsel.Fit
---@param with_rows boolean
---@return table
local function freeze_reduction(fit, with_rows)
  local reduction = fit.problem.reduction
  if with_rows or not fits.has_rows(fit) then
    return fields.reduction.save(reduction, with_rows)
  end
  local kept = designs.scores_on_rows(fit.design) and likelihood.without_rows(fit) or reduction
  local saved = fields.reduction.save(kept, with_rows)
  local rows = reduction.rows and core.shape(reduction.rows.y) or reduction.n
  if core.shape(saved.z) >= rows - saved.k0 then
    saved.z = core.rotate_rows(saved.z)
  end
  return saved
end

---@param design varsel.Design
---@param with_rows boolean
---@return table
local function freeze_design(design, with_rows)
  local saved = fields.design.save(design, with_rows)
  if not with_rows then
    saved.response_means = designs.response_means(design)
  end
  if not with_rows and design.absorbed and design.y then
    saved.absorbed.cells = core.find_cells(absorption.own_levels(design))
  end
  return saved
end

---@param fit varsel.Fit
---@param with_rows boolean
---@return table
local function freeze(fit, with_rows)
  local problem = fit.problem
  return {
    written_by = require "varsel.version",
    seed = fit.seed,
    labels = fit.labels,
    seconds = fit.seconds,
    design = freeze_design(fit.design, with_rows),
    source = fit.source and sources.freeze(fit.source, fit.design, with_rows),
    reduction = freeze_reduction(fit, with_rows),
    model_prior = saved_prior.freeze(fit.model_prior, fit.design),
    log_prior = problem.log_prior,
    first_order = problem.first_order,
    cost = problem.cost,
    coef_prior = fields.coef_prior.save(problem.coef_prior, with_rows),
    coef_call = fit.coef_prior and fit.coef_prior.call,
    search = fit.search,
    found = fields.found.save(fit.found, with_rows),
  }
end

---@param fit varsel.Fit
---@param with_rows boolean
---@param path? string
---@return string bytes if there is no path
function storage.write(fit, with_rows, path)
  local saved = freeze(fit, with_rows)
  local fault = fault_in(saved)
  if fault then
    check.fail("this fit could not be loaded again, since %s", fault)
  end
  local bytes, matrices = record.encode(saved)
  return core.write_archive(bytes, matrices, path)
end

---@param saved table that agrees with the schema
---@return varsel.Fit
local function thaw(saved)
  local design = fields.design.load(saved.design)
  local call = saved.coef_call
  local problem = {
    reduction = fields.reduction.load(saved.reduction),
    widths = design.widths,
    parents = design.parents,
    heredity = design.heredity,
    coef_prior = fields.coef_prior.load(saved.coef_prior),
    log_prior = saved.log_prior,
    first_order = saved.first_order,
    cost = saved.cost,
    dilution = saved.model_prior.dilution,
  }
  problem.own_log_determinant = own_determinants(problem)
  return fits.class.new {
    design = design,
    source = saved.source and sources.thaw(saved.source),
    problem = problem,
    model_prior = saved_prior.thaw(saved.model_prior),
    coef_prior = call and coef_priors.class.test(require("varsel.coef_prior")[call.name](call.options)),
    search = searches.class.new(saved.search),
    seed = saved.seed,
    labels = saved.labels,
    seconds = saved.seconds,
    run = { progress = true },
    cache = {},
  }
end

local POSTERIOR = shape.having { log_evidence = shape.number(), inclusion = shape.shares(), size_pmf = shape.shares() }

---Totals that are each in range can still add up to nonsense.
---@param fit varsel.Fit
---@return boolean
local function has_answers(fit)
  local method = fit.found.method
  return not POSTERIOR(fit.posterior) and core.top(fit.found, fit.problem.log_prior, 1)[1] ~= nil
    and (method == "exact" or not shape.shares()(searches.engine(method).average(fit, TRIAL_DRAWS).sample.weights))
end

---@param source string the bytes, or a path
---@param is_path boolean
---@return varsel.Fit fields that are not yet sealed
function storage.read(source, is_path)
  local name = is_path and '"' .. source .. '"' or "the string"
  local function refuse(reason)
    check.fail("%s is damaged: %s", name, reason)
  end
  local bytes, matrices, version = core.read_archive(source, name, is_path)
  local saved = record.decode(bytes, matrices, refuse)
  local fault = version == 1 and from_version1(saved) or fault_in(saved)
  if fault then
    refuse(fault)
  end
  local fit = thaw(saved)
  if designs.scores_on_rows(fit.design) and fits.has_rows(fit) and not likelihood.restore_rows(fit) then
    refuse "its rows are not those of its search"
  end
  searching.adopt(fit, fields.found.load(saved.found))
  if fit.posterior and not has_answers(fit) then
    refuse "what its search found is no posterior"
  end
  return fit
end

---@param path any
---@return varsel.Fit
function storage.load(path)
  return fits.class.seal(storage.read(check.path(path), true))
end

---@param bytes any
---@return varsel.Fit
function storage.load_bytes(bytes)
  return fits.class.seal(storage.read(check.type(bytes, "bytes", "string"), false))
end

return storage
