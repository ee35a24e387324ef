-- The kinds of plot of a fit. Each is a file of this folder.

local kinds = {}

---@class varsel.PlotKind
---@field OPTIONS string[] beside those of every figure
---@field prepare fun(fit: varsel.Fit, options: table<string, any>): varsel.Drawing

kinds.NAMES = { "inclusion", "size", "models", "coef", "jointness", "sensitivity", "residuals", "convergence" }

---@param name string
---@return varsel.PlotKind
function kinds.get(name)
  return (require("varsel.plot.fit." .. name))
end

---What stands in for a plot with nothing to show.
---@param message string
---@return varsel.Drawing
function kinds.notice(message)
  return {
    description = message,
    draw = function(canvas)
      canvas:paragraph(message, {})
    end,
  }
end

return kinds
