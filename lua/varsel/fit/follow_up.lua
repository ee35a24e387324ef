-- A Cox fit's own rows, as its baseline hazards need them (csrc/posterior/estimate/hazard.h).

local core = require "varsel.core"
local designs = require "varsel.design"
local estimators = require "varsel.fit.estimators"
local fits = require "varsel.fit.class"
local predictions = require "varsel.fit.predict"

local follow_up = {}

---@param fit varsel.Fit
---@return varsel.Replay rows those that are ever at risk, in order
---@return varsel.Vector numbers of those rows in the design
function follow_up.of(fit)
  local design = fit.design
  local numbers = core.order_by_risk {
    family = "cox",
    y = core.copy(design.y),
    time = core.copy(design.time),
    stratum = design.stratum and core.copy(design.stratum),
  }
  return predictions.own_rows(designs.subset(design, numbers)), numbers
end

---@param fit varsel.Fit
---@param estimator any as the user gave it
---@return varsel.Vector expected the number of events in each row that the fit used
function follow_up.expected_events(fit, estimator)
  local rows, numbers = follow_up.of(fit)
  local ensemble = estimators.get(fit, estimator).ensemble
  local found = core.values(core.expected_events(fit.problem, ensemble, { follow_up = rows }, fits.later_run(fit)))
  local expected = core.values(core.zeros(fit.design.rows_used, 1))
  for place, row in ipairs(core.values(numbers)) do
    expected[row] = found[place]
  end
  return core.vector(expected)
end

return follow_up
