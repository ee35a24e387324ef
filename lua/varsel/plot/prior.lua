-- Model priors side by side: the distribution of the size, or the mass of one model of each size.

local chart = require "varsel.plot.chart"
local check = require "varsel.check"
local core = require "varsel.core"
local figure = require "varsel.plot.figure"
local palette = require "varsel.plot.palette"
local priors = require "varsel.model_prior.prior"
local resolve = require "varsel.model_prior.resolve"
local text = require "varsel.text"

---@class varsel.ModelPrior
local Prior = priors.Prior

---@class varsel.PriorPlotOptions: varsel.FigureOptions
---@field with? varsel.ModelPrior|varsel.ModelPrior[] others to draw beside it
---@field labels? string[] for the legend, this prior's first
---@field mass? "size"|"model" of all the models of a size, or of one
---@field log? boolean by default, true for the mass of one model
---@field max_size? integer the last size to show

local MOST_PRIORS, FEW_SIZES, UNSEEN = 3 * palette.COLOURS, 40, 1e-4

---@param self varsel.ModelPrior
---@param with any
---@return varsel.ModelPrior[]
local function priors_of(self, with)
  local all = { self }
  for i, other in ipairs(priors.class.test(with) and { with } or with == nil and {} or check.sequence(with, "with")) do
    all[i + 1] = priors.class.open(other, "with[" .. i .. "]")
  end
  if #all > MOST_PRIORS then
    check.fail("with holds %s priors, but a figure has room for %s beside the first", #all - 1, MOST_PRIORS - 1)
  end
  return all
end

---@param prior varsel.ModelPrior
---@param d integer
---@param last integer
---@param look { by_model: boolean, log: boolean }
---@return varsel.Series
local function series_of(prior, d, last, look)
  local log_masses, series, log_models = core.values(resolve.mean_masses(prior, d)), { x = {}, y = {} }, 0
  for k = 0, last do
    local log_mass = log_masses[k + 1] + (look.by_model and 0 or log_models)
    series.x[k + 1] = k
    series.y[k + 1] = look.log and log_mass / math.log(10) or math.exp(log_mass)
    log_models = log_models + math.log((d - k) / (k + 1))
    if k % 4096 == 0 then
      core.poll()
    end
  end
  return series
end

---The last size worth showing on a linear scale: of many, a sparse prior leaves most with nothing to see.
---@param all varsel.ModelPrior[]
---@param d integer
---@return integer
local function last_size(all, d)
  local last = math.min(d, FEW_SIZES)
  for _, prior in ipairs(all) do
    local cumulative = resolve.sizes(prior, d).cumulative
    while last < d and core.get(cumulative, last + 1) < 1 - UNSEEN do
      last = math.min(last + 1 + last // 10, d)
    end
  end
  return last
end

---A figure of the distribution of the size, alone or beside those of other priors.
---@param d integer
---@param options? varsel.PriorPlotOptions
---@return varsel.Figure
function Prior:plot(d, options)
  d = priors.check_d(d)
  local given = figure.options(options, { "with", "labels", "mass", "log", "max_size" })
  local all, series = priors_of(self, given.with), {}
  local labels = given.labels ~= nil and check.names(given.labels, "labels") or nil
  if labels and #labels ~= #all then
    check.fail("labels must have a name for each of the %s priors, this one first, but it has %s", #all, #labels)
  end
  local by_model = given.mass ~= nil and check.choice(given.mass, "mass", { "size", "model" }) == "model"
  local log = given.log == nil and by_model or given.log ~= nil and check.type(given.log, "log", "boolean")
  local last = given.max_size ~= nil and math.min(check.integer(given.max_size, "max_size", 0), d)
    or log and d or last_size(all, d)
  for i, prior in ipairs(all) do
    series[i] = series_of(prior, d, last, { by_model = by_model, log = log })
    series[i].label = labels and labels[i] or prior.label
    series[i].style = palette.series(i)
  end
  local title = by_model and "Prior probability of one model" or "Prior probability"
  local draw = chart.painter {
    kind = #all == 1 and not log and "bars" or "lines", panels = { { series = series } }, keys = series,
    x = { title = "Number of terms, of " .. text.count(d) }, y = { title = title, log = log, zero = true },
    markers = last <= FEW_SIZES,
  }
  return figure.new({ description = title .. " by number of terms", draw = draw }, given)
end

return Prior
