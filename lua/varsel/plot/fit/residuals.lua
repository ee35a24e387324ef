-- Residuals against the fitted values, and against the quantiles of a normal distribution.

local axes = require "varsel.plot.axes"
local bidi = require "varsel.bidi"
local check = require "varsel.check"
local core = require "varsel.core"
local frames = require "varsel.frame.class"
local groups = require "varsel.plot.fit.residual_groups"
local labels = require "varsel.fit.labels"
local marks = require "varsel.plot.marks"
local palette = require "varsel.plot.palette"
local predictions = require "varsel.fit.predict"
local scale = require "varsel.plot.scale"

local kind = { OPTIONS = { "estimator", "data" } }

local POINT, SIDE_BY_SIDE, HEIGHT = { colour = palette.BLUE, opacity = 0.8 }, 480, 220

-- Between the tails, more quantiles than this would fall on the same pixels.
local QUANTILES = 1000

local POLL_ROWS = 1 << 12

---The standard normal quantile to within 0.00045, far less than a pixel (Abramowitz and Stegun, 26.2.23).
---@param p number
---@return number
local function normal_quantile(p)
  local t = math.sqrt(-2 * math.log(math.min(p, 1 - p)))
  local z = t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)))
  return p < 0.5 and -z or z
end

---@class varsel.ResidualData
---@field fitted varsel.Vector
---@field residuals varsel.Vector in the gaussian family, times the root of the weight
---@field fitted_title string
---@field residual_title string
---@field normal_score fun(rank: integer): number where a normal sample would have the residual of this rank

-- Deviance residuals are the most symmetric, but their mean is not 0, so groups show others.
local PLAIN = { column = "residual", title = "Residual" }
local DEVIANCE = { column = "deviance", title = "Deviance residual" }
local PEARSON = { column = "pearson", title = "Pearson residual" }
local MARTINGALE = { column = "residual", title = "Martingale residual" }

local FITTED = { binomial = "Fitted probability", cox = "Log hazard ratio" }

---@param fit varsel.Fit
---@param estimator any as the user gave it
---@param shows_rows boolean
---@return varsel.ResidualData
local function residual_data(fit, estimator, shows_rows)
  local columns = frames.class.test(fit:residuals { estimator = estimator }).columns
  local n = fit.design.rows_used
  local family = fit.design.family
  local shown = not family and PLAIN or shows_rows and DEVIANCE or family == "cox" and MARTINGALE or PEARSON
  local weights = not family and fit.design.weights
  local residuals = columns[shown.column].values
  if weights then
    residuals = core.elementwise("*", residuals, core.transform("sqrt", n, weights))
  end
  local fitted = columns.fitted.values
  if family == "cox" then
    local request = { rows = predictions.own_rows(fit.design), wanted = "none", scale = "link" }
    fitted = predictions.compute(fit, estimator, request).mean
  elseif fit.design.trials then
    local tried = core.complete_rows { rows = n, blocks = { residuals }, weights = {} }
    fitted, residuals = core.take_rows(fitted, tried), core.take_rows(residuals, tried)
    n = core.shape(tried)
  end
  return {
    fitted = fitted,
    residuals = residuals,
    fitted_title = FITTED[family] or ("Fitted " .. bidi.isolate(labels.of(fit, fit.design.response))),
    residual_title = weights and "Residual × √weight" or shown.title,
    normal_score = function(rank)
      return normal_quantile((rank - 0.5) / n)
    end,
  }
end

-- A mark for each row. residual_groups.lua has the same two functions.
local each_row = {}

---The residuals in order, against normal quantiles, and the line through their quartiles.
---@param data varsel.ResidualData
---@param y varsel.Axis made to hold them
---@return varsel.Series points
---@return varsel.Series line
function each_row.quantiles(data, y)
  local sorted = core.take_rows(data.residuals, core.order(data.residuals))
  local n = core.shape(sorted)
  local points = { x = {}, y = {} }
  local rank = 1
  while rank <= n do
    table.insert(points.x, data.normal_score(rank))
    table.insert(points.y, core.get(sorted, rank))
    scale.include(y, core.get(sorted, rank))
    rank = rank + 1 + math.min(rank, n - rank) * 4 // QUANTILES
  end
  local quarter = (n + 3) // 4
  local low, high = core.get(sorted, quarter), core.get(sorted, n + 1 - quarter)
  local line = { x = { points.x[1], points.x[#points.x] }, y = {} }
  for i, z in ipairs(line.x) do
    line.y[i] = (low + high) / 2 + z * (high - low) / (2 * data.normal_score(n + 1 - quarter))
  end
  return points, line
end

---@param data varsel.ResidualData
---@param y varsel.Axis made to hold the marks
---@return varsel.Panel
function each_row.against_fitted(data, y)
  local scatter = { x = core.values(data.fitted), y = core.values(data.residuals) }
  local panel = { x = { title = data.fitted_title }, y = y }
  for i, fitted in ipairs(scatter.x) do
    scale.include(panel.x, fitted)
    scale.include(y, scatter.y[i])
    if i % POLL_ROWS == 0 then
      core.poll()
    end
  end
  function panel.draw(area)
    axes.reference(area, { y = 0 })
    marks.points(area, scatter, POINT)
  end
  return panel
end

---@param y varsel.Axis
---@param points varsel.Series
---@param line varsel.Series
---@return varsel.Panel
local function against_normal(y, points, line)
  local panel = { x = { title = "Normal quantile", low = line.x[1], high = line.x[2] }, y = y, clip = true }
  function panel.draw(area)
    marks.line(area, line, axes.reference_style(area.canvas))
    marks.points(area, points, POINT)
  end
  return panel
end

---The residuals of single trials and of censored times are far from normal even under the right model.
---@param design varsel.Design
---@return boolean
local function may_be_normal(design)
  return design.family ~= "cox" and (design.family ~= "binomial" or design.trials ~= nil)
end

---@param fit varsel.Fit
---@param options table<string, any>
---@return varsel.Drawing
function kind.prepare(fit, options)
  local shows_rows = options.data == nil or check.type(options.data, "data", "boolean")
  local data = residual_data(fit, options.estimator, shows_rows)
  if not shows_rows and core.shape(data.residuals) < groups.LEAST_ROWS then
    local reason = ("With fewer than %d rows, a plot of the residuals would give rows away."):format(groups.LEAST_ROWS)
    return { description = reason, caption = reason, draw = function() end }
  end
  local marked = shows_rows and each_row or groups
  local y = { title = data.residual_title }
  local panels = { marked.against_fitted(data, y) }
  if may_be_normal(fit.design) then
    panels[2] = against_normal(y, marked.quantiles(data, y))
  end
  return {
    description = "Residuals against fitted values" .. (panels[2] and " and normal quantiles" or ""),
    caption = not shows_rows and groups.caption(data) or nil,
    draw = function(canvas)
      local grid = { columns = canvas.width >= SIDE_BY_SIDE and #panels or 1, height = HEIGHT }
      axes.draw(canvas, panels, grid)
    end,
  }
end

return kind
