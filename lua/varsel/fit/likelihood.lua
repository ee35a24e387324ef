-- What a likelihood other than the normal needs of a design (csrc/family/glm/glm.h): its rows, and the reduction
-- of the weighted least-squares problem that stands for it near the null model.

local check = require "varsel.check"
local core = require "varsel.core"
local tables = require "varsel.tables"
local text = require "varsel.text"

local likelihood = {}

local MOST_OBSERVATIONS = 1e14

-- Efron's rule visits each of the tied events that a weight stands for.
local MOST_ADDED_EVENTS = 1e6

-- A null model whose loss is below this fits every row.
local NO_LOSS = 1e-7

---The rows of a design, as its likelihood reads them.
---@class varsel.Observed: varsel.Observations
---@field cluster? varsel.Vector
---@field fixed varsel.Matrix[]
---@field columns varsel.Matrix[]

---@param vector varsel.Vector
---@return number
local function total(vector)
  local ones = core.elementwise("+", core.zeros(1, (core.shape(vector))), 1)
  return core.get(core.multiply(ones, vector), 1)
end

---@param a? varsel.Vector nil stands for ones
---@param b? varsel.Vector
---@return varsel.Vector?
local function product(a, b)
  return a and b and core.elementwise("*", a, b) or a or b
end

---@param blocks varsel.Matrix[]
---@param change fun(block: varsel.Matrix): varsel.Matrix
---@return varsel.Matrix[]
local function map_blocks(blocks, change)
  local changed = {}
  for b, block in ipairs(blocks) do
    changed[b] = change(block)
  end
  return changed
end

---@param observed varsel.Observed changed in place
---@param numbers varsel.Vector
local function keep_rows(observed, numbers)
  local function take(block)
    return core.take_rows(block, numbers)
  end
  for _, name in ipairs { "y", "weights", "offset", "time", "stratum", "cluster" } do
    observed[name] = observed[name] and take(observed[name])
  end
  observed.fixed = map_blocks(observed.fixed, take)
  observed.columns = map_blocks(observed.columns, take)
end

---@param observed varsel.Observed changed in place
---@param trials? varsel.Vector
local function count_trials(observed, trials)
  observed.y = product(observed.y, observed.weights) --[[@as varsel.Vector]]
  observed.weights = product(trials, observed.weights)
  if trials and core.find_value({ trials }, "zero") then
    keep_rows(observed, (core.complete_rows { rows = core.shape(trials), blocks = {}, weights = { trials } }))
  end
end

---@param observed varsel.Observed changed in place
local function form_risk_sets(observed)
  local added_events = observed.weights and total(core.elementwise("*", observed.y, observed.weights))
    - total(observed.y)
  if added_events and added_events > MOST_ADDED_EVENTS then
    check.fail("the weights add %s tied events, which is past the limit of %s", text.number(added_events),
      text.count(MOST_ADDED_EVENTS))
  end
  keep_rows(observed, core.order_by_risk(observed))
  if observed.stratum then
    local function level(block)
      return core.level_strata(observed, block)
    end
    observed.fixed = map_blocks(observed.fixed, level)
    observed.columns = map_blocks(observed.columns, level)
  end
end

---@param vector? varsel.Vector which may be a strided view of a host's memory
---@return varsel.Vector?
local function packed(vector)
  return vector and core.copy(vector)
end

---@param design varsel.Design
---@return varsel.Observed
function likelihood.observe(design)
  local observed = {
    family = design.family,
    y = packed(design.y),
    weights = packed(design.weights),
    offset = packed(design.offset),
    time = packed(design.time),
    stratum = packed(design.stratum),
    cluster = design.cluster,
    fixed = design.fixed,
    columns = design.columns,
  }
  if design.family == "binomial" then
    count_trials(observed, design.trials)
  elseif design.family == "cox" then
    form_risk_sets(observed)
  end
  return observed
end

---How many rows the same data would have with one trial to a row, and no weights.
---@param observed varsel.Observed
---@return integer
local function count_observations(observed)
  local count = observed.weights and total(observed.weights) or core.shape(observed.y)
  if count > MOST_OBSERVATIONS then
    check.fail("the trials and weights add up to %s, which is past the limit of %s", text.number(count),
      text.number(MOST_OBSERVATIONS))
  end
  return math.floor(count + 0.5)
end

---The weighted least-squares problem that stands for the likelihood near one model's fit.
---@class varsel.WorkingProblem
---@field weights varsel.Vector
---@field response varsel.Vector
---@field predictor fun(): varsel.Vector the model's, without the offset, and with padded rows
---@field alpha number the negative binomial's 1 / theta; otherwise 0

---@param observed varsel.Observed
---@param blocks varsel.Matrix[] the model's columns
---@param run varsel.RunOptions
---@return varsel.WorkingProblem? nil if the model fits every row
function likelihood.working_problem(observed, blocks, run)
  local data = { y = observed.y, weights = observed.weights, fixed = blocks, columns = {} }
  local reduction = core.reduce(data, run)
  local rows = tables.copy(observed) --[[@as varsel.LikelihoodRows]]
  rows.columns, rows.extent = core.standardise(data, { reduction = reduction }, run)
  local weights, response, loss, coefficients, alpha = core.working_problem(rows, reduction.k0, run)
  local function predictor()
    return core.multiply(rows.columns, coefficients)
  end
  return loss >= NO_LOSS and { weights = weights, response = response, predictor = predictor, alpha = alpha } or nil
end

---@param design varsel.Design of any family but the gaussian
---@param run varsel.RunOptions
---@return varsel.Reduction? reduction with `rows`; nil if the null model leaves nothing to explain
function likelihood.reduce(design, run)
  local observed = likelihood.observe(design)
  local rows = {
    family = observed.family,
    y = observed.y,
    weights = observed.weights,
    offset = observed.offset,
    time = observed.time,
    stratum = observed.stratum,
  }
  local observations = count_observations(observed)
  rows.sample_size = design.family == "cox" and math.floor(total(observed.y) + 0.5) or observations

  local null = likelihood.working_problem(observed, observed.fixed, run)
  if not null then
    return nil
  end

  local working = { y = null.response, weights = null.weights, fixed = observed.fixed, columns = observed.columns }
  local reduction = core.reduce(working, run)
  rows.columns, rows.extent = core.standardise(working, { reduction = reduction }, run)
  reduction.n = observations
  reduction.rows = rows
  return reduction
end

return likelihood
