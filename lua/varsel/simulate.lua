-- Regression data with a known truth: given slopes, or a model and slopes drawn from the priors.

local abilities = require "varsel.coef_prior.abilities"
local check = require "varsel.check"
local coef_prior = require "varsel.coef_prior.prior"
local core = require "varsel.core"
local frame = require "varsel.frame.class"
local matrix = require "varsel.matrix"
local model_prior = require "varsel.model_prior.prior"
local resolve = require "varsel.model_prior.resolve"
local rng = require "varsel.rng"
local runs = require "varsel.search.run"
local text = require "varsel.text"

local OPTIONS = { "n", "d", "correlation", "sigma", "rng", "beta", "model_prior", "coef_prior", "threads" }
local MOST_COLUMNS, MOST_VALUES = 1000000, 2000000000

---@class varsel.SimulateOptions
---@field n integer rows
---@field d? integer columns; as many as `beta` has by default
---@field correlation? number|varsel.Matrix|number[][] r, for r^|i - j|, or a matrix; 0 by default
---@field sigma? number the errors' standard deviation; 1 by default
---@field rng? varsel.Rng varsel.rng() by default
---@field beta? number[]|varsel.Matrix the first slopes; the rest are 0
---@field model_prior? varsel.ModelPrior
---@field coef_prior? varsel.CoefPrior
---@field threads? integer

---@class varsel.Simulation
---@field data varsel.Frame x1 to xd, and y
---@field terms string[] those in the true model
---@field beta number[] all d slopes

---@param value any
---@return number[]
local function read_beta(value)
  if matrix.is_matrix(value) and select(2, core.shape(value)) == 1 then
    value = core.values(value)
  end
  local beta = check.sequence(value, "beta")
  for j, slope in ipairs(beta) do
    check.number(slope, "beta[" .. j .. "]")
  end
  return beta
end

---@param value any
---@param d integer
---@return number|varsel.Matrix
local function read_correlation(value, d)
  if value == nil then
    return 0
  elseif type(value) ~= "table" and not matrix.is_matrix(value) then
    return check.number(value, "correlation", { above = -1, below = 1 })
  end
  local correlation = matrix.from(value, "correlation")
  local rows, columns = core.shape(correlation)
  if rows ~= d or columns ~= d then
    check.fail("correlation is %s x %s, but with d = %s it must be %s x %s", rows, columns, d, d, d)
  end
  return correlation
end

---Draws the model now, and returns the function that draws its slopes once there are columns.
---@param given table<string, any>
---@param n integer
---@param d integer
---@param generator varsel.Rng
---@return integer[] terms
---@return fun(x: varsel.Matrix): number[] slopes for errors of variance 1
local function draw_from_priors(given, n, d, generator)
  local on_models, on_slopes = given.model_prior, given.coef_prior
  on_slopes = on_slopes == nil and require("varsel.coef_prior").robust() or on_slopes
  on_models = on_models == nil and require("varsel.model_prior.default").by_size()
    or model_prior.class.open(on_models, "model_prior")
  on_slopes = coef_prior.class.open(on_slopes, "coef_prior")
  check.integer(n, "n", 3)
  if on_models.dilution then
    check.fail("model_prior is diluted, and true models cannot be drawn from such a prior; leave out :diluted()")
  end
  for _, term in ipairs(text.sorted_keys(on_models.costs or {})) do
    if not resolve.position(term, d) then
      check.fail("model_prior has a cost for %s, but the simulated terms are x1 to x%s", text.show(term), d)
    end
  end

  local resolved = coef_prior.resolve(on_slopes, { n = n, k0 = 1, d = d, columns = 0 })
  local can = abilities(resolved)
  if not can.draws_slopes then
    check.fail("coef_prior = %s scores models but is no prior to draw slopes from; use one such as robust() or g()",
      resolved.label)
  elseif not can.scores_wide_models and d > n - 2 then
    -- As in the posterior, a model that leaves no residual degree of freedom has no mass.
    on_models = model_prior.class.test(on_models:truncate(n - 2))
  end
  local terms = on_models:draw(d, generator)
  return terms, function(x)
    local dimensions = { n = n, k0 = 1, d = d, columns = #terms, only = #terms }
    local g_prior = can.scores_by_r2 and coef_prior.resolve(on_slopes, dimensions) or nil
    return core.values(core.simulate_slopes(rng.stream(generator), { x = x, terms = terms, g_prior = g_prior }))
  end
end

---@param x varsel.Matrix
---@param y varsel.Vector
---@param beta number[]
---@return varsel.Simulation
local function assemble(x, y, beta)
  local names, columns, terms = {}, {}, {}
  for j, slope in ipairs(beta) do
    names[j], columns[j] = "x" .. j, core.view(x, j)
    if slope ~= 0 then
      terms[#terms + 1] = names[j]
    end
    if j % 4096 == 0 then
      core.poll()
    end
  end
  names[#beta + 1] = "y"
  columns[#beta + 1] = y
  return { data = frame.from_columns(names, columns), terms = terms, beta = beta }
end

---@param options varsel.SimulateOptions
---@return varsel.Simulation
local function simulate(options)
  local given = check.options(options, OPTIONS)
  local from_priors = given.model_prior ~= nil or given.coef_prior ~= nil
  if from_priors == (given.beta ~= nil) then
    check.fail("give beta, or model_prior and coef_prior to draw it from" .. (from_priors and ", but not both" or ""))
  end
  local beta = from_priors and {} or read_beta(given.beta)
  local n = check.integer(given.n, "n", 1, MOST_VALUES)
  local d = given.d == nil and not from_priors and #beta or given.d
  d = check.integer(d, "d", 0, MOST_COLUMNS)
  if #beta > d then
    check.fail("beta has %s, but d = %s; it may have at most d", text.counted(#beta, "value"), d)
  elseif n * d > MOST_VALUES then
    check.fail("n = %s and d = %s make more than the limit of %s values", n, d, text.count(MOST_VALUES))
  end
  local correlation = read_correlation(given.correlation, d)
  local sigma = given.sigma == nil and 1 or check.number(given.sigma, "sigma", { at_least = 0 })
  local threads = runs.check_threads(given.threads)
  local generator = given.rng == nil and rng.new() or given.rng
  local stream = rng.stream(generator)

  local terms, draw_slopes = {}, nil
  if from_priors then
    check.number(sigma, "sigma", { above = 0 })
    terms, draw_slopes = draw_from_priors(given, n, d, generator)
  end
  local x = core.simulate_columns(stream, { n = n, d = d, correlation = correlation, threads = threads })
  for j = #beta + 1, d do
    beta[j] = 0
  end
  for i, slope in ipairs(draw_slopes and #terms > 0 and draw_slopes(x) or {}) do
    beta[terms[i]] = sigma * slope
  end
  local y = core.simulate_response(stream, { x = x, beta = core.vector(beta), sigma = sigma, threads = threads })
  return assemble(x, y, beta)
end

return simulate
