-- Inclusion probabilities as the loss-based prior's c varies.

local chart = require "varsel.plot.chart"
local check = require "varsel.check"
local figure = require "varsel.plot.figure"
local fits = require "varsel.fit.class"
local labels = require "varsel.fit.labels"
local model_priors = require "varsel.model_prior.prior"
local palette = require "varsel.plot.palette"
local terms = require "varsel.plot.fit.terms"
local text = require "varsel.text"

local kind = { OPTIONS = { "c", "terms", "count" } }

local MOST_NAMED, MOST_OTHERS = 3 * palette.COLOURS, 100
local OTHER = { colour = palette.GREY, thickness = 0.8, opacity = 0.7 }

---The c of the fit's prior, or of its `first`, if that is loss-based.
---@param fit varsel.Fit
---@return number?
local function own_c(fit)
  local prior, d = fit.model_prior, #fit.design.terms
  if prior.family == "by_order" then
    prior, d = prior.parts[1], model_priors.count_parentless(fit.design)
  end
  return prior.family == "loss" and prior:parameters(d).c or nil
end

---@param fit varsel.Fit
---@param options table<string, any>
---@return varsel.Drawing
function kind.prepare(fit, options)
  local named, d = terms.choose(fit, options, palette.COLOURS), #fit.design.terms
  if #named == 0 then
    return figure.notice "There are no candidate terms."
  elseif #named > MOST_NAMED then
    check.fail("a plot of sensitivity can name %s terms, not %s", MOST_NAMED, #named)
  end
  local frame = fit:sensitivity { c = options.c }
  local c_name = frame:names()[1]
  frame = frame:sort(c_name)
  local c, keys, series, is_named = frame:column(c_name), {}, {}, {}
  for i, name in ipairs(terms.names(fit, named)) do
    keys[i] = { x = c, y = frame:column(name), label = labels.of(fit, name), style = palette.series(i) }
    is_named[named[i]] = true
  end
  for _, index in ipairs((fits.ranked_terms(fit))) do
    if not is_named[index] and #series < MOST_OTHERS then
      series[#series + 1] = { x = c, y = frame:column(fit.design.terms[index]), style = OTHER }
    end
  end
  local others = #series
  table.move(keys, 1, #keys, others + 1, series)
  if others > 0 then
    keys[#keys + 1] = { style = OTHER, label = others + #named == d and text.counted(others, "other term")
      or ("The next %d of %s terms"):format(others, text.count(d)) }
  end
  local own = own_c(fit)
  if own and (own < c[1] or own > c[#c]) then
    own = nil
  end
  return {
    description = "Inclusion probabilities against the loss-based prior's c",
    caption = own and ("The upright line marks this fit's c, %s."):format(text.number(own, 4)),
    doubts = frame:doubts(),
    draw = chart.painter {
      kind = "lines", panels = { { series = series } }, keys = keys, references = { 0.5 }, upright_reference = own,
      x = { title = "c, the loss for each term" },
      y = { title = "Inclusion probability", low = 0, high = 1, zero = true },
    },
  }
end

return kind
