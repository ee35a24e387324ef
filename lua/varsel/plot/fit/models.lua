-- The most probable models as a map: a column for each, as wide as it is probable, in which each of
-- its terms has the colour of its sign.

local axes = require "varsel.plot.axes"
local check = require "varsel.check"
local core = require "varsel.core"
local figure = require "varsel.plot.figure"
local fits = require "varsel.fit.class"
local labels = require "varsel.fit.labels"
local legend = require "varsel.plot.legend"
local model_scores = require "varsel.fit.model_scores"
local models = require "varsel.fit.models"
local palette = require "varsel.plot.palette"
local terms = require "varsel.plot.fit.terms"
local text = require "varsel.text"

local kind = { OPTIONS = { "models", "terms", "count" } }

local MODELS, MOST_MODELS, MOST_ROWS, HALF_CELL, GAP = 50, 1000, 60, 0.44, 0.8
local LEAST_LOG_PROBABILITY = math.log(1e-100)

local POSITIVE, NEGATIVE, MIXED = 1, 2, 3
local SIGNS = {
  { label = "Positive", style = { colour = palette.BLUE } },
  { label = "Negative", style = { colour = palette.ORANGE } },
  { label = "Columns of both signs, or 0", style = { colour = palette.GREY } },
}

---For each model, each of its terms' place in SIGNS, by the posterior means of its slopes in that model.
---@param fit varsel.Fit
---@param lists integer[][]
---@return table<integer, integer>[]
local function signs_of(fit, lists)
  local signs, first = {}, { 1 }
  for index, width in ipairs(fit.design.widths) do
    first[index + 1] = first[index] + width
  end
  for i, list in ipairs(lists) do
    local alone = { sample = core.model_set { list } }
    local _, slopes = core.ensemble(fit.problem, alone, fit.seed, fits.later_run(fit))
    signs[i] = {}
    for _, index in ipairs(list) do
      local positive, negative = false, false
      for column = first[index], first[index + 1] - 1 do
        positive = positive or core.get(slopes, column) > 0
        negative = negative or core.get(slopes, column) < 0
      end
      signs[i][index] = positive == negative and MIXED or positive and POSITIVE or NEGATIVE
    end
  end
  return signs
end

---The terms that are in any of the models, the most probable first.
---@param fit varsel.Fit
---@param lists integer[][]
---@return integer[]
---@return string? caption on those left out
local function terms_in(fit, lists)
  local used, rows = {}, {}
  for _, list in ipairs(lists) do
    for _, index in ipairs(list) do
      used[index] = true
    end
  end
  for _, index in ipairs((fits.ranked_terms(fit))) do
    if used[index] then
      rows[#rows + 1] = index
    end
  end
  if #rows == 0 or #rows > MOST_ROWS then
    return terms.choose(fit, {})
  end
  local unused = #fit.design.terms - #rows
  return rows, unused > 0 and ("Not shown: %s in none of them."):format(text.counted(unused, "term")) or nil
end

---Where each model's column starts. In a vast space even the best models' probabilities can underflow,
---and they are then measured against the best one's.
---@param fit varsel.Fit
---@param lists integer[][]
---@return number[] edges
---@return boolean relative
local function edges_of(fit, lists)
  local scores, edges = model_scores.of(fit.problem, lists), { 0 }
  local log_best, log_evidence = scores[1].log_prior + scores[1].log_bf, fit.posterior.log_evidence
  local relative = log_best - log_evidence < LEAST_LOG_PROBABILITY
  for i, score in ipairs(scores) do
    edges[i + 1] = edges[i] + math.exp(score.log_prior + score.log_bf - (relative and log_best or log_evidence))
  end
  return edges, relative
end

---@param area varsel.Area
---@param rows integer[] terms
---@param edges number[] of the models' columns
---@param signs table<integer, integer>[]
local function draw_cells(area, rows, edges, signs)
  local canvas, cells = area.canvas, { {}, {}, {} }
  for i, sign_of in ipairs(signs) do
    local left, right = area.x(edges[i]), area.x(edges[i + 1])
    right = right - math.min(GAP, (right - left) / 5)
    for row, index in ipairs(rows) do
      if sign_of[index] then
        table.insert(cells[sign_of[index]], canvas.box(left, area.y(row - HALF_CELL), right, area.y(row + HALF_CELL)))
      end
    end
  end
  for row = 1, #rows do
    canvas:fill(canvas.box(area.left, area.y(row - HALF_CELL), area.right, area.y(row + HALF_CELL)), palette.EMPTY)
  end
  for sign, entry in ipairs(SIGNS) do
    canvas:fill(table.concat(cells[sign]), entry.style)
  end
end

---@param fit varsel.Fit
---@param options table<string, any>
---@return varsel.Drawing
function kind.prepare(fit, options)
  local count = options.models == nil and MODELS or check.integer(options.models, "models", 1, MOST_MODELS)
  local lists, mixed = models.top(fit, count), false
  local rows, hidden = terms_in(fit, lists)
  if options.terms ~= nil or options.count ~= nil then
    rows, hidden = terms.choose(fit, options)
  end
  if #rows == 0 then
    return figure.notice "There are no candidate terms."
  end
  local signs, edges, relative = signs_of(fit, lists), edges_of(fit, lists)
  for _, sign_of in ipairs(signs) do
    for _, index in ipairs(rows) do
      mixed = mixed or sign_of[index] == MIXED
    end
  end
  local panel = {
    x = {
      title = relative and "Cumulative probability, as a multiple of the best model's" or "Cumulative probability",
      low = 0, high = edges[#edges], tight = true,
    },
    y = { names = labels.of_each(fit, terms.names(fit, rows)) },
    bare = true,
    draw = function(area)
      draw_cells(area, rows, edges, signs)
    end,
  }
  return {
    description = "The most probable models, and the signs of their terms",
    caption = ("The best %s, with probability %s in all.%s"):format(#lists == 1 and "model" or #lists .. " models",
      relative and "next to 0" or text.number(math.min(edges[#edges], 1), 3), hidden and " " .. hidden or ""),
    draw = function(canvas)
      legend.draw(canvas, { SIGNS[POSITIVE], SIGNS[NEGATIVE], mixed and SIGNS[MIXED] or nil })
      axes.draw(canvas, { panel })
    end,
  }
end

return kind
