-- A bar for each term's inclusion probability, with its prior and its Monte Carlo error.

local axes = require "varsel.plot.axes"
local bidi = require "varsel.bidi"
local check = require "varsel.check"
local figure = require "varsel.plot.figure"
local labels = require "varsel.fit.labels"
local legend = require "varsel.plot.legend"
local median = require "varsel.fit.median"
local palette = require "varsel.plot.palette"
local terms = require "varsel.plot.fit.terms"
local text = require "varsel.text"

local kind = { OPTIONS = { "terms", "count", "sort" } }

local HALF_BAR, HALF_CAP, GUTTER = 0.36, 0.22, 36
local BAR, PRIOR = { colour = palette.SKY }, { colour = palette.VERMILION, marker = "diamond" }

---@param canvas varsel.Canvas
---@return varsel.Style
local function whisker(canvas)
  return { colour = canvas.theme.ink, thickness = 1 }
end

---@param area varsel.Area
---@param row integer
---@param term { name: string, posterior: number, prior: number, error?: number }
local function draw_row(area, row, term)
  local canvas, y = area.canvas, area.y(row)
  canvas:fill(canvas.box(area.left, area.y(row - HALF_BAR), area.x(term.posterior), area.y(row + HALF_BAR)), BAR,
    bidi.isolate(term.name) .. ": " .. text.fixed(term.posterior, 4))
  canvas:fill(canvas.marker(area.x(term.prior), y, PRIOR.marker), PRIOR)
  if term.error then
    local low = area.x(math.max(term.posterior - 2 * term.error, 0))
    local high = area.x(math.min(term.posterior + 2 * term.error, 1))
    local top, bottom = area.y(row - HALF_CAP), area.y(row + HALF_CAP)
    local caps = canvas.box(low, top, low, bottom) .. canvas.box(high, top, high, bottom)
    canvas:stroke(canvas.box(low, y, high, y) .. caps, whisker(canvas))
  end
  canvas:text(area.right + GUTTER, y, text.fixed(term.posterior, 2), { anchor = "end", colour = canvas.theme.soft })
end

---@param fit varsel.Fit
---@param options table<string, any>
---@return varsel.Drawing
function kind.prepare(fit, options)
  local indices, caption = terms.choose(fit, options)
  if options.sort ~= nil and not check.type(options.sort, "sort", "boolean") then
    table.sort(indices)
  end
  if #indices == 0 then
    return figure.notice "There are no candidate terms."
  end
  local names, posterior, prior = terms.names(fit, indices), fit:inclusion(), fit:prior().inclusion
  local errors = fit.found.method ~= "exact" and fit:inclusion_error() or nil
  local shown = labels.of_each(fit, names)
  local panel = { x = { title = "Inclusion probability", low = 0, high = 1, tight = true }, y = { names = shown } }
  function panel.draw(area)
    for row, name in ipairs(names) do
      draw_row(area, row, {
        name = shown[row], posterior = posterior[name], prior = prior[name], error = errors and errors[name],
      })
    end
    axes.reference(area, { x = 0.5 })
  end
  local function draw(canvas)
    legend.draw(canvas, {
      { label = "Posterior", style = BAR },
      { label = "Prior", style = PRIOR, marker = true },
      errors and { label = "± 2 Monte Carlo errors", style = whisker(canvas), line = true },
    })
    axes.draw(canvas, { panel }, { gutter = GUTTER })
  end
  local sentences = median.notes(fit)
  sentences[#sentences + 1] = caption
  caption = #sentences > 0 and table.concat(sentences, " ") or nil
  return { description = "Inclusion probability of each term", caption = caption, draw = draw }
end

return kind
