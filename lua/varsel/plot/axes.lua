-- Panels with their axes, in a grid, with margins made to fit the labels.

local font = require "varsel.plot.font"
local scale = require "varsel.plot.scale"

local axes = {}

---@class varsel.Panel
---@field x varsel.Axis
---@field y varsel.Axis names run from the top down
---@field title? string
---@field clip? boolean marks may fall outside the axes
---@field bare? boolean no grid lines
---@field draw fun(area: varsel.Area)

---Where a panel's marks go.
---@class varsel.Area
---@field canvas varsel.Canvas
---@field left number
---@field right number
---@field top number
---@field bottom number
---@field x fun(value: number): number
---@field y fun(value: number): number

---@class varsel.Grid
---@field columns? integer 1 by default
---@field height? number of a panel; by default it follows from the width, or from the names
---@field square? number the panel is a square, with sides of at most this
---@field gutter? number kept free at the right of each panel

local TICK, GAP, ROW, LEAST_HEIGHT, MARKER = 4, 4, 18, 50, 5

-- The most of a column's width that names may take, and the most room for upright ones.
local NAME_SHARE, UPRIGHT_ROOM = 0.42, 150

local GRID = { colour = "#808080", thickness = 0.8, opacity = 0.2 }

---@param canvas varsel.Canvas
---@return varsel.Style
local function rule(canvas)
  return { colour = canvas.theme.ink, thickness = 0.8 }
end

---@param axis varsel.Axis
---@param length number
---@return string[]
local function title_lines(axis, length)
  return font.wrap(axis.title or "", length, 2)
end

---@param area varsel.Area
---@param panel varsel.Panel
---@param room number for labels
local function draw_y_axis(area, panel, room)
  local canvas = area.canvas
  for _, tick in ipairs(scale.ticks(panel.y, area.bottom - area.top, false)) do
    local y = area.y(tick.value)
    if not panel.y.names then
      canvas:line(area.left - TICK, y, area.left, y, rule(canvas))
      canvas:line(area.left, y, area.right, y, GRID)
    end
    canvas:text(area.left - TICK - GAP, y, tick.label, { anchor = "end", power = tick.power, room = room })
  end
end

---@param area varsel.Area
---@param panel varsel.Panel
---@return number depth below the panel that the labels take
local function draw_x_axis(area, panel)
  local canvas, length, names = area.canvas, area.right - area.left, panel.x.names
  local ticks, top = scale.ticks(panel.x, length, true), area.bottom + TICK + GAP
  local widest = scale.widest(ticks)
  local upright = names and #names > 0 and widest + GAP > length / #names
  for _, tick in ipairs(ticks) do
    local x = area.x(tick.value)
    canvas:line(x, area.bottom, x, area.bottom + TICK, rule(canvas))
    if panel.y.names and not panel.bare then
      canvas:line(x, area.top, x, area.bottom, GRID)
    end
    if upright then
      canvas:text(x, top, tick.label, { anchor = "end", upright = true, room = UPRIGHT_ROOM })
    else
      canvas:text(x, top + font.SIZE / 2, tick.label, { anchor = "middle", power = tick.power })
    end
  end
  return TICK + GAP + (upright and math.min(widest, UPRIGHT_ROOM) or font.SIZE) + GAP
end

---@param area varsel.Area
---@param panel varsel.Panel
local function draw_marks(area, panel)
  local canvas = area.canvas
  if panel.clip then
    local width, height = area.right - area.left + 2 * MARKER, area.bottom - area.top + 2 * MARKER
    canvas:clipped(area.left - MARKER, area.top - MARKER, width, height, function()
      panel.draw(area)
    end)
  else
    panel.draw(area)
  end
  canvas:stroke(canvas.step("M", area.left, area.top) .. canvas.step("L", area.left, area.bottom)
    .. canvas.step("L", area.right, area.bottom), rule(canvas))
end

