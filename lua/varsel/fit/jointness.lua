-- Whether terms come into the model together, or stand in for one another.

local check = require "varsel.check"
local core = require "varsel.core"
local exact_cells = require "varsel.fit.pair_cells"
local fits = require "varsel.fit.class"
local frames = require "varsel.frame.class"
local model_average = require "varsel.fit.average"
local tables = require "varsel.tables"

---@class varsel.Fit
local Fit = fits.Fit

local DEFAULT_TERMS = 10
local MOST_TERMS = 1000
local SAMPLED_MODELS = 1 << 15
local NAN = math.abs(0 / 0)

---@alias varsel.Measure "ley_steel"|"doppelhofer_weeks"

local MEASURE_NAMES = { "ley_steel", "doppelhofer_weeks" }

---From the log probabilities of both terms, of each alone, and of neither.
---@type table<string, fun(both: number, first: number, second: number, neither: number): number>
local MEASURES = {
  ley_steel = function(both, first, second)
    local larger = math.max(first, second)
    local scaled_both = math.exp(both - larger)
    if larger == -math.huge then
      return scaled_both
    end
    return scaled_both / (math.exp(first - larger) + math.exp(second - larger))
  end,
  doppelhofer_weeks = function(both, first, second, neither)
    return both + neither - first - second
  end,
}

---@param value any
---@return string[]
local function measure_names(value)
  local names = value == nil and MEASURE_NAMES or check.names(value, "measure")
  for _, name in ipairs(names) do
    check.choice(name, "measure", MEASURE_NAMES)
  end
  return tables.unique(names)
end

---The named terms in the user's order, or else the most probable ones.
---@param self varsel.Fit
---@param names any
---@param inclusion number[]
---@return integer[]
local function chosen_terms(self, names, inclusion)
  local terms = {}
  if names == nil then
    local order = core.values(core.order(core.vector(inclusion), true))
    for place = 1, math.min(#order, DEFAULT_TERMS) do
      terms[place] = math.tointeger(order[place])
    end
    table.sort(terms)
    return terms
  end
  for place, name in ipairs(tables.unique(check.names(names, "terms"))) do
    terms[place] = fits.term_indices(self, { name })[1]
      or check.fail('"%s" is an `always` term, which is in every model; name candidates only', name)
  end
  if #terms > MOST_TERMS then
    check.fail("terms has %s names, but the limit is %s", #terms, MOST_TERMS)
  end
  return terms
end

---@param self varsel.Fit
---@param terms integer[]
---@return varsel.PairCells
local function sampled_cells(self, terms)
  local both, only, neither = core.count_pairs(self.problem, model_average(self, SAMPLED_MODELS), terms)
  local log, get = math.log, core.get
  return function(i, j)
    return log(get(both, i, j)), log(get(only, i, j)), log(get(only, j, i)), log(get(neither, i, j))
  end
end

---Kept within what the fit's own inclusion probabilities allow, which a sample can overstep.
---@param log_both number NaN if too small to find
---@param first number
---@param second number
---@return number
local function joint(log_both, first, second)
  local both = log_both == log_both and math.exp(log_both) or 0.0
  local least = first + second - 1
  return math.min(math.max(both, least), first, second)
end

---A row for each pair of terms: `first`, `second`, their `joint` inclusion probability, the measures, and
---the `method` that found them, "exact" or "sampled".
---@param options? { terms?: string[], measure?: varsel.Measure|varsel.Measure[] } by default, both measures for
---the 10 most probable terms
---@return varsel.Frame
function Fit:jointness(options)
  local given = check.options(options, { "terms", "measure" })
  local inclusion = core.values(fits.posterior(self).inclusion)
  local measures = measure_names(given.measure)
  local terms = chosen_terms(self, given.terms, inclusion)
  local cells = exact_cells(self, terms)
  local method = cells and "exact" or "sampled"
  cells = cells or sampled_cells(self, terms)
  local names = tables.joined({ "first", "second", "joint" }, measures, { "method" })
  local column = {}
  for _, name in ipairs(names) do
    column[name] = {}
  end
  for i = 1, #terms do
    for j = i + 1, #terms do
      local both, first, second, neither = cells(i, j)
      table.insert(column.first, self.design.terms[terms[i]])
      table.insert(column.second, self.design.terms[terms[j]])
      table.insert(column.joint, joint(both, inclusion[terms[i]], inclusion[terms[j]]))
      table.insert(column.method, method)
      for _, name in ipairs(measures) do
        local value = MEASURES[name](both, first, second, neither)
        table.insert(column[name], value == value and value or NAN)
      end
    end
    core.poll()
  end
  return frames.from_columns(names, tables.pick(column, names), { formats = { joint = 4 } })
end

return Fit
