-- A triangle of cells, one for each pair of terms, coloured by how they go together.

local axes = require "varsel.plot.axes"
local check = require "varsel.check"
local figure = require "varsel.plot.figure"
local font = require "varsel.plot.font"
local labels = require "varsel.fit.labels"
local legend = require "varsel.plot.legend"
local palette = require "varsel.plot.palette"
local scale = require "varsel.plot.scale"
local terms = require "varsel.plot.fit.terms"
local text = require "varsel.text"

local kind = { OPTIONS = { "terms", "count", "measure" } }

local TERMS, MOST_TERMS, CELL, HALF_CELL, DARK = 12, 100, 44, 0.48, 0.85

-- `shade` takes a value to the palette's range, whose ends `low` and `high` name.
local MEASURES = {
  doppelhofer_weeks = {
    name = "Doppelhofer and Weeks' log odds ratio", from = -1, low = "Substitutes −3", high = "3 Complements",
    shade = function(value)
      return value / 3
    end,
  },
  ley_steel = {
    name = "Ley and Steel's odds of both terms against only one", from = -1, low = "Apart 0.01",
    high = "100 Together",
    shade = function(value)
      return math.log(value, 100)
    end,
  },
  joint = {
    name = "The probability that both terms are in the model", from = 0, low = "0", high = "1",
    shade = function(value)
      return value
    end,
  },
}

---@param value number
---@param decimals integer
---@return string
local function label_of(value, decimals)
  return math.abs(value) == math.huge and (value > 0 and "∞" or "−∞")
    or math.abs(value) >= 999.5 and (value > 0 and ">999" or "<−999")
    or scale.signed(text.fixed(value, math.abs(value) >= 9.95 and 0 or decimals))
end

---@param area varsel.Area
---@param pair { row: integer, column: integer, value: number, hint: string }
---@param measure table
local function draw_cell(area, pair, measure)
  local canvas, x, y = area.canvas, area.x(pair.column), area.y(pair.row)
  local left, right = area.x(pair.column - HALF_CELL), area.x(pair.column + HALF_CELL)
  local box = canvas.box(left, area.y(pair.row - HALF_CELL), right, area.y(pair.row + HALF_CELL))
  if pair.value ~= pair.value then
    canvas:fill(canvas.marker(x, y, "dot"), { colour = palette.GREY })
    return
  end
  local shade = measure.shade(pair.value)
  local label = label_of(pair.value, measure.from == 0 and 2 or 1)
  canvas:fill(box, { colour = palette.diverging(shade) }, pair.hint)
  if font.width "−0.0" <= right - left and font.width(label) <= right - left then
    canvas:text(x, y, label, { anchor = "middle", colour = shade > DARK and "#ffffff" or "#000000" })
  end
end

---@param fit varsel.Fit
---@param names string[]
---@param measure string
---@return table[] cells
---@return string remarks for the caption
local function cells_of(fit, names, measure)
  local place, cells, undefined, frame = {}, {}, false, fit:jointness { terms = names }
  for i, name in ipairs(names) do
    place[name] = i
  end
  local seconds, values = frame:column "second", frame:column(measure)
  for i, first in ipairs(frame:column "first") do
    local a, b = place[first], place[seconds[i]]
    cells[i] = {
      row = math.max(a, b) - 1, column = math.min(a, b), value = values[i],
      hint = ("%s and %s: %s"):format(labels.of(fit, names[a]), labels.of(fit, names[b]),
        text.number(values[i] --[[@as number]], 3)),
    }
    undefined = undefined or values[i] ~= values[i]
  end
  return cells, (frame:row(1).method == "exact" and "" or " From a sample of the models.")
    .. (undefined and " A dot marks a pair for which it is undefined." or "")
end

---@param fit varsel.Fit
---@param options table<string, any>
---@return varsel.Drawing
function kind.prepare(fit, options)
  local name = options.measure == nil and "doppelhofer_weeks"
    or check.choice(options.measure, "measure", text.sorted_keys(MEASURES))
  local indices, hidden = terms.choose(fit, options, TERMS)
  if #indices < 2 then
    return figure.notice "Jointness needs at least two candidate terms."
  elseif #indices > MOST_TERMS then
    check.fail("a plot of jointness has room for %s terms, not %s", MOST_TERMS, #indices)
  end
  local names, measure = terms.names(fit, indices), MEASURES[name]
  local cells, remarks = cells_of(fit, names, name)
  local shown = labels.of_each(fit, names)
  local panel = {
    x = { names = table.move(shown, 1, #shown - 1, 1, {}) },
    y = { names = table.move(shown, 2, #shown, 1, {}) },
    bare = true,
    draw = function(area)
      for _, pair in ipairs(cells) do
        draw_cell(area, pair, measure)
      end
    end,
  }
  return {
    description = "Jointness of pairs of terms",
    caption = measure.name .. "." .. remarks .. (hidden and " " .. hidden or ""),
    draw = function(canvas)
      legend.ramp(canvas, measure.from, measure.low, measure.high)
      axes.draw(canvas, { panel }, { square = CELL * math.min(#names + 1, 2 * (#names - 1)) })
    end,
  }
end

return kind
