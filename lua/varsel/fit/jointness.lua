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

---@param log_cell number NaN if too small to find
---@return number
local function or_empty(log_cell)
  return log_cell == log_cell and log_cell or -math.huge
end

---@param a number
---@param b number
---@return number # log(e^a + e^b)
local function log_sum(a, b)
  local larger = math.max(a, b)
  if larger == -math.huge then
    return larger
  end
  return larger + math.log(math.exp(a - larger) + math.exp(b - larger))
end

---From the log probabilities of both terms, of each alone, and of neither.
---@type table<string, fun(both: number, first: number, second: number, neither: number): number>
local MEASURES = {
  ley_steel = function(both, first, second)
    -- A cell that is too small to find is as good as empty beside one that was found.
    local log_alone = log_sum(or_empty(first), or_empty(second))
    if log_alone > -math.huge then
      return math.exp(or_empty(both) - log_alone)
    end
    return math.exp(both - (first + second))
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

---Whether heredity keeps a term out of every model that lacks another.
---@param problem varsel.Problem
---@param term integer
---@param other integer
---@return boolean
local function needs(problem, term, other)
  local parents = problem.parents[term]
  if problem.heredity == "none" or not parents or #parents == 0 then
    return false
  end
  local lost = 0
  for _, parent in ipairs(parents) do
    if parent == other or needs(problem, parent, other) then
      lost = lost + 1
    end
  end
  return lost >= (problem.heredity == "weak" and #parents or 1)
end

---A cell that no sampled model falls in is NaN, too small to find, unless heredity empties it.
---@param self varsel.Fit
---@param terms integer[]
---@return varsel.PairCells
local function sampled_cells(self, terms)
  local both, only, neither = core.count_pairs(self.problem, model_average(self, SAMPLED_MODELS), terms)

  local function log_cell(cells, i, j)
    local probability = core.get(cells, i, j)
    return probability > 0 and math.log(probability) or NAN
  end

  local function log_alone(i, j)
    return needs(self.problem, terms[i], terms[j]) and -math.huge or log_cell(only, i, j)
  end

  return function(i, j)
    return log_cell(both, i, j), log_alone(i, j), log_alone(j, i), log_cell(neither, i, j)
  end
end

---Kept within what the fit's own inclusion probabilities allow, which a sample can overstep.
---@param log_both number NaN if too small to find
---@param first number
---@param second number
---@return number
local function joint(log_both, first, second)
  local both = math.exp(or_empty(log_both))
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
