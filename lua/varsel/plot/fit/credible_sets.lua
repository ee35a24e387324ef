-- Inclusion along the order of the terms, coloured by credible set. Among thousands of terms a set is a few
-- pixels wide and its members are low, so a stem rises to its coverage, and close-ups follow.

local axes = require "varsel.plot.axes"
local bidi = require "varsel.bidi"
local core = require "varsel.core"
local credible = require "varsel.fit.credible"
local figure = require "varsel.plot.figure"
local labels = require "varsel.fit.labels"
local legend = require "varsel.plot.legend"
local marks = require "varsel.plot.marks"
local palette = require "varsel.plot.palette"
local tables = require "varsel.tables"
local text = require "varsel.text"

local kind = { OPTIONS = { "coverage", "purity" } }

local NAMED_TERMS, CROWDED_TERMS = 20, 150
local KEYS, CLOSE_UPS = 12, 6
local HEIGHT, CLOSE_UP_HEIGHT, CLOSE_UP_WIDTH = 200, 90, 200
local HALF_CAP, GAP = 4, 8

-- A close-up shows this share of its set's span on each side, and at least that many terms.
local MARGIN_SHARE, LEAST_MARGIN = 0.15, 3

local OTHER = { colour = palette.GREY, marker = "circle" }

---@class varsel.PlottedSet: varsel.Series
---@field coverage number

---@param fit varsel.Fit
---@param sets varsel.CredibleSet[]
---@param inclusion number[]
---@return varsel.PlottedSet[]
---@return varsel.Series others the terms in no set, with gaps for the rest
local function series_of(fit, sets, inclusion)
  local others = { x = {}, y = {} }
  for term, probability in ipairs(inclusion) do
    others.x[term] = term
    others.y[term] = probability
  end
  local plotted = {}
  for number, set in ipairs(sets) do
    local lead = bidi.isolate(labels.of(fit, fit.design.terms[set.terms[1]]))
    local rest = #set.terms > 1 and " and " .. text.count(#set.terms - 1) .. " more" or ""
    local look = palette.series(number)
    local series = {
      x = set.terms,
      y = {},
      coverage = set.coverage,
      label = ("Set %d: %s%s"):format(number, lead, rest),
      style = { colour = look.colour, marker = look.marker },
    }
    for i, term in ipairs(set.terms) do
      series.y[i] = inclusion[term]
      others.y[term] = math.huge
    end
    plotted[number] = series
  end
  return plotted, others
end

---@param area varsel.Area
---@param set varsel.PlottedSet
local function draw_stem(area, set)
  local canvas = area.canvas
  local x = area.x(set.x[1])
  local top = area.y(set.coverage)
  local style = { colour = set.style.colour, thickness = 1 }
  canvas:line(x, area.y(set.y[1]), x, top, style)
  canvas:line(x - HALF_CAP, top, x + HALF_CAP, top, set.style --[[@as varsel.Style]])
end

---@param fit varsel.Fit
---@param sets varsel.PlottedSet[]
---@param others varsel.Series
---@return varsel.Panel
local function whole_panel(fit, sets, others)
  local d = #fit.design.terms
  local x = { title = "Place among the terms", low = 1 - d / 100, high = d + d / 100, whole = true, tight = true }
  if d <= NAMED_TERMS then
    x = { names = labels.of_each(fit, fit.design.terms) }
  end
  return {
    x = x,
    y = { title = "Inclusion probability", low = 0, high = 1, zero = true },
    draw = function(area)
      marks.points(area, others, OTHER)
      for _, set in ipairs(sets) do
        if #set.x > 1 then
          draw_stem(area, set)
        end
        marks.points(area, set, set.style)
      end
    end,
  }
end

---@param number integer
---@param sets varsel.PlottedSet[]
---@param inclusion number[]
---@return varsel.Panel
local function close_up(number, sets, inclusion)
  local set = sets[number]
  local first, last = core.extremes(core.vector(set.x))
  local margin = math.max(math.ceil(MARGIN_SHARE * (last - first)), LEAST_MARGIN)
  local low = math.max(first - margin, 1)
  local high = math.min(last + margin, #inclusion)
  local is_member = tables.set_of(set.x)
  local around = { x = {}, y = {} }
  for term = math.floor(low), math.floor(high) do
    if not is_member[term] then
      table.insert(around.x, term)
      table.insert(around.y, inclusion[term])
    end
  end
  return {
    title = "Set " .. number,
    x = { low = low - 0.5, high = high + 0.5, whole = true, tight = true },
    y = { low = 0, high = set.y[1], zero = true },
    draw = function(area)
      marks.points(area, around, OTHER)
      marks.points(area, set, set.style)
    end,
  }
end

---@param sets varsel.PlottedSet[]
---@param inclusion number[]
---@return varsel.Panel[]
local function close_ups(sets, inclusion)
  local panels = {}
  for number, set in ipairs(#inclusion > CROWDED_TERMS and sets or {}) do
    if #set.x > 1 and #panels < CLOSE_UPS then
      panels[#panels + 1] = close_up(number, sets, inclusion)
    end
  end
  return panels
end

---@param sets varsel.CredibleSet[]
---@param has_close_ups boolean
---@return string
local function caption_of(sets, has_close_ups)
  if #sets == 0 then
    return "There is no credible set."
  end
  local sentences = {}
  if credible.has_stand_ins(sets) then
    sentences[1] = "A stem rises to the probability that the model holds a term of its set."
  end
  if has_close_ups then
    sentences[#sentences + 1] = "The close-ups have scales of their own."
  end
  if #sets > KEYS then
    sentences[#sentences + 1] = ("The legend names the first %d of %s."):format(KEYS, text.counted(#sets, "set"))
  end
  return sentences[1] and table.concat(sentences, " ") or "Each set is a single term."
end

---@param fit varsel.Fit
---@param sets varsel.CredibleSet[]
---@return varsel.Drawing
function kind.draw_sets(fit, sets)
  if #fit.design.terms == 0 then
    return figure.notice "There are no candidate terms."
  end
  local inclusion = core.values(fit.posterior.inclusion)
  local plotted, others = series_of(fit, sets, inclusion)
  local whole = whole_panel(fit, plotted, others)
  local details = close_ups(plotted, inclusion)
  local keys = {}
  for number = 1, math.min(#plotted, KEYS) do
    keys[number] = { label = plotted[number].label, style = plotted[number].style, marker = true }
  end
  keys[#keys + 1] = { label = "In no set", style = OTHER, marker = true }
  return {
    description = "Inclusion probabilities in the order of the terms, coloured by credible set",
    caption = caption_of(sets, #details > 0),
    draw = function(canvas)
      legend.draw(canvas, keys)
      axes.draw(canvas, { whole }, { height = HEIGHT })
      if #details > 0 then
        local columns = math.min(math.max(math.floor(canvas.width / CLOSE_UP_WIDTH), 1), #details)
        canvas.used = canvas.used + GAP
        canvas.stretch = 0 -- the first panel took it all
        axes.draw(canvas, details, { columns = columns, height = CLOSE_UP_HEIGHT })
      end
    end,
  }
end

---@param fit varsel.Fit
---@param options table<string, any>
---@return varsel.Drawing
function kind.prepare(fit, options)
  return kind.draw_sets(fit, credible.sets(fit, options))
end

return kind
