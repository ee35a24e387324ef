-- Whether terms come into the model together, or stand in for one another.

local check = require "varsel.check"
local core = require "varsel.core"
local exact_cells = require "varsel.fit.pair_cells"
local fits = require "varsel.fit.class"
local frames = require "varsel.frame.class"
local model_average = require "varsel.fit.average"

---@class varsel.Fit
local Fit = fits.Fit

local DEFAULT_TERMS, MOST_TERMS, SAMPLED_MODELS, NAN = 10, 1000, 1 << 15, math.abs(0 / 0)

---@alias varsel.Measure "ley_steel"|"doppelhofer_weeks"

local MEASURE_NAMES = { "ley_steel", "doppelhofer_weeks" }

---From the log probabilities of both terms, of each alone, and of neither.
---@type table<string, fun(both: number, first: number, second: number, neither: number): number>
local MEASURES = {
  ley_steel = function(both, first, second)
    local larger = math.max(first, second)
    return larger == -math.huge and math.exp(both - larger)
      or math.exp(both - larger) / (math.exp(first - larger) + math.exp(second - larger))
  end,
  doppelhofer_weeks = function(both, first, second, neither)
    return both + neither - first - second
  end,
}

---@param value any
---@return string[]
local function measure_names(value)
  local names, seen = {}, {}
  for _, name in ipairs(value == nil and MEASURE_NAMES or check.names(value, "measure")) do
    names[#names + 1] = not seen[check.choice(name, "measure", MEASURE_NAMES)] and name or nil
    seen[name] = true
  end
  return names
end

---The named terms in the user's order, or else the most probable ones.
---@param self varsel.Fit
---@param names any
---@param inclusion number[]
---@return integer[]
local function chosen_terms(self, names, inclusion)
  local terms, seen = {}, {}
  if names == nil then
    for place, term in ipairs(core.values(core.order(core.vector(inclusion), true))) do
      terms[#terms + 1] = place <= DEFAULT_TERMS and math.tointeger(term) or nil
    end
    table.sort(terms)
    return terms
  end
  for _, name in ipairs(check.names(names, "terms")) do
    local term = fits.term_indices(self, { name })[1]
      or check.fail('"%s" is an `always` term, which is in every model; name candidates only', name)
    terms[#terms + 1], seen[term] = not seen[term] and term or nil, true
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
  return math.min(math.max(log_both == log_both and math.exp(log_both) or 0.0, first + second - 1), first, second)
end

---A row for each pair of terms: `first`, `second`, their `joint` inclusion probability, the measures, and
---the `method` that found them, "exact" or "sampled".
---@param options? { terms?: string[], measure?: varsel.Measure|varsel.Measure[] } by default, both measures for
---the 10 most probable terms
---@return varsel.Frame
function Fit:jointness(options)
  local given = check.options(options, { "terms", "measure" })
  local inclusion, measures = core.values(fits.posterior(self).inclusion), measure_names(given.measure)
  local terms = chosen_terms(self, given.terms, inclusion)
  local cells = exact_cells(self, terms)
  local method = cells and "exact" or "sampled"
  cells = cells or sampled_cells(self, terms)
  local names, columns = table.move(measures, 1, #measures, 4, { "first", "second", "joint" }), {}
  names[#names + 1] = "method"
  for c = 1, #names do
    columns[c] = {}
  end
  for i = 1, #terms do
    for j = i + 1, #terms do
      local row, both, first, second, neither = #columns[1] + 1, cells(i, j)
      columns[1][row], columns[2][row] = self.design.terms[terms[i]], self.design.terms[terms[j]]
      columns[3][row], columns[#names][row] = joint(both, inclusion[terms[i]], inclusion[terms[j]]), method
      for m, name in ipairs(measures) do
        local value = MEASURES[name](both, first, second, neither)
        columns[3 + m][row] = value == value and value or NAN
      end
    end
    core.poll()
  end
  return frames.from_columns(names, columns, { formats = { joint = 4 } })
end

return Fit
