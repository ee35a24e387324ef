-- Figures as users hold them, and the options that every figure takes.

local Canvas = require "varsel.plot.canvas"
local check = require "varsel.check"
local core = require "varsel.core"
local object = require "varsel.object"
local palette = require "varsel.plot.palette"
local tables = require "varsel.tables"

---A finished picture.
---@class varsel.Figure
---@field svg string
---@field data_file? string
local Figure = {}

local class = object.class("figure", Figure)

---@return string
function Figure:to_svg()
  return self.svg
end

---Writes the figure as an SVG file.
---@param path string
function Figure:save(path)
  check.markup_path(path, "the name of an SVG file; a program such as rsvg-convert makes other formats from that")
  check.spares_data(path, self.data_file)
  core.write_file(path, self.svg)
end

Figure.__tostring = Figure.to_svg

---A picture whose numbers are worked out, ready to be drawn at any size.
---@class varsel.Drawing
---@field description string what it shows, in a few words
---@field caption? string what a reader must know, such as what is left out
---@field doubts? string[] about the fit behind it
---@field data_file? string the CSV file behind it, which saving must not replace
---@field draw fun(canvas: varsel.Canvas)

---@class varsel.FigureOptions
---@field title? string
---@field caption? string|false in place of the figure's own
---@field doubts? boolean false leaves out the doubts about the fit behind it
---@field width? integer in pixels; 640 by default
---@field height? integer in pixels; by default it suits the contents
---@field theme? "light"|"neutral"

local figure = {}

local OPTIONS = { "title", "caption", "doubts", "width", "height", "theme" }
local WIDTH, LEAST_WIDTH, MOST_PIXELS, GAP = 640, 280, 20000, 6

---Checks the options that all figures take, and that the others are among `own`.
---@param options any
---@param own string[]
---@return table<string, any>
function figure.options(options, own)
  local given = check.options(options, table.move(OPTIONS, 1, #OPTIONS, #own + 1, tables.copy_list(own)))
  given.title = given.title ~= nil and check.type(given.title, "title", "string") or nil
  given.caption = given.caption and check.type(given.caption, "caption", "string")
  if given.doubts ~= nil then
    check.type(given.doubts, "doubts", "boolean")
  end
  given.width = given.width ~= nil and check.integer(given.width, "width", LEAST_WIDTH, MOST_PIXELS) or nil
  given.height = given.height ~= nil and check.integer(given.height, "height", 1, MOST_PIXELS) or nil
  given.theme = given.theme ~= nil and check.choice(given.theme, "theme", { "light", "neutral" }) or nil
  return given
end

-- A doubt ends with its remedy, so it has more lines than a caption before it is cut short.
local DOUBT_LINES = 24
local DOUBT_RULE = { colour = palette.ORANGE, thickness = 3 }

---A paragraph with a rule beside it, in the margin.
---@param canvas varsel.Canvas
---@param doubt string
local function add_doubt(canvas, doubt)
  local top, x = canvas.used, canvas.left / 2
  canvas:paragraph(doubt, {}, DOUBT_LINES)
  canvas:line(x, top, x, canvas.used, DOUBT_RULE)
end

---@param drawing varsel.Drawing
---@param options varsel.FigureOptions
---@param stretch number
---@return varsel.Canvas
local function paint(drawing, options, stretch)
  local canvas = Canvas.new(options.width or WIDTH, palette.THEMES[options.theme or "light"], stretch)
  if options.title then
    canvas:paragraph(options.title, { bold = true })
    canvas.used = canvas.used + GAP
  end
  drawing.draw(canvas)
  local caption = options.caption == nil and drawing.caption or options.caption
  if caption then
    canvas.used = canvas.used + GAP
    canvas:paragraph(caption, { colour = canvas.theme.soft })
  end
  for _, doubt in ipairs(options.doubts ~= false and drawing.doubts or {}) do
    canvas.used = canvas.used + GAP
    add_doubt(canvas, doubt)
  end
  return canvas
end

---@param drawing varsel.Drawing
---@param options varsel.FigureOptions
---@return string
function figure.render(drawing, options)
  local canvas = paint(drawing, options, 0)
  if options.height then
    canvas = paint(drawing, options, options.height - canvas:height())
    canvas.used = canvas.used + math.max(options.height - canvas:height(), 0)
  end
  return canvas:to_svg(options.title or drawing.description)
end

---@param drawing varsel.Drawing
---@param options varsel.FigureOptions
---@return varsel.Figure
function figure.new(drawing, options)
  return class.seal { svg = figure.render(drawing, options), data_file = drawing.data_file }
end

---What stands in for a plot with nothing to show.
---@param message string
---@return varsel.Drawing
function figure.notice(message)
  return {
    description = message,
    draw = function(canvas)
      canvas:paragraph(message, {})
    end,
  }
end

return figure
