-- Each chain's trace or, after an exact search, how quickly the best models add up.

local chart = require "varsel.plot.chart"
local palette = require "varsel.plot.palette"
local text = require "varsel.text"

local kind = { OPTIONS = {} }

local MODELS, HEIGHT = 100, 150

---@param fit varsel.Fit
---@return varsel.Drawing
local function cumulative_mass(fit)
  local series = { x = {}, y = {}, style = palette.series(1) }
  for rank, model in ipairs(fit:top(MODELS)) do
    series.x[rank] = rank
    series.y[rank] = math.min((series.y[rank - 1] or 0) + model.probability, 1)
  end
  return {
    description = "Cumulative probability of the best models",
    caption = "The search was exact, so there is nothing to converge. This is the mass of its best models.",
    draw = chart.painter {
      kind = "lines", panels = { { series = { series } } }, keys = {},
      x = { title = "Number of best models" }, y = { title = "Cumulative probability", zero = true },
    },
  }
end

---@param fit varsel.Fit
---@return varsel.Drawing
function kind.prepare(fit)
  if fit.found.method == "exact" then
    return cumulative_mass(fit)
  end
  local trace = require("varsel.search.sampler").trace(fit)
  local sizes = { series = {}, y = { title = "Number of terms", whole = true } }
  local heights = { series = {}, y = { title = "Log posterior" } }
  for index, chain in ipairs(trace.chains) do
    local style = { colour = palette.series(index).colour, thickness = 0.9, opacity = 0.75 }
    sizes.series[index] = { x = trace.iterations, y = chain.size, style = style, label = "Chain " .. index }
    heights.series[index] = { x = trace.iterations, y = chain.log_posterior, style = style }
  end
  local diagnostics = fit:diagnostics()
  return {
    description = "Traces of the chains",
    caption = ("%s, %s. The largest Monte Carlo error of an inclusion probability is %s."):format(
      text.counted(#trace.chains, "chain"), diagnostics.converged and "converged" or "not converged",
      text.number(diagnostics.max_error, 2)),
    draw = chart.painter {
      kind = "lines", panels = { sizes, heights }, keys = #trace.chains <= palette.COLOURS and sizes.series or {},
      x = { title = "Iteration" }, y = {}, columns = 1, height = HEIGHT, markers = false,
    },
  }
end

return kind
