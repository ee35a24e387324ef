-- From options to a fit: the work of `varsel.select` and `fit:with`.

local check = require "varsel.check"
local coef_priors = require "varsel.coef_prior.prior"
local core = require "varsel.core"
local default_prior = require "varsel.model_prior.default"
local designs = require "varsel.design"
local fits = require "varsel.fit.class"
local model_priors = require "varsel.model_prior.prior"
local searches = require "varsel.search.class"
local text = require "varsel.text"

local build = {}

local DEFAULT_SEED, KEPT_MODELS, MOST_THREADS = 1, 100, 1024

local OPTIONS = { "model_prior", "coef_prior", "search", "seed", "threads", "progress", "instruction_set" }
table.move(designs.OPTIONS, 1, #designs.OPTIONS, #OPTIONS + 1, OPTIONS)

---What `select` changes: a fit with no data yet.
local DEFAULTS = {
  coef_prior = coef_priors.class.test(require("varsel.coef_prior").robust()),
  search = searches.class.test(require("varsel.search").auto()),
  seed = DEFAULT_SEED,
  run = { progress = true },
  source = {},
}

---@param given table<string, any>
---@param old varsel.RunOptions
---@return varsel.RunOptions
local function run_options(given, old)
  local run = { threads = old.threads, progress = old.progress, instruction_set = old.instruction_set }
  if given.threads ~= nil then
    run.threads = check.integer(given.threads, "threads", 1, MOST_THREADS)
  end
  if given.instruction_set ~= nil then
    run.instruction_set = check.choice(given.instruction_set, "instruction_set", core.instruction_sets())
  end
  if given.progress ~= nil then
    local is_valid = type(given.progress) == "boolean" or type(given.progress) == "function"
    run.progress = is_valid and given.progress
    if not is_valid then
      check.reject(given.progress, "progress", "a function(share), true or false")
    end
  end
  return run
end

---Whether new data would meet weights that were listed for the old rows.
---@param given table<string, any>
---@param source table<string, any>
---@return boolean
local function strands_weights(given, source)
  local is_listed = source.weights ~= nil and type(source.weights) ~= "string"
  local has_new_rows = given.data ~= nil and not rawequal(given.data, source.data)
  return is_listed and has_new_rows and given.weights == nil
end

---What new data take over from the old fit. Only a frame is kept whole; otherwise the design still
---knows its names and `always` terms, but its weights belong to rows that may be gone.
---@param given table<string, any>
---@param old table
---@return table<string, any>
local function inheritance(given, old)
  if not old.design or (old.source and given.x == nil) then
    if strands_weights(given, old.source) then
      check.fail("this fit's weights are a list that belongs to its old rows, so give weights for the new data too")
    end
    return old.source
  elseif given.x == nil and given.data == nil then
    return {}
  elseif old.design.weights and given.weights == nil then
    check.fail("this fit has weights, so give weights for the new data too")
  end
  local design = old.design
  return { always = design.always[1] and design.always, names = given.x ~= nil and design.recipe.names or nil }
end

---The options for a new design, or nil if the old one serves.
---@param given table<string, any>
---@param old table
---@return table<string, any>?
local function design_options(given, old)
  local options, changed = {}, not old.design
  local inherited = inheritance(given, old)
  for _, name in ipairs(designs.OPTIONS) do
    changed = changed or given[name] ~= nil
    options[name] = given[name]
    if given[name] == nil then
      options[name] = inherited[name]
    end
  end
  if changed and old.design and options.data == nil and options.x == nil then
    check.fail("to change the terms or rows of a loaded fit, or of one made from x and y, give its data again")
  end
  if type(options.data) == "table" then -- which its owner may change later, unlike a frame
    options.data = require("varsel.frame.class").class.seal(require("varsel.frame").open(options.data, "data"))
  end
  return changed and options or nil
end

---Frames never change, so a design made from one can be made again; lists are copied to match.
---@param options table<string, any>
---@return table<string, any>?
local function lasting(options)
  for _, name in ipairs { "always", "weights" } do
    local value = options[name]
    options[name] = type(value) == "table" and table.move(value, 1, #value, 1, {})
      or type(value) == "userdata" and core.view(value --[[@as varsel.Matrix]])
      or value
  end
  return options.data ~= nil and options or nil
end

---@param design varsel.Design
---@param run varsel.RunOptions
---@return varsel.Reduction
function build.reduce(design, run)
  local reduction = core.reduce(design, {
    threads = run.threads, instruction_set = run.instruction_set,
    progress = run.progress == true, -- a user's function could change the data while they are read
  })
  if core.get(reduction.length, (core.shape(reduction.length))) == 0 then
    check.fail("the response %s is %s, so there is nothing to explain", text.show(design.response),
      reduction.k0 > 1 and "constant, or fitted exactly by the `always` terms" or "constant")
  end
  return reduction
end

---@param self varsel.Fit
---@return varsel.Vector?
local function cost_by_term(self)
  local costs = model_priors.costs(self.model_prior)
  if not costs then
    return nil
  end
  local values = {}
  for index, name in ipairs(self.design.terms) do
    values[index] = costs[name] or 0
  end
  fits.term_indices(self, text.sorted_keys(costs))
  return core.vector(values)
end

---@param a? table<string, number>
---@param b? table<string, number>
---@return boolean
local function same_costs(a, b)
  a, b = a or {}, b or {}
  for _, costs in ipairs { a, b } do
    for term in pairs(costs) do
      if (a[term] or 0) ~= (b[term] or 0) then
        return false
      end
    end
  end
  return true
end

---@param a? varsel.Vector
---@param b? varsel.Vector
---@return boolean
local function same_vector(a, b)
  if a == nil or b == nil then
    return a == b
  end
  return core.to_bytes(a) == core.to_bytes(b)
end

---The problem that a fit's design and priors pose. After `varsel.load` the coefficient prior is
---known only as resolved for the saved data, which is then all that `old` can offer.
---@param self varsel.Fit
---@param reduction varsel.Reduction
---@param resolved? varsel.ResolvedCoefPrior
---@return varsel.Problem
function build.problem(self, reduction, resolved)
  local design = self.design
  if not resolved and not self.coef_prior then
    check.fail("a loaded fit knows its coefficient prior only for the saved rows; give coef_prior again")
  end
  local log_prior, first_order = model_priors.tables(self.model_prior, design)
  return {
    reduction = reduction,
    widths = design.widths,
    parents = design.parents,
    heredity = design.heredity,
    coef_prior = resolved or coef_priors.resolve(self.coef_prior, {
      n = reduction.n, k0 = reduction.k0, d = #design.terms, columns = #design.column_names,
    }),
    log_prior = log_prior,
    first_order = first_order,
    cost = cost_by_term(self),
  }
end

---Runs the fit's search on its problem.
---@param self varsel.Fit
---@param keep? integer best models of each size
---@return varsel.Found
function build.search(self, keep)
  local context = {
    seed = self.seed, keep = keep or KEPT_MODELS, run = self.run,
    terms = self.design.terms, always = self.design.always,
  }
  return searches.engine(self.search.kind).run(self.search, self.problem, context)
end

---Gives the fit what a search found, and the posterior that follows.
---@param self varsel.Fit
---@param found varsel.Found
function build.adopt(self, found)
  self.found = found
  if (self.search.shards or 1) == 1 then
    self.posterior = searches.engine(found.method).reweight(self.search, found, self.problem)
    if self.posterior.log_evidence == -math.huge then
      check.fail("no model has any mass: each one that the model prior allows is singular, breaks heredity, "
        .. "or has too many columns for %s rows", self.problem.reduction.n)
    end
  end
end

---Takes over the old fit's search, if reweighting it is as accurate as searching again. Costs and a
---prior by order are inside each model's weight, so they must be the same.
---@param self varsel.Fit
---@param old varsel.Fit
---@return boolean
local function reweight(self, old)
  local same = old.posterior and self.problem.coef_prior == old.problem.coef_prior
    and self.search == old.search and self.seed == old.seed
    and self.run.instruction_set == old.run.instruction_set
    and same_vector(self.problem.first_order, old.problem.first_order)
    and same_costs(model_priors.costs(self.model_prior), model_priors.costs(old.model_prior))
  if not same then
    return false
  end
  local posterior, accurate = searches.engine(old.found.method).reweight(self.search, old.found, self.problem)
  if accurate and posterior.log_evidence > -math.huge then
    self.found, self.posterior = old.found, posterior
  end
  return self.found ~= nil
end

---@param value any
---@param class varsel.Class
---@param name string
---@return any
local function opened(value, class, name)
  return value ~= nil and class.open(value, name) or nil
end

---A fit like `old` but for the given options. A `design` replaces the old one outright.
---@param options any as users write them
---@param old? varsel.Fit
---@param design? varsel.Design
---@return varsel.Fit fields that are not yet sealed
function build.fit(options, old, design)
  local started = core.now()
  local given = check.options(options, OPTIONS)
  old = old or DEFAULTS --[[@as varsel.Fit]]
  local self = fits.class.new {
    model_prior = opened(given.model_prior, model_priors.class, "model_prior") or old.model_prior,
    coef_prior = opened(given.coef_prior, coef_priors.class, "coef_prior") or old.coef_prior,
    search = opened(given.search, searches.class, "search") or old.search,
    seed = given.seed ~= nil and check.integer(given.seed, "seed") or old.seed,
    run = run_options(given, old.run),
    design = design or old.design,
    source = not design and old.source or nil,
    cache = {},
  }
  local new_options = design_options(given, old)
  if new_options then
    self.design, self.source = designs.build(new_options), lasting(new_options)
  end
  if not self.model_prior or self.model_prior.is_default and self.design ~= old.design then
    self.model_prior = default_prior.for_design(self.design)
  end
  if self.design == old.design then
    self.problem = build.problem(self, old.problem.reduction, given.coef_prior == nil and old.problem.coef_prior or nil)
  else
    self.problem = build.problem(self, build.reduce(self.design, self.run))
  end
  if not reweight(self, old) then
    build.adopt(self, build.search(self))
  end
  self.seconds = core.now() - started
  if type(self.run.progress) == "function" then
    self.run.progress(1.0)
  end
  return self
end

return build
