-- Residuals against the fitted values, and against the quantiles of a normal distribution.

local axes = require "varsel.plot.axes"
local core = require "varsel.core"
local frames = require "varsel.frame.class"
local marks = require "varsel.plot.marks"
local palette = require "varsel.plot.palette"
local scale = require "varsel.plot.scale"

local kind = { OPTIONS = { "estimator" } }

local POINT, SIDE_BY_SIDE, HEIGHT = { colour = palette.BLUE, opacity = 0.8 }, 480, 220

-- Between the tails, more quantiles than this would fall on the same pixels.
local QUANTILES = 1000

---The standard normal quantile to within 0.00045, far less than a pixel (Abramowitz and Stegun, 26.2.23).
---@param p number
---@return number
local function normal_quantile(p)
  local t = math.sqrt(-2 * math.log(math.min(p, 1 - p)))
  local z = t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)))
  return p < 0.5 and -z or z
end

---The residuals in order, against normal quantiles, and the line through their quartiles.
---@param residuals varsel.Vector
---@return varsel.Series points
---@return varsel.Series line
local function quantiles_of(residuals)
  local sorted, n = core.take_rows(residuals, core.order(residuals)), core.shape(residuals)
  local points, rank = { x = {}, y = {} }, 1
  while rank <= n do
    points.x[#points.x + 1], points.y[#points.y + 1] = normal_quantile((rank - 0.5) / n), core.get(sorted, rank)
    rank = rank + 1 + math.min(rank, n - rank) * 4 // QUANTILES
  end
  local quarter, line = (n + 3) // 4, { x = { points.x[1], points.x[#points.x] }, y = {} }
  local low, high = core.get(sorted, quarter), core.get(sorted, n + 1 - quarter)
  for i, z in ipairs(line.x) do
    line.y[i] = (low + high) / 2 + z * (high - low) / (2 * normal_quantile(1 - (quarter - 0.5) / n))
  end
  return points, line
end

---@param title string
---@param values varsel.Vector
---@return varsel.Axis
local function axis_of(title, values)
  local axis, numbers = { title = title }, core.values(values)
  for i = 1, #numbers do
    scale.include(axis, numbers[i])
    if i % 4096 == 0 then
      core.poll()
    end
  end
  return axis
end

---@param fit varsel.Fit
---@param options table<string, any>
---@return varsel.Drawing
function kind.prepare(fit, options)
  local columns = frames.class.test(fit:residuals { estimator = options.estimator }).columns
  local weights = fit.design.weights
  local fitted, residuals = columns.fitted.values, columns.residual.values
  if weights then
    residuals = core.elementwise("*", residuals, core.transform("sqrt", core.shape(weights), weights))
  end
  local points, line = quantiles_of(residuals)
  local y = axis_of(weights and "Residual × √weight" or "Residual", residuals)
  local scatter = { x = core.values(fitted), y = core.values(residuals) }
  local against_fitted = { x = axis_of("Fitted " .. fit.design.response, fitted), y = y }
  function against_fitted.draw(area)
    axes.reference(area, { y = 0 })
    marks.points(area, scatter, POINT)
  end
  local against_normal = { x = { title = "Normal quantile", low = line.x[1], high = line.x[2] }, y = y, clip = true }
  function against_normal.draw(area)
    marks.line(area, line, axes.reference_style(area.canvas))
    marks.points(area, points, POINT)
  end
  return {
    description = "Residuals against fitted values and normal quantiles",
    draw = function(canvas)
      local grid = { columns = canvas.width >= SIDE_BY_SIDE and 2 or 1, height = HEIGHT }
      axes.draw(canvas, { against_fitted, against_normal }, grid)
    end,
  }
end

return kind
