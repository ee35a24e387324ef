-- Whether terms come into the model together, or stand in for one another.

local check = require "varsel.check"
local core = require "varsel.core"
local estimators = require "varsel.fit.estimators"
local exact = require "varsel.search.exact"
local fits = require "varsel.fit.class"
local frames = require "varsel.frame.class"

---@class varsel.Fit
local Fit = fits.Fit

local DEFAULT_TERMS, MOST_TERMS, NAN = 10, 1000, math.abs(0 / 0)

-- The estimated work, in seconds on one thread, that each further exact search may take.
local SEARCH_SECONDS = 2

-- A cost that leaves the models without a term no mass that shows, beyond that of their own odds.
local FORCING_COST = 60

---@alias varsel.Measure "ley_steel"|"doppelhofer_weeks"

local MEASURE_NAMES = { "ley_steel", "doppelhofer_weeks" }

---From the probabilities of both terms, of each alone, and of neither.
---@type table<string, fun(both: number, first: number, second: number, neither: number): number>
local MEASURES = {
  ley_steel = function(both, first, second)
    return both / (first + second)
  end,
  doppelhofer_weeks = function(both, first, second, neither)
    return math.log(both) + math.log(neither) - math.log(first) - math.log(second)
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

---The posterior given the rarer state of a term, in which its pairs' small cells lose no digits.
---@class varsel.Conditional
---@field present boolean that state
---@field probability number of that state
---@field inclusion number[]

---One more exact search, with the term forced in or out by its cost.
---@param self varsel.Fit
---@param term integer
---@param probability number of inclusion
---@return varsel.Conditional? nothing if the search would take too long
local function condition_on(self, term, probability)
  local problem, costs, present = {}, {}, probability <= 0.5
  if probability == 0 then
    return { present = true, probability = 0.0, inclusion = core.values(fits.posterior(self).inclusion) }
  end
  for key, value in pairs(self.problem) do
    problem[key] = value
  end
  for index = 1, #self.design.terms do
    costs[index] = problem.cost and core.get(problem.cost, index) or 0
  end
  local bonus = FORCING_COST - math.log(probability)
  costs[term] = present and costs[term] - bonus or math.huge
  problem.cost = core.vector(costs)
  local settings = exact.settings({ tolerance = self.search.tolerance }, 1)
  settings.max_seconds = SEARCH_SECONDS
  local found = core.exact(problem, settings, estimators.run(self))
  local given = found and core.reweight(found, problem.log_prior)
  return given and {
    present = present,
    probability = math.exp(given.log_evidence - fits.posterior(self).log_evidence - (present and bonus or 0)),
    inclusion = core.values(given.inclusion),
  }
end

---@param self varsel.Fit
---@param terms integer[]
---@param inclusion number[]
---@return table<integer, varsel.Conditional>? by term; nothing unless all are to be had
local function exact_conditionals(self, terms, inclusion)
  local known = self.cache.conditionals or {}
  self.cache.conditionals = known
  for _, term in ipairs(terms) do
    if known[term] == nil then
      known[term] = self.found.method == "exact" and condition_on(self, term, inclusion[term]) or false
    end
    if not known[term] then
      return nil
    end
  end
  return known
end

---Rare and common are each term's own states. Of the two ways to the cell where both are rare,
---that from the rarer term is the more accurate; the other cells are then what is left.
---@param a varsel.Conditional
---@param b varsel.Conditional
---@param i integer a's term
---@param j integer b's term
---@return number both, number first, number second, number neither
local function exact_cells(a, b, i, j)
  if b.probability < a.probability then
    local both, second, first, neither = exact_cells(b, a, j, i)
    return both, first, second, neither
  end
  local b_in = a.probability > 0 and math.min(a.inclusion[j], 1) or 0
  local b_rare = b.present and b_in or 1 - b_in
  local rare = a.probability * b_rare
  local cells = { [true] = {}, [false] = {} }
  cells[a.present][b.present] = rare
  cells[a.present][not b.present] = a.probability * (b.present and 1 - b_in or b_in)
  local left = b.probability - rare
  cells[not a.present][b.present] = left > 1e-9 * b.probability and left or 0
  cells[not a.present][not b.present] = math.max(1 - a.probability - left, 0)
  return cells[true][true], cells[true][false], cells[false][true], cells[false][false]
end

---@param self varsel.Fit
---@param terms integer[]
---@param inclusion number[]
---@return fun(i: integer, j: integer): number, number, number, number cells of the i-th and j-th terms
---@return string method
local function pair_cells(self, terms, inclusion)
  local given = exact_conditionals(self, #terms > 1 and terms or {}, inclusion)
  if given then
    return function(i, j)
      return exact_cells(given[terms[i]], given[terms[j]], terms[i], terms[j])
    end, "exact"
  end
  local both, only, neither = core.count_pairs(self.problem, estimators.average(self, 1 << 15), terms)
  return function(i, j)
    return core.get(both, i, j), core.get(only, i, j), core.get(only, j, i), core.get(neither, i, j)
  end, "sampled"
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
  local cells, method = pair_cells(self, terms, inclusion)
  local names, columns = table.move(measures, 1, #measures, 4, { "first", "second", "joint" }), {}
  names[#names + 1] = "method"
  for c = 1, #names do
    columns[c] = {}
  end
  for i = 1, #terms do
    for j = i + 1, #terms do
      local row, both, first, second, neither = #columns[1] + 1, cells(i, j)
      columns[1][row], columns[2][row] = self.design.terms[terms[i]], self.design.terms[terms[j]]
      columns[3][row], columns[#names][row] = math.min(both, 1.0), method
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
