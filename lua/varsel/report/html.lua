-- The parts of a page. Strings are text, and are escaped, unless their names say that they are markup.

local figure = require "varsel.plot.figure"
local markup = require "varsel.plot.markup"

local element, escape = markup.element, markup.escape

local html = {}

local WIDE, NARROW = 720, 340

-- Each figure is drawn twice, since a wide one would shrink on a phone until no one could read it. A table
-- that is too wide for one scrolls, and has a shadow on the side where there is more.
local STYLE = [[
:root { color-scheme: only light; }
body { margin: 0 auto; padding: 24px 16px; max-width: 760px; background: #fff; color: #222;
  font: 15px/1.5 Helvetica, Arial, 'Liberation Sans', sans-serif; overflow-wrap: break-word; }
h1 { font-size: 1.6em; line-height: 1.25; margin: 0 0 .6em; }
h2 { font-size: 1.2em; margin: 1.8em 0 .4em; padding-bottom: .2em; border-bottom: 1px solid #ccc; }
p { margin: .5em 0; }
.note { color: #595959; font-size: .9em; }
.remarks { margin: 1em 0; padding: .5em 1em .5em 2em; background: #fdf5e5; border-left: 4px solid #e69f00; }
dl { display: grid; grid-template-columns: fit-content(40%) minmax(0, 1fr); gap: .2em 1.2em; margin: .8em 0; }
dt { color: #595959; }
dd { margin: 0; }
dd > code { display: block; color: #595959; font-size: .9em; }
figure { margin: 1em 0; }
figure > svg { display: block; max-width: 100%; height: auto; }
.narrow { display: none; }
.table { margin: 1em 0; overflow-x: auto; }
table { border-collapse: collapse; font-size: .9em; font-variant-numeric: tabular-nums; }
th, td { padding: .2em .6em; text-align: right; vertical-align: top; }
thead th { border-bottom: 1px solid #222; vertical-align: bottom; }
td { white-space: nowrap; }
tbody tr:nth-child(even) { background: #0000000b; }
.text { text-align: left; white-space: normal; min-width: 6em; max-width: 32em; }
.part { padding-left: 1.2em; display: block; color: #595959; }
@media screen and (max-width: 560px) {
  body { padding: 16px 10px; }
  table { font-size: 12px; }
  th, td { padding: .25em .35em; }
  .text { max-width: 14em; }
  .table { background: linear-gradient(to left, #fff 60%, #fff0) right / 32px 100% no-repeat local,
    linear-gradient(to left, #0004, #0000) right / 12px 100% no-repeat scroll; }
  .wide { display: none; }
  .narrow { display: block; }
}
@page { margin: 16mm; }
@media print {
  body { padding: 0; max-width: none; font-size: 10pt; }
  h2, h2 + p { break-after: avoid; }
  figure, tr, dl, p { break-inside: avoid; }
  figure > svg { max-height: 210mm; }
  .table { overflow: visible; }
}
]]

-- Nothing runs and nothing is fetched.
local POLICY = "default-src 'none'; style-src 'unsafe-inline'"

---@param words string
---@param class? string
---@return string markup
function html.paragraph(words, class)
  return element("p", { class = class }, escape(words))
end

---Names in a row, each isolated so that a right-to-left one cannot reorder its neighbours.
---@param names string[]
---@param separator string
---@return string markup
local function names_of(names, separator)
  local parts = {}
  for i, name in ipairs(names) do
    parts[i] = element("bdi", {}, escape(name))
  end
  return table.concat(parts, separator)
end

---@param remarks string[]
---@return string markup
function html.remarks(remarks)
  local items = {}
  for i, remark in ipairs(remarks) do
    items[i] = element("li", {}, escape(remark))
  end
  return #items == 0 and "" or element("ul", { class = "remarks" }, table.concat(items, "\n"))
end

---@param rows string[][] a heading and a value each, and sometimes the code for it
---@return string markup
function html.definitions(rows)
  local items = {}
  for i, row in ipairs(rows) do
    local code = row[3] and element("code", {}, escape(row[3])) or ""
    items[i] = element("dt", {}, escape(row[1])) .. element("dd", {}, escape(row[2]) .. code)
  end
  return element("dl", {}, table.concat(items, "\n"))
end

---Text, or a list of names with a `separator` (" + " by default), or the name of a `part` of the row above.
---@alias varsel.ReportCell string|{ [integer]: string, separator?: string, part?: string }

---@param cell varsel.ReportCell
---@return string markup
local function content_of(cell)
  if type(cell) == "string" then
    return escape(cell)
  elseif cell.part then
    return element("span", { class = "part" }, escape(cell.part))
  end
  return names_of(cell, cell.separator or " + ")
end

---@param rows varsel.ReportCell[][] the headings first
---@param classes table<integer, string> of the columns that are not numbers
---@return string markup
function html.table(rows, classes)
  local lines = {}
  for i, row in ipairs(rows) do
    local cells = {}
    for j, cell in ipairs(row) do
      cells[j] = element(i == 1 and "th" or "td", { class = classes[j], scope = i == 1 and "col" }, content_of(cell))
    end
    lines[i] = element("tr", {}, table.concat(cells))
  end
  return element("div", { class = "table" },
    element("table", {}, element("thead", {}, lines[1]) .. element("tbody", {}, table.concat(lines, "\n", 2))))
end

---@param drawing varsel.Drawing
---@return string markup
function html.figure(drawing)
  return element("figure", { class = "wide" }, figure.render(drawing, { width = WIDE }))
    .. element("figure", { class = "narrow" }, figure.render(drawing, { width = NARROW }))
end

---@param heading string
---@param parts string[] markup
---@return string markup
function html.section(heading, parts)
  return element("section", {}, element("h2", {}, escape(heading)) .. "\n" .. table.concat(parts, "\n"))
end

---@param title string
---@param parts string[] markup
---@return string
function html.page(title, parts)
  local head = table.concat({
    element("meta", { charset = "utf-8" }),
    element("meta", { name = "viewport", content = "width=device-width, initial-scale=1" }),
    element("meta", { http_equiv = "Content-Security-Policy", content = POLICY }),
    element("title", {}, escape(title)),
    element("style", {}, "\n" .. STYLE),
  }, "\n")
  local body = element("h1", {}, escape(title)) .. "\n" .. table.concat(parts, "\n")
  return "<!DOCTYPE html>\n"
    .. element("html", { lang = "en" }, element("head", {}, head) .. "\n" .. element("body", {}, body)) .. "\n"
end

return html
