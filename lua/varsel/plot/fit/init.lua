-- The kinds of plot of a fit. Each is a file of this folder.

local tables = require "varsel.tables"

local kinds = {}

---@class varsel.PlotKind
---@field OPTIONS string[] beside those of every figure
---@field prepare fun(fit: varsel.Fit, options: table<string, any>): varsel.Drawing

-- Those that need no option, and so can be sections of a report.
kinds.NAMES = {
  "inclusion", "credible_sets", "size", "models", "coef", "jointness", "sensitivity", "residuals", "convergence",
}

kinds.ALL_NAMES = tables.joined(kinds.NAMES, { "effect", "calibration", "survival" })

local MODULES = {
  inclusion = "varsel.plot.fit.inclusion",
  credible_sets = "varsel.plot.fit.credible_sets",
  size = "varsel.plot.fit.size",
  models = "varsel.plot.fit.models",
  coef = "varsel.plot.fit.coef",
  effect = "varsel.plot.fit.effect",
  jointness = "varsel.plot.fit.jointness",
  sensitivity = "varsel.plot.fit.sensitivity",
  residuals = "varsel.plot.fit.residuals",
  convergence = "varsel.plot.fit.convergence",
  calibration = "varsel.plot.fit.calibration",
  survival = "varsel.plot.fit.survival",
}

---@param name string
---@return varsel.PlotKind
function kinds.get(name)
  return (require(MODULES[name]))
end

return kinds
