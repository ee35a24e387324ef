-- The four probabilities of a pair of terms, from exact searches with terms forced in or out.

local core = require "varsel.core"
local exact = require "varsel.search.exact"
local fits = require "varsel.fit.class"
local tables = require "varsel.tables"

-- The estimated work, in seconds on one thread, that the searches for the terms share, and again
-- those for the pairs.
local SECONDS, MOST_TERMS = 20, 64

-- The models without a term that has this much off its cost have no mass that shows.
local BONUS = 2000

local NAN = math.abs(0 / 0)

---The log probabilities of both terms, of the first alone, of the second alone, and of neither.
---@alias varsel.PairCells fun(i: integer, j: integer): number, number, number, number

---@class varsel.Conditional
---@field term integer
---@field present boolean the term's rarer state
---@field log_probability number of that state
---@field inclusion number[] given that state

---@param self varsel.Fit
---@return number
local function tolerance_of(self)
  return math.max(self.search.tolerance or 0, exact.TOLERANCE)
end

---The log probability that the terms are in those states, and the inclusion probabilities then.
---@param self varsel.Fit
---@param states table<integer, boolean>
---@param seconds number
---@return number? log_probability nothing if the search would take longer
---@return number[] inclusion
local function search_given(self, states, seconds)
  local problem = tables.copy(self.problem)
  local costs = core.values(problem.cost or core.zeros(#self.design.terms, 1))
  for term, present in pairs(states) do
    costs[term] = present and costs[term] - BONUS or math.huge
  end
  problem.cost = core.vector(costs)
  local settings = exact.settings(self.search, 1)
  settings.tolerance = tolerance_of(self)
  settings.max_seconds = seconds
  local found = core.exact(problem, settings, fits.later_run(self))
  if not found then
    return nil, {}
  end
  local given = core.reweight(found, problem.log_prior)
  local log_probability = given.log_evidence - fits.posterior(self).log_evidence
  local inclusion = core.values(given.inclusion)
  for term, present in pairs(states) do
    if present then
      log_probability = inclusion[term] > 0.999 and log_probability - BONUS or -math.huge
    end
  end
  return log_probability, inclusion
end

---A cell is a share of a state's probability. Where that share is lost in the searches' tolerance,
---the cell gets a search of its own, and is NaN if that is too long.
---@param self varsel.Fit
---@param a varsel.Conditional the rarer
---@param b varsel.Conditional
---@param seconds number
---@return table<boolean, table<boolean, number>> cells by a's state and then b's
local function cells_of(self, a, b, seconds)
  local cells = { [true] = {}, [false] = {} }
  local resolution = math.min(1000 * tolerance_of(self), 1e-3)

  ---Fills a cell, and returns its log probability for the others to use.
  local function settle(a_state, b_state, log_whole, share)
    local log_cell
    if log_whole == -math.huge then
      log_cell = log_whole
    elseif share > resolution then
      log_cell = log_whole + math.log(share)
    else
      log_cell = search_given(self, { [a.term] = a_state, [b.term] = b_state }, seconds) or NAN
    end
    cells[a_state][b_state] = log_cell
    return log_cell == log_cell and log_cell or -math.huge
  end

  local b_in = a.inclusion[b.term]
  local both_rare = settle(a.present, b.present, a.log_probability, b.present and b_in or 1 - b_in)
  settle(a.present, not b.present, a.log_probability, b.present and 1 - b_in or b_in)
  local b_rare = settle(not a.present, b.present, b.log_probability, 1 - math.exp(both_rare - b.log_probability))
  settle(not a.present, not b.present, 0, 1 - math.exp(a.log_probability) - math.exp(b_rare))
  return cells
end

---@param self varsel.Fit
---@param terms integer[]
---@return varsel.PairCells? cells of the i-th and j-th of them; nothing if they are not to be had exactly
return function(self, terms)
  if self.found.method ~= "exact" or #terms > MOST_TERMS then
    return nil
  end
  local given = {}
  for i, term in ipairs(terms) do
    local present = core.get(fits.posterior(self).inclusion, term) <= 0.5
    local log_probability, inclusion = search_given(self, { [term] = present }, SECONDS / #terms)
    if not log_probability then
      return nil
    end
    given[i] = { term = term, present = present, log_probability = log_probability, inclusion = inclusion }
  end
  local seconds = SECONDS / math.max(#terms * (#terms - 1) / 2, 1)
  return function(i, j)
    if given[i].log_probability <= given[j].log_probability then
      local cells = cells_of(self, given[i], given[j], seconds)
      return cells[true][true], cells[true][false], cells[false][true], cells[false][false]
    end
    local cells = cells_of(self, given[j], given[i], seconds)
    return cells[true][true], cells[false][true], cells[true][false], cells[false][false]
  end
end
