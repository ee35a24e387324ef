-- Colours, dashes and markers. The hues are Okabe and Ito's, which colour-blind readers can tell
-- apart; dashes and markers tell series apart in black and white too.

local palette = {
  BLUE = "#0072b2", VERMILION = "#d55e00", GREEN = "#009e73", ORANGE = "#e69f00", SKY = "#56b4e9", GREY = "#a6a6a6",
}

---@class varsel.Theme
---@field background? string
---@field ink string text and axes
---@field soft string captions and reference lines

---The neutral theme's grey has about equal contrast with white and with black.
---@type table<string, varsel.Theme>
palette.THEMES = {
  light = { background = "#ffffff", ink = "#222222", soft = "#595959" },
  neutral = { ink = "#777e87", soft = "#777e87" },
}

local COLOURS = {
  palette.BLUE, palette.VERMILION, palette.GREEN, "#cc79a7", palette.ORANGE, palette.SKY, "#555555", "#882255",
}
local DASHES = { false, "7 3", "2 2.5", "8 3 2 3", "12 3" }
local MARKERS = { "circle", "square", "triangle", "diamond", "wedge" }

palette.EMPTY = { colour = "#808080", opacity = 0.1 }
palette.COLOURS = #COLOURS

---@class varsel.Style
---@field colour string
---@field dash? string|false
---@field marker? string
---@field opacity? number
---@field thickness? number

---The look of a chart's series. Once the colours are used up they come again, paler.
---@param index integer
---@return varsel.Style
function palette.series(index)
  return {
    colour = COLOURS[(index - 1) % #COLOURS + 1],
    dash = DASHES[(index - 1) % #DASHES + 1],
    marker = MARKERS[(index - 1) % #MARKERS + 1],
    opacity = index > #COLOURS and 0.6 ^ ((index - 1) // #COLOURS) or nil,
  }
end

---From vermilion at -1, through near white at 0, to blue at 1.
---@param value number
---@return string
function palette.diverging(value)
  local hue = value < 0 and palette.VERMILION or palette.BLUE
  local share = math.min(math.abs(value), 1)
  local colour = "#"
  for channel in hue:gmatch "%x%x" do
    colour = colour .. ("%02x"):format(math.floor(245 + (tonumber(channel, 16) - 245) * share + 0.5))
  end
  return colour
end

return palette
