local support = require "spec.support"
local svg = require "spec.plot.svg"
local varsel = require "varsel"

local fails, near, model_prior = support.fails, support.near, varsel.model_prior

local function plot(columns, options)
  options = options or {}
  options.data, options.x, options.y = varsel.frame(columns), options.x or "x", options.y or "y"
  return varsel.plot(options)
end

local function last_line(figure, colour)
  local lines = svg.lines(figure, colour)
  return lines[#lines]
end

describe("varsel.plot", function()
  it("puts each point where the axes' labels say, in order of x", function()
    local figure = plot { x = { 3, 1, 2 }, y = { -40, 25000, 700 } }
    local x, y, line = svg.ruler(figure, "x"), svg.ruler(figure, "y"), last_line(figure, svg.BLUE)
    near({ 1, 2, 3 }, { x(line[1].x), x(line[2].x), x(line[3].x) }, 1e-3)
    near({ 25000, 700, -40 }, { y(line[1].y), y(line[2].y), y(line[3].y) }, 3)
  end)

  it("breaks a line at a missing value", function()
    local line = last_line(plot { x = { 1, 2, 3, 4, 5 }, y = { 1, 2, 0 / 0, 2, 1 } }, svg.BLUE)
    assert.same({ true, false, true, false }, { line[1].starts, line[2].starts, line[3].starts, line[4].starts })
  end)

  it("stands bars on zero, side by side", function()
    local figure = plot({ x = { "a", "b" }, y = { 2, -1 }, z = { 3, 4 } }, { y = { "y", "z" }, kind = "bars" })
    local y, first, second = svg.ruler(figure, "y"), svg.boxes(figure, svg.BLUE), svg.boxes(figure, svg.VERMILION)
    near({ 2, 0, 0, -1 }, { y(first[2].top), y(first[2].bottom), y(first[3].top), y(first[3].bottom) }, 1e-3)
    near(first[2].right, second[2].left, 0.02)
  end)

  it("spaces a log scale by ratios, and leaves zeros out", function()
    local line = last_line(plot({ x = { 1, 2, 3, 4 }, y = { 1, 30, 900, 0 } }, { log = "y" }), svg.BLUE)
    assert.equal(3, #line)
    near(line[1].y - line[2].y, line[2].y - line[3].y, 0.02)
  end)

  it("draws the reference line at its value, even outside the data", function()
    local figure = plot({ x = { 1, 2 }, y = { 0.2, 0.4 } }, { reference = 0.95 })
    near(0.95, svg.ruler(figure, "y")(last_line(figure, "#595959")[1].y), 1e-3)
  end)

  it("names groups in the legend and panels above them", function()
    local columns = { x = { 1, 2, 1, 2 }, y = { 1, 2, 3, 4 }, prior = { "p", "q", "p", "q" }, d = { 10, 10, 5, 5 } }
    local words = svg.words(plot(columns, { group = "prior", panel = "d" }))
    assert.same({ 1, 1, 1, 1 }, { words.p, words.q, words["d = 10"], words["d = 5"] })
  end)

  it("has the size that was asked for", function()
    local root = svg.elements(plot({ x = { 1, 2 }, y = { 1, 2 } }, { width = 300, height = 500, title = "T" }))[1]
    assert.same({ "300", "500" }, { root.attributes.width, root.attributes.height })
  end)

  it("keeps a spike in a long series, in a file of bounded size", function()
    local x, y = {}, {}
    for i = 1, 50000 do
      x[i], y[i] = i, i == 31234 and 10 or math.sin(i)
    end
    local figure, highest = plot { x = x, y = y }, math.huge
    for _, point in ipairs(last_line(figure, svg.BLUE)) do
      highest = math.min(highest, point.y)
    end
    near(10, svg.ruler(figure, "y")(highest), 0.01)
    assert.is_true(#figure:to_svg() < 50000)
  end)

  it("draws values of any size, with labels that differ", function()
    local cases = {
      { 0, 0 }, { 5, 5 }, { -1e308, 1.7e308 }, { 5e-324, 1e-320 }, { 1e15, 1e15 + 1 }, { 1.7e9, 1.7e9 + 3 },
      { 1e-200, 3e-200 }, { 0 / 0, 0 / 0 }, { math.huge, 1 }, { math.mininteger, math.maxinteger },
    }
    for _, values in ipairs(cases) do
      for _, kind in ipairs { "lines", "points", "bars" } do
        for _, log in ipairs { "", values[1] >= 0 and "y" or nil } do
          local figure = plot({ x = { "a", "b" }, y = values }, { kind = kind, log = log ~= "" and log or nil })
          for label, count in pairs(svg.words(figure)) do
            assert.is_true(count == 1 or log ~= "", label)
          end
          svg.elements(plot({ x = values, y = { 1, 2 } }, { kind = "points", log = log ~= "" and "x" or nil }))
        end
      end
    end
  end)

  it("explains mistakes", function()
    local columns = { x = { 1, 1 }, y = { -1, 2 }, name = { "a", "b" } }
    for message, options in pairs {
      ['did you mean "name"'] = { group = "nmae" },
      ['did you mean "reference"'] = { referense = 1 },
      ["is categorical"] = { y = "name" },
      ["holds -1, which a log scale"] = { log = "y" },
      ["one bar would hide another"] = { kind = "bars" },
      ["y_range[2] = 0"] = { y_range = { 1, 0 } },
      ["width = 10"] = { width = 10 },
    } do
      fails(function()
        plot(columns, options)
      end, message)
    end
  end)
end)

describe("a figure", function()
  local figure = model_prior.uniform():plot(3)

  it("is the same SVG saved, as a string and printed", function()
    local path = os.tmpname()
    figure:save(path)
    local file = assert(io.open(path, "rb"))
    local saved = file:read "a"
    file:close()
    os.remove(path)
    assert.equal(saved, figure:to_svg())
    assert.equal(saved, tostring(figure))
    assert.equal("http://www.w3.org/2000/svg", svg.elements(saved)[1].attributes.xmlns)
  end)

  it("is not saved under the name of another format", function()
    fails(function()
      figure:save "prior.PNG"
    end, "SVG")
  end)
end)

describe("prior:plot", function()
  it("shows the Binomial sizes of the uniform prior", function()
    local figure = model_prior.uniform():plot(4)
    local y, heights = svg.ruler(figure, "y"), {}
    for i, box in ipairs(svg.boxes(figure, svg.BLUE)) do
      heights[i - 1] = i > 1 and 16 * y(box.top) or nil
    end
    near({ 1, 4, 6, 4, 1 }, heights, 0.01)
  end)

  it("overlays the masses of single models, far below the least double", function()
    local d, c = 1000, 3
    local figure = model_prior.uniform():plot(d, { with = model_prior.loss { c = c }, mass = "model" })
    local y, uniform, loss = svg.ruler(figure, "y"), last_line(figure, svg.BLUE), last_line(figure, svg.VERMILION)
    near(-d * math.log(2, 10), y(uniform[1].y), 0.2)
    near(-d * math.log(1 + math.exp(c), 10), y(loss[#loss].y), 0.2)
  end)

  it("needs a label for each prior", function()
    assert.equal(1, svg.words(model_prior.uniform():plot(0, { labels = { "Flat" } })).Flat)
    fails(function()
      model_prior.uniform():plot(5, { with = { model_prior.loss() }, labels = { "one" } })
    end, "each of the 2 priors")
  end)
end)
