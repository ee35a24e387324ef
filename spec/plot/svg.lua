-- Reads figures and pages back, as strictly as XML asks, so that specs can speak of what they show.

local svg = {}

local ENTITIES = { amp = "&", lt = "<", gt = ">", quot = '"', ["#39"] = "'" }

local function unescape(text)
  assert(not text:find "<" and not text:gsub("&[%w#]+;", ""):find "&", "a bare < or & in " .. text)
  return (text:gsub("&([%w#]+);", function(name)
    return assert(ENTITIES[name], name)
  end))
end

local function attributes_of(text)
  local attributes = {}
  local rest = text:gsub(' ([%w-]+)="([^"]*)"', function(name, value)
    assert(not attributes[name], "a second " .. name)
    attributes[name] = unescape(value)
    return ""
  end)
  assert(rest == "", "stray text in a tag: " .. rest)
  return attributes
end

-- Every element in order, as { name, attributes, text, parent }. Raises unless the XML is well formed.
function svg.elements(document)
  local source = tostring(document):gsub("^<!DOCTYPE html>", "")
  assert(utf8.len(source) and not source:find "[\0-\8\11-\31]" and not source:find "\239\191[\190\191]", "not XML text")
  local root = { text = "" }
  local elements, open = {}, root
  local rest = source:gsub("([^<]*)<(/?)(%w+)([^>]-)(/?)>", function(text, closes, name, attributes, empty)
    open.text = open.text .. unescape(text)
    if closes == "/" then
      assert(open.name == name, "</" .. name .. "> closes nothing")
      open = open.parent
    else
      elements[#elements + 1] = { name = name, attributes = attributes_of(attributes), text = "", parent = open }
      open = empty == "" and elements[#elements] or open
    end
    return ""
  end)
  assert(open == root and not (root.text .. rest):find "%S", "the document is not one element")
  return elements
end

function svg.named(document, name)
  local found = {}
  for _, element in ipairs(svg.elements(document)) do
    found[#found + 1] = element.name == name and element or nil
  end
  return found
end

-- The words of each element of a kind, "text" by default, with how often they come.
function svg.words(document, name)
  local counts = {}
  for _, element in ipairs(svg.named(document, name or "text")) do
    counts[element.text] = (counts[element.text] or 0) + 1
  end
  return counts
end

-- The numeric labels of an axis, as { value, pixel }; a power of ten counts as its exponent.
local function ticks_of(figure, along)
  local ticks, powers = {}, {}
  for _, power in ipairs(svg.named(figure, "tspan")) do
    powers[power.parent.attributes.y] = power.text
  end
  for _, label in ipairs(svg.named(figure, "text")) do
    local at = label.attributes
    local value = tonumber(((powers[at.y] or label.text):gsub("−", "-"):gsub(",", "")))
    if value and not at.fill and at["text-anchor"] == (along == "x" and "middle" or "end") then
      ticks[#ticks + 1] = { value = value, pixel = tonumber(at[along]) - (along == "y" and 4.2 or 0) }
    end
  end
  return ticks
end

-- Reads a pixel off the "x" or "y" axis of a one-panel figure as a person would, by its labels.
function svg.ruler(figure, along)
  local ticks = ticks_of(figure, along)
  local first, last = ticks[1], ticks[#ticks]
  return function(pixel)
    return first.value + (last.value - first.value) * (pixel - first.pixel) / (last.pixel - first.pixel)
  end
end

local function paths(figure, paint, colour)
  local steps = {}
  for _, path in ipairs(svg.named(figure, "path")) do
    steps[#steps + 1] = path.attributes[paint] == colour and path.attributes.d or nil
  end
  return steps
end

-- The rectangles of a colour, those of the legend first.
function svg.boxes(figure, colour)
  local boxes = {}
  for x1, y1, x2, y2 in table.concat(paths(figure, "fill", colour)):gmatch "M([%d.-]+) ([%d.-]+)H([%d.-]+)V([%d.-]+)" do
    boxes[#boxes + 1] = { left = tonumber(x1), top = tonumber(y1), right = tonumber(x2), bottom = tonumber(y2) }
  end
  return boxes
end

-- The corners of each line of a colour, those of the legend first. `starts` marks a fresh stroke.
function svg.lines(figure, colour)
  local lines = paths(figure, "stroke", colour)
  for i, path in ipairs(lines) do
    lines[i] = {}
    for command, x, y in path:gmatch "([ML])([%d.-]+) ([%d.-]+)" do
      table.insert(lines[i], { x = tonumber(x), y = tonumber(y), starts = command == "M" })
    end
  end
  return lines
end

svg.BLUE, svg.VERMILION, svg.ORANGE, svg.SKY, svg.GREY = "#0072b2", "#d55e00", "#e69f00", "#56b4e9", "#a6a6a6"

return svg
