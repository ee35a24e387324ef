-- What a fit leaves unexplained in its own rows.

local check = require "varsel.check"
local core = require "varsel.core"
local estimators = require "varsel.fit.estimators"
local fits = require "varsel.fit.class"
local follow_up = require "varsel.fit.follow_up"
local frames = require "varsel.frame.class"
local predictions = require "varsel.fit.predict"

---@class varsel.Fit
local Fit = fits.Fit

local POLL_ROWS = 1 << 14

---y log(y / mean) - (y - mean), which is half of a Poisson count's deviance.
---@param y number
---@param mean number
---@return number
local function divergence(y, mean)
  if y == 0 then
    return mean
  end
  local gap = (y - mean) / mean
  if math.abs(gap) < 1e-4 then
    return mean * gap ^ 2 * (1 / 2 - gap / 6 + gap ^ 2 / 12)
  end
  return y * math.log(y / mean) - (y - mean)
end

---@alias varsel.RowMisfit fun(observed: number, fitted: number, row: integer): number, number

---Gives a row's variance, and half of its deviance. A Cox model's events count as Poisson.
---@param design varsel.Design
---@param alpha number
---@return varsel.RowMisfit
local function misfit_of(design, alpha)
  if design.family == "binomial" then
    local all_trials = design.trials and core.values(design.trials)
    return function(share, p, row)
      local trials = all_trials and all_trials[row] or 1
      return p * (1 - p) / trials, trials * (divergence(share, p) + divergence(1 - share, 1 - p))
    end
  end
  return function(y, mean)
    local absorbed = alpha > 0 and divergence(y + 1 / alpha, mean + 1 / alpha) or 0
    return mean + alpha * mean ^ 2, divergence(y, mean) - absorbed
  end
end

---@param observed varsel.Vector
---@param fitted varsel.Vector
---@param misfit varsel.RowMisfit
---@return number[] pearson
---@return number[] deviance
local function scaled_residuals(observed, fitted, misfit)
  local means = core.values(fitted)
  local pearson, deviance = {}, {}
  for row, y in ipairs(core.values(observed)) do
    local variance, half_deviance = misfit(y, means[row], row)
    local size = math.sqrt(2 * math.abs(half_deviance))
    pearson[row] = y == means[row] and 0.0 or (y - means[row]) / math.sqrt(variance)
    deviance[row] = y < means[row] and -size or size
    if row % POLL_ROWS == 0 then
      core.poll()
    end
  end
  return pearson, deviance
end

---@param self varsel.Fit
---@param estimator any as the user gave it
---@return varsel.Vector
local function fitted_values(self, estimator)
  if self.design.family == "cox" then
    return follow_up.expected_events(self, estimator)
  end
  return predictions.compute(self, estimator, { rows = predictions.own_rows(self.design), wanted = "none" }).mean
end

---For each row that the fit used: its `row` in the data, `observed`, `fitted` and `residual`. Outside the gaussian
---family, also the `pearson` and `deviance` residuals.
---@param options? { estimator?: varsel.Estimator }
---@return varsel.Frame
function Fit:residuals(options)
  fits.require_rows(self, "a residual")
  local design = self.design
  local estimator = check.options(options, { "estimator" }).estimator
  local fitted = fitted_values(self, estimator)
  local observed = core.elementwise("/", design.y, design.trials or 1)
  local numbers = design.row_numbers or predictions.numbers(design.rows_used)
  local names = { "row", "observed", "fitted", "residual" }
  local columns = { numbers, observed, fitted, core.elementwise("-", observed, fitted) } ---@type any[]
  if design.family then
    local misfit = misfit_of(design, estimators.get(self, estimator).alpha)
    names[5], names[6] = "pearson", "deviance"
    columns[5], columns[6] = scaled_residuals(observed, fitted, misfit)
  end
  return frames.from_columns(names, columns, { formats = { row = 0 }, labels = predictions.own_labels(self) })
end

return Fit
