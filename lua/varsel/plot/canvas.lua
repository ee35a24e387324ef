-- A sheet of SVG that is filled from the top down. Lengths are in pixels, and y runs downwards.
-- It has no ids, scripts or style sheet, so any number of figures can share a page.

local core = require "varsel.core"
local font = require "varsel.plot.font"
local markup = require "varsel.plot.markup"

local element, number = markup.element, markup.number

---@class varsel.Canvas
---@field width number
---@field left number the edges that marks keep within
---@field right number
---@field used number the height filled so far
---@field stretch number height to add to what the panels would take
---@field theme varsel.Theme
---@field parts string[]
local Canvas = {}
Canvas.__index = Canvas

local PADDING, POLL_PARTS, PARAGRAPH_LINES = 10, 256, 8

-- From a line's middle to its baseline.
local BASELINE = 0.35 * font.SIZE

-- Outlines of about equal area, drawn from a marker's centre.
local OUTLINES = {
  circle = "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0z",
  square = "m-2.7-2.7v5.4h5.4v-5.4z",
  triangle = "m0-4l-3.8 6.6h7.6z",
  diamond = "m0-3.9l-3.9 3.9 3.9 3.9 3.9-3.9z",
  wedge = "m0 4l3.8-6.6h-7.6z",
  dot = "m-1.3 0a1.3 1.3 0 1 0 2.6 0a1.3 1.3 0 1 0-2.6 0z",
}

---@param width number
---@param theme varsel.Theme
---@param stretch number
---@return varsel.Canvas
function Canvas.new(width, theme, stretch)
  return setmetatable({
    width = width, left = PADDING, right = width - PADDING, used = PADDING, stretch = stretch,
    theme = theme, parts = {},
  }, Canvas)
end

---@param part string
function Canvas:add(part)
  self.parts[#self.parts + 1] = part
  if #self.parts % POLL_PARTS == 0 then
    core.poll()
  end
end

---A step of a path.
---@param command "M"|"L"
---@param x number
---@param y number
---@return string
function Canvas.step(command, x, y)
  return command .. number(x) .. " " .. number(y)
end

---The path of a rectangle with these opposite corners.
---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@return string
function Canvas.box(x1, y1, x2, y2)
  return ("M%s %sH%sV%sH%sz"):format(number(x1), number(y1), number(x2), number(y2), number(x1))
end

---The path of a marker.
---@param x number
---@param y number
---@param marker? string
---@return string
function Canvas.marker(x, y, marker)
  return Canvas.step("M", x, y) .. OUTLINES[marker or "circle"]
end

---@param path string
---@param style varsel.Style
---@param hint? string shown under the pointer
function Canvas:fill(path, style, hint)
  if path ~= "" then
    local title = hint and element("title", {}, markup.escape(hint))
    self:add(element("path", { d = path, fill = style.colour, fill_opacity = style.opacity }, title))
  end
end

---@param path string
---@param style varsel.Style
function Canvas:stroke(path, style)
  if path ~= "" then
    self:add(element("path", {
      d = path, fill = "none", stroke = style.colour, stroke_width = style.thickness or 1.6,
      stroke_dasharray = style.dash, stroke_opacity = style.opacity,
    }))
  end
end

---@param x1 number
---@param y1 number
---@param x2 number
---@param y2 number
---@param style varsel.Style
function Canvas:line(x1, y1, x2, y2, style)
  self:stroke(Canvas.step("M", x1, y1) .. Canvas.step("L", x2, y2), style)
end

---@class varsel.TextStyle
---@field anchor? "middle"|"end" the start by default
---@field upright? boolean reads from the bottom up
---@field bold? boolean
---@field colour? string
---@field power? string raised, after the text
---@field room? number the text is shortened to this

---One line of text, whose middle is at the height y.
---@param x number
---@param y number
---@param value string
---@param style? varsel.TextStyle
function Canvas:text(x, y, value, style)
  style = style or {}
  local content = markup.escape(style.room and font.fit(value, style.room) or value)
  if style.power then
    content = content .. element("tspan", { dy = -5, font_size = 9 }, markup.escape(style.power))
  end
  self:add(element("text", {
    x = x, y = y + BASELINE, text_anchor = style.anchor, font_weight = style.bold and "bold", fill = style.colour,
    transform = style.upright and ("rotate(-90 %s %s)"):format(number(x), number(y)),
  }, content))
end

-- Bold letters are wider.
Canvas.BOLD = 1.1

---Lines of text across the sheet, below what is there.
---@param value string
---@param style varsel.TextStyle
---@param most_lines? integer
function Canvas:paragraph(value, style, most_lines)
  local room = (self.right - self.left) / (style.bold and Canvas.BOLD or 1)
  for _, line in ipairs(font.wrap(value, room, most_lines or PARAGRAPH_LINES)) do
    self:text(self.left, self.used + font.LINE / 2, line, style)
    self.used = self.used + font.LINE
  end
end

---Draws with everything outside a rectangle hidden.
---@param x number
---@param y number
---@param width number
---@param height number
---@param draw function
function Canvas:clipped(x, y, width, height, draw)
  local outer = self.parts
  self.parts = {}
  draw()
  local view = table.concat({ number(x), number(y), number(width), number(height) }, " ")
  outer[#outer + 1] = element("svg", { x = x, y = y, width = width, height = height, viewBox = view },
    table.concat(self.parts, "\n"))
  self.parts = outer
end

---@return integer
function Canvas:height()
  return math.ceil(self.used + PADDING - 0.01)
end

---@param description string for readers who cannot see it
---@return string
function Canvas:to_svg(description)
  local width, height, background = self.width, self:height(), self.theme.background
  return element("svg", {
    xmlns = "http://www.w3.org/2000/svg", width = width, height = height, role = "img", aria_label = description,
    viewBox = "0 0 " .. number(width) .. " " .. number(height), fill = self.theme.ink, stroke_linejoin = "round",
    font_family = font.FAMILY, font_size = font.SIZE,
  }, "\n" .. (background and element("rect", { width = width, height = height, fill = background }) .. "\n" or "")
    .. table.concat(self.parts, "\n") .. "\n") .. "\n"
end

return Canvas
