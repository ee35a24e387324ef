-- Survival curves of a Cox fit, averaged over the models.

local check = require "varsel.check"
local column = require "varsel.frame.column"
local core = require "varsel.core"
local designs = require "varsel.design"
local estimators = require "varsel.fit.estimators"
local fits = require "varsel.fit.class"
local follow_up = require "varsel.fit.follow_up"
local frames = require "varsel.frame.class"
local matrix = require "varsel.matrix"
local open_frame = require("varsel.frame").open
local predictions = require "varsel.fit.predict"
local sizes = require "varsel.fit.sizes"
local tables = require "varsel.tables"
local text = require "varsel.text"

---@class varsel.Fit
local Fit = fits.Fit

local USUAL_TIMES = 500
local MOST_TIMES = 100000
local MOST_VALUES = 10000000
local COLUMNS = { "row", "time", "mean", "sd", "lower", "upper" }
local NAN = math.abs(0 / 0)

---The times of the events; if they are too many, some at even steps through their order.
---@param design varsel.Design
---@return number[]
local function event_times(design)
  local events = core.complete_rows { rows = design.rows_used, blocks = {}, weights = { design.y } }
  local times = core.take_rows(design.time, events)
  local distinct = tables.unique(core.values(core.take_rows(times, core.order(times))))
  if #distinct <= USUAL_TIMES then
    return distinct
  end
  local chosen = {}
  for i = 1, USUAL_TIMES do
    chosen[i] = distinct[1 + (i - 1) * (#distinct - 1) // (USUAL_TIMES - 1)]
  end
  return chosen
end

---@param times any as the user gave them
---@return number[]
local function check_times(times)
  local is_vector = matrix.is_matrix(times) and select(2, core.shape(times)) == 1
  local listed = type(times) == "number" and { times } or is_vector and core.values(times) or times
  listed = check.sequence(listed, "times")
  if #listed > MOST_TIMES then
    check.fail("times has %s values, which is past the limit of %s", text.count(#listed), text.count(MOST_TIMES))
  end
  local checked = {}
  for i, time in ipairs(listed) do
    checked[i] = check.number(time, "times[" .. i .. "]")
  end
  return checked
end

---@param fit varsel.Fit with strata
---@return table<number, number> codes the design's, by the number that replay gives a stratum
local function stratum_codes(fit)
  return fits.cached(fit, "stratum codes", function()
    local design = fit.design
    local data = fit.source.data
    local used = design.row_numbers and open_frame(data, "data"):take(core.values(design.row_numbers)) or data
    local own = core.values(design.stratum)
    local codes = {}
    for row, key in ipairs(core.values(designs.replay(design, used, { strata = true }).stratum)) do
      codes[key] = own[row]
    end
    return codes
  end)
end

---@param fit varsel.Fit with strata
---@param rows varsel.Replay
---@return varsel.Vector codes the design's, or NaN
local function match_strata(fit, rows)
  local codes = stratum_codes(fit)
  local matched = {}
  for row, key in ipairs(core.values(rows.stratum)) do
    if key == key and not codes[key] and rows.unseen == "error" then
      check.fail('row %s is in a stratum that no row of the fit was in; unseen = "missing" would give NaN there', row)
    end
    matched[row] = codes[key] or NAN
  end
  return core.vector(matched)
end

---The chance of no event up to each time, for each row of `new`: `row`, `time`, `mean`, `sd`, `lower` and `upper`.
---@param new varsel.Frame|table as for `predict`, with the variables of any strata
---@param times? number|number[] those of the fit's events by default
---@param options? { estimator?: varsel.Estimator, level?: number, unseen?: "error"|"missing" }
---@return varsel.Frame
function Fit:survival(new, times, options)
  local design = self.design
  if design.family ~= "cox" then
    check.fail('survival curves need a Cox fit, with a response such as "Surv(time, status)"')
  end
  fits.require_rows(self, "a survival curve")
  local given = check.options(options, { "estimator", "level", "unseen" })
  local level = sizes.level { level = given.level }
  times = times == nil and event_times(design) or check_times(times)
  local rows = designs.replay(design, new, { unseen = predictions.unseen(given.unseen), strata = true })
  if rows.rows * #times > MOST_VALUES then
    check.fail("%s at %s are past the limit of %s values", text.counted(rows.rows, "row"),
      text.counted(#times, "time"), text.count(MOST_VALUES))
  end

  -- Both are NaN in a row that has no curve.
  local link = predictions.compute(self, given.estimator, { rows = rows, wanted = "none", scale = "link" }).mean
  local stratum = design.stratum and match_strata(self, rows)
  local request = {
    follow_up = follow_up.of(self),
    rows = rows,
    stratum = core.elementwise("+", core.elementwise("*", link, 0), stratum or 0),
    times = core.vector(times),
    level = level,
  }
  local ensemble = estimators.get(self, given.estimator).ensemble
  local found = core.survival_curves(self.problem, ensemble, request, fits.later_run(self))

  local labels = rows.labels and column.take(rows.labels, found.row)
  return frames.from_columns(COLUMNS, tables.pick(found, COLUMNS), { formats = { row = 0 }, labels = labels })
end

return Fit
