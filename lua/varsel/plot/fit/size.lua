-- The prior and the posterior of the number of terms, side by side.

local chart = require "varsel.plot.chart"
local check = require "varsel.check"
local palette = require "varsel.plot.palette"
local text = require "varsel.text"

local kind = { OPTIONS = { "max_size" } }

local LEAST_SIZES, UNSEEN = 20, 0.001

---The last size worth showing: past the posterior, and past the prior unless that would crush it.
---@param fit varsel.Fit
---@param prior varsel.Size
---@return integer
local function last_size(fit, prior)
  local posterior = fit:size { level = 1 - UNSEEN }.upper
  local last, passed = 0, prior.pmf[0]
  while last < math.min(3 * posterior, #fit.design.terms) and passed < 1 - UNSEEN / 2 do
    last = last + 1
    passed = passed + prior.pmf[last]
  end
  return math.max(LEAST_SIZES, posterior + 2, last)
end

---@param pmf table<integer, number>
---@param last integer
---@param label string
---@param colour string
---@return varsel.Series
---@return number rest the mass of larger sizes
local function series_of(pmf, last, label, colour)
  local series, rest = { x = {}, y = {}, label = label, style = { colour = colour } }, 1
  for k = 0, last do
    series.x[k + 1], series.y[k + 1], rest = k, pmf[k], rest - pmf[k]
  end
  return series, math.max(rest, 0)
end

---@param fit varsel.Fit
---@param options table<string, any>
---@return varsel.Drawing
function kind.prepare(fit, options)
  local posterior, prior, d = fit:size(), fit:prior().size, #fit.design.terms
  local last = options.max_size == nil and last_size(fit, prior) or check.integer(options.max_size, "max_size", 0)
  last = math.min(last, d)
  local before, prior_rest = series_of(prior.pmf, last, "Prior, mean " .. text.fixed(prior.mean, 2), palette.GREY)
  local after, rest = series_of(posterior.pmf, last, "Posterior, mean " .. text.fixed(posterior.mean, 2), palette.BLUE)
  return {
    description = "Prior and posterior of the number of terms",
    caption = prior_rest + rest >= UNSEEN
      and ("Not shown: sizes above %s, which hold %s of the prior and %s of the posterior."):format(
        text.count(last), text.fixed(prior_rest, 3), text.fixed(rest, 3)) or nil,
    draw = chart.painter {
      kind = "bars", panels = { { series = { before, after } } }, keys = { before, after },
      x = { title = "Number of terms" }, y = { title = "Probability" },
    },
  }
end

return kind