---The sizes that all the panels share, so that they line up.
---@param canvas varsel.Canvas
---@param panels varsel.Panel[]
---@param grid varsel.Grid
---@return { titles: number, labels: number, pitch: number, width: number, height: number }
local function measure(canvas, panels, grid)
  local columns = grid.columns or 1
  local names = panels[1].y.names
  local span = canvas.right - canvas.left
  local height = grid.height or names and math.max(#names, 2) * ROW
    or math.min(math.max(span / columns * 0.5, 160), 420)
  local least = names and math.max(#names, 1) * (font.SIZE + 1) or LEAST_HEIGHT
  height = math.max(height + canvas.stretch / math.ceil(#panels / columns), least)
  local titles, labels, overhang = 0, 0, MARKER
  for _, panel in ipairs(panels) do
    titles = math.max(titles, #title_lines(panel.y, height) * (font.LINE + GAP))
    labels = math.max(labels, scale.widest(scale.ticks(panel.y, height, false)))
    overhang = math.max(overhang, panel.x.names and 0 or scale.widest(scale.ticks(panel.x, span / columns, true)) / 2)
  end
  local pitch = (span - titles) / columns
  labels = math.max(names and math.min(labels, pitch * NAME_SHARE) or labels, overhang - TICK - GAP)
  local width = pitch - labels - TICK - GAP - math.max(overhang, grid.gutter or 0) - (columns > 1 and GAP or 0)
  width = math.max(math.min(width, grid.square or width), 1)
  return { titles = titles, labels = labels, pitch = pitch, width = width,
    height = grid.square and math.max(width, least) or height }
end

---@param canvas varsel.Canvas
---@param panel varsel.Panel
---@param left number
---@param top number
---@param sizes { width: number, height: number }
---@return varsel.Area
local function area_of(canvas, panel, left, top, sizes)
  local right, bottom = left + sizes.width, top + sizes.height
  return {
    canvas = canvas, left = left, right = right, top = top, bottom = bottom, x = scale.place(panel.x, left, right),
    y = panel.y.names and scale.place(panel.y, top, bottom) or scale.place(panel.y, bottom, top),
  }
end

---Draws the panels below what the canvas holds. Titles that would repeat are only at the grid's edges.
---@param canvas varsel.Canvas
---@param panels varsel.Panel[]
---@param grid? varsel.Grid
function axes.draw(canvas, panels, grid)
  grid = grid or {}
  local columns = grid.columns or 1
  local sizes = measure(canvas, panels, grid)
  local top = 0
  for index, panel in ipairs(panels) do
    local column = (index - 1) % columns
    top = column == 0 and canvas.used + font.SIZE / 2 + (panel.title and font.LINE + GAP or 0) or top
    local left = canvas.left + sizes.titles + column * sizes.pitch + sizes.labels + TICK + GAP
    local area, middle = area_of(canvas, panel, left, top, sizes), left + sizes.width / 2
    if panel.title then
      canvas:text(middle, top - font.SIZE, panel.title,
        { anchor = "middle", bold = true, room = sizes.width / canvas.BOLD })
    end
    for line, words in ipairs(column == 0 and title_lines(panel.y, sizes.height) or {}) do
      canvas:text(canvas.left + (line - 0.7) * font.LINE, top + sizes.height / 2, words,
        { anchor = "middle", upright = true })
    end
    draw_y_axis(area, panel, sizes.labels)
    local bottom = area.bottom + draw_x_axis(area, panel)
    local below = panels[index + columns]
    for _, words in ipairs((not below or below.x.title ~= panel.x.title) and title_lines(panel.x, sizes.width) or {}) do
      canvas:text(middle, bottom + font.LINE / 2 + 1, words, { anchor = "middle" })
      bottom = bottom + font.LINE
    end
    draw_marks(area, panel)
    canvas.used = math.max(canvas.used, bottom + (below and GAP or 0))
  end
end

---A second axis, in a gutter at the right of a panel.
---@param area varsel.Area
---@param axis varsel.Axis
function axes.right_axis(area, axis)
  local canvas, place, length = area.canvas, scale.place(axis, area.bottom, area.top), area.bottom - area.top
  local ticks = scale.ticks(axis, length, false)
  canvas:line(area.right, area.top, area.right, area.bottom, rule(canvas))
  for _, tick in ipairs(ticks) do
    canvas:line(area.right, place(tick.value), area.right + TICK, place(tick.value), rule(canvas))
    canvas:text(area.right + TICK + GAP, place(tick.value), tick.label)
  end
  canvas:text(area.right + TICK + GAP + scale.widest(ticks) + font.SIZE, area.top + length / 2, axis.title,
    { anchor = "middle", upright = true, room = length })
end

---@param canvas varsel.Canvas
---@return varsel.Style
function axes.reference_style(canvas)
  return { colour = canvas.theme.soft, dash = "4 3", thickness = 1 }
end

---A dashed line across a panel, at a value of x or of y.
---@param area varsel.Area
---@param at { x?: number, y?: number }
function axes.reference(area, at)
  local style = axes.reference_style(area.canvas)
  if at.x then
    area.canvas:line(area.x(at.x), area.top, area.x(at.x), area.bottom, style)
  else
    area.canvas:line(area.left, area.y(at.y), area.right, area.y(at.y), style)
  end
end

return axes
