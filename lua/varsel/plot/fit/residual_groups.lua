-- The residual plot without any row's own values: every mark, and so every end of an axis, is a mean
-- over a group of rows.

local axes = require "varsel.plot.axes"
local core = require "varsel.core"
local marks = require "varsel.plot.marks"
local palette = require "varsel.plot.palette"
local scale = require "varsel.plot.scale"
local tables = require "varsel.tables"
local text = require "varsel.text"

local LEAST_GROUP, MOST_GROUPS = 5, 40

-- An outlier would show through its group's mean, so this many values at each end count as the next.
local PULLED_IN = 2

local FAR_OUT = 3 -- standard deviations
local POLL_ROWS = 1 << 12

local POINT = { colour = palette.BLUE }
local BAR = { colour = palette.BLUE, opacity = 0.45 }

local groups = { LEAST_ROWS = 2 * LEAST_GROUP }

---A run of places in a list.
---@alias varsel.Run { first: integer, last: integer }

---The values in the order of `by`, with the most extreme pulled in.
---@param values varsel.Vector
---@param by varsel.Vector
---@return number[]
local function winsorised(values, by)
  local sorted = core.take_rows(values, core.order(values))
  local low = core.get(sorted, 1 + PULLED_IN)
  local high = core.get(sorted, core.shape(sorted) - PULLED_IN)
  local numbers = core.values(core.take_rows(values, core.order(by)))
  for i, value in ipairs(numbers) do
    numbers[i] = math.min(math.max(value, low), high)
    if i % POLL_ROWS == 0 then
      core.poll()
    end
  end
  return numbers
end

---@param run varsel.Run
---@param value_at fun(place: integer): number
---@return number
local function mean_over(run, value_at)
  local count = run.last - run.first + 1
  local mean = 0
  for place = run.first, run.last do
    mean = mean + value_at(place) / count
    if place % POLL_ROWS == 0 then
      core.poll()
    end
  end
  return mean
end

---@param numbers number[]
---@param run varsel.Run
---@return number mean
---@return number sd
local function moments(numbers, run)
  local mean = mean_over(run, function(place)
    return numbers[place]
  end)
  -- Squares are in units of the mean distance, so that none overflows.
  local unit = mean_over(run, function(place)
    return math.abs(numbers[place] - mean)
  end)
  if unit == 0 then
    return mean, 0
  end
  local square = mean_over(run, function(place)
    return ((numbers[place] - mean) / unit) ^ 2
  end)
  local count = run.last - run.first + 1
  return mean, unit * math.sqrt(square * count / (count - 1))
end

---About sqrt(n) runs of equal length.
---@param n integer
---@return varsel.Run[]
local function equal_runs(n)
  local count = math.min(n // LEAST_GROUP, math.floor(math.sqrt(n)), MOST_GROUPS)
  local runs = {}
  for i = 1, count do
    runs[i] = { first = n * (i - 1) // count + 1, last = n * i // count }
  end
  return runs
end

---Runs that grow from both ends towards the middle, so that the tails keep their detail.
---@param n integer
---@return varsel.Run[]
local function tapering_runs(n)
  local half = n // 2
  local lower = {}
  local first = 1
  while first <= half do
    local last = first + math.max(LEAST_GROUP, first // 3) - 1
    if half - last < LEAST_GROUP then
      last = half
    end
    lower[#lower + 1] = { first = first, last = last }
    first = last + 1
  end
  local runs = tables.copy_list(lower) --[[@as table[] ]]
  for i = #lower, 1, -1 do
    runs[#runs + 1] = { first = runs[#runs].last + 1, last = n + 1 - lower[i].first }
  end
  return runs
end

---Each group's mean residual against its mean fitted value, with a bar of one SD each way.
---@param data varsel.ResidualData
---@param y varsel.Axis
---@return varsel.Panel
function groups.against_fitted(data, y)
  local fitted = winsorised(data.fitted, data.fitted)
  local residuals = winsorised(data.residuals, data.fitted)
  local panel = { x = { title = data.fitted_title }, y = y }
  local means = { x = {}, y = {} }
  local sds = {}
  for i, run in ipairs(equal_runs(#fitted)) do
    means.x[i] = moments(fitted, run)
    means.y[i], sds[i] = moments(residuals, run)
    scale.include(panel.x, means.x[i])
    scale.include(y, means.y[i] - sds[i])
    scale.include(y, means.y[i] + sds[i])
  end
  function panel.draw(area)
    axes.reference(area, { y = 0 })
    for i, sd in ipairs(sds) do
      marks.line(area, { x = { means.x[i], means.x[i] }, y = { means.y[i] - sd, means.y[i] + sd } }, BAR)
    end
    marks.points(area, means, POINT)
  end
  return panel
end

---The line through the groups that hold the quartiles, from one end of the points to the other.
---@param points varsel.Series
---@param runs varsel.Run[]
---@return varsel.Series
local function quartile_line(points, runs)
  local low = 1
  while runs[low].last < runs[#runs].last / 4 do
    low = low + 1
  end
  local high = #runs + 1 - low
  local slope = (points.y[high] - points.y[low]) / (points.x[high] - points.x[low])
  local line = { x = { points.x[1], points.x[#runs] }, y = {} }
  for i, x in ipairs(line.x) do
    line.y[i] = points.y[low] + slope * (x - points.x[low])
  end
  return line
end

---The quantiles are pulled in and averaged as the residuals are, so normal ones still make a line.
---@param data varsel.ResidualData
---@param y varsel.Axis
---@return varsel.Series points
---@return varsel.Series line
function groups.quantiles(data, y)
  local residuals = winsorised(data.residuals, data.residuals)
  local n = #residuals
  local function quantile_at(rank)
    return data.normal_score(math.min(math.max(rank, 1 + PULLED_IN), n - PULLED_IN))
  end
  local runs = tapering_runs(n)
  local points = { x = {}, y = {} }
  for i, run in ipairs(runs) do
    points.x[i] = mean_over(run, quantile_at)
    points.y[i] = moments(residuals, run)
    scale.include(y, points.y[i])
  end
  return points, quartile_line(points, runs)
end

---Says how the marks were made, and how many outliers they hide.
---@param data varsel.ResidualData
---@return string
function groups.caption(data)
  local residuals = core.values(data.residuals)
  local all = { first = 1, last = #residuals }
  local mean, sd = moments(residuals, all)
  local share_far_out = mean_over(all, function(place)
    return math.abs(residuals[place] - mean) > FAR_OUT * sd and 1 or 0
  end)
  return ("Means of groups of %d or more rows, with bars of one SD each way. The %d most extreme values at each end "
    .. "are pulled in to the next. Residuals over %d SDs out: %s of %s."):format(LEAST_GROUP, PULLED_IN, FAR_OUT,
    text.count(share_far_out * #residuals), text.count(#residuals))
end

return groups
