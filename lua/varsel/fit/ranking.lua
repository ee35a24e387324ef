-- How well predictions put rows in order.

local core = require "varsel.core"

local ranking = {}

local POLL_ROWS = 1 << 12
local NAN = math.abs(0 / 0)

---Calls `visit` with each run of rows that have the same value, from the least value to the greatest.
---@param rows integer[]
---@param values number[] by row
---@param visit fun(tied: integer[])
local function each_tie(rows, values, visit)
  local own = {}
  for i, row in ipairs(rows) do
    own[i] = values[row]
  end
  local order = core.values(core.order(core.vector(own)))
  local tied = {}
  for i, place in ipairs(order) do
    tied[#tied + 1] = rows[place]
    if i == #order or own[order[i + 1]] ~= own[place] then
      visit(tied)
      tied = {}
    end
    if i % POLL_ROWS == 0 then
      core.poll()
    end
  end
end

ranking.each_tie = each_tie

---The chance that a success has a higher prediction than a failure. Ties count half.
---@param rows integer[] those that count
---@param observed varsel.Outcomes
---@param predicted number[]
---@return number NaN without both successes and failures
function ranking.auc(rows, observed, predicted)
  local successes, failures, ordered = 0.0, 0.0, 0.0
  each_tie(rows, predicted, function(tied)
    local tied_successes, tied_failures = 0.0, 0.0
    for _, row in ipairs(tied) do
      tied_successes = tied_successes + observed.count[row] * observed.y[row]
      tied_failures = tied_failures + observed.count[row] * (1 - observed.y[row])
    end
    ordered = ordered + tied_successes * (failures + tied_failures / 2)
    successes = successes + tied_successes
    failures = failures + tied_failures
  end)
  return successes * failures > 0 and ordered / (successes * failures) or NAN
end

---Calls `visit` with each stratum's rows.
---@param rows integer[]
---@param observed varsel.Outcomes
---@param visit fun(rows: integer[])
local function each_stratum(rows, observed, visit)
  if observed.stratum then
    each_tie(rows, observed.stratum, visit)
  else
    visit(rows)
  end
end

---@param times number[]
---@return number[] values that rise as the times fall
local function backwards(times)
  return core.values(core.elementwise("-", 0, core.vector(times)))
end

---A Fenwick tree holds counts by rank, and sums those up to any rank in logarithmic time.
---@param tree number[]
---@param rank integer
---@param count number
local function add_at(tree, rank, count)
  while rank <= #tree do
    tree[rank] = tree[rank] + count
    rank = rank + (rank & -rank)
  end
end

---@param tree number[]
---@param rank integer
---@return number
local function sum_up_to(tree, rank)
  local sum = 0.0
  while rank > 0 do
    sum = sum + tree[rank]
    rank = rank & (rank - 1)
  end
  return sum
end

---Harrell's: among pairs in one stratum where one is known to fail first, the share in which that one has the higher
---prediction. Ties count half. A row that is censored at the time of an event outlives it.
---@param rows integer[] those that count
---@param observed varsel.Outcomes
---@param predicted number[]
---@return number NaN without such pairs
function ranking.concordance(rows, observed, predicted)
  local lateness = backwards(observed.time)
  local count = observed.count
  local comparable, ordered = 0.0, 0.0
  each_stratum(rows, observed, function(own)
    local rank, outliving = {}, {}
    each_tie(own, predicted, function(tied)
      outliving[#outliving + 1] = 0.0
      for _, row in ipairs(tied) do
        rank[row] = #outliving
      end
    end)
    each_tie(own, lateness, function(tied)
      local events = {}
      for _, row in ipairs(tied) do
        if observed.y[row] == 0 then
          add_at(outliving, rank[row], count[row])
        else
          events[#events + 1] = row
        end
      end
      for _, row in ipairs(events) do
        comparable = comparable + count[row] * sum_up_to(outliving, #outliving)
        ordered = ordered + count[row] * (sum_up_to(outliving, rank[row] - 1) + sum_up_to(outliving, rank[row])) / 2
      end
      for _, row in ipairs(events) do
        add_at(outliving, rank[row], count[row])
      end
    end)
  end)
  return comparable > 0 and ordered / comparable or NAN
end

---Breslow's log partial likelihood of these rows, for each event.
---@param rows integer[] those that count
---@param observed varsel.Outcomes
---@param hazard_ratio number[]
---@return number NaN without events
function ranking.partial_log_score(rows, observed, hazard_ratio)
  local lateness = backwards(observed.time)
  local total, events = 0.0, 0.0
  each_stratum(rows, observed, function(own)
    local at_risk = 0.0
    each_tie(own, lateness, function(tied)
      for _, row in ipairs(tied) do
        at_risk = at_risk + observed.count[row] * hazard_ratio[row]
      end
      for _, row in ipairs(tied) do
        if observed.y[row] == 1 then
          total = total + observed.count[row] * math.log(hazard_ratio[row] / at_risk)
          events = events + observed.count[row]
        end
      end
    end)
  end)
  return events > 0 and total / events or NAN
end

return ranking
