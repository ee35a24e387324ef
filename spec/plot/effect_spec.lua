local support = require "spec.support"
local svg = require "spec.plot.svg"
local varsel = require "varsel"

local fails, near = support.fails, support.near

local births = support.example("birthwt", { categorical = { "race" } })

local function fit_of(formula, always, data)
  return varsel.select { data = data or births, formula = formula, always = always }
end

local function says(figure, words)
  local lines = {}
  for i, line in ipairs(svg.named(figure, "text")) do
    lines[i] = line.text
  end
  return table.concat(lines, " "):find(words, 1, true) ~= nil
end

-- The last line of a colour, in the units of the axes.
local function curve(figure, colour)
  local lines = svg.lines(figure, colour)
  local x, y = svg.ruler(figure, "x"), svg.ruler(figure, "y")
  local points = { x = {}, y = {} }
  for i, point in ipairs(lines[#lines]) do
    points.x[i], points.y[i] = x(point.x), y(point.y)
  end
  return points
end

describe("the plot of an effect", function()
  local fit = fit_of("bwt ~ ns(lwt, 3) * smoke + race + age", "ns(lwt, 3):smoke")

  it("follows the predictions over the variable's range, for each group that it interacts with", function()
    local figure = fit:plot("effect", { variable = "lwt" })
    for smoke, colour in pairs { [0] = svg.BLUE, [1] = svg.VERMILION } do
      local drawn = curve(figure, colour)
      near({ 80, 250 }, { drawn.x[1], drawn.x[#drawn.x] }, 0.01)
      near(fit:predict { lwt = drawn.x, smoke = smoke, race = "1", age = 23 }:column "mean", drawn.y, 1)
    end
    assert.is_true(says(figure, "Held at race = 1 and age = 23."))
  end)

  it("shades the interval of the mean", function()
    local at = { lwt = { 200, 100 }, race = "3", age = 30, smoke = 1 }
    local figure = fit:plot("effect", { variable = "lwt", at = at, level = 0.8 })
    local expected = fit:predict(at, { interval = "mean", level = 0.8 })
    local y, corners = svg.ruler(figure, "y"), {}
    for _, path in ipairs(svg.named(figure, "path")) do
      for height in (path.attributes.fill == svg.BLUE and path.attributes.d or ""):gmatch "[ML][%d.]+ ([%d.]+)" do
        corners[#corners + 1] = y(tonumber(height))
      end
    end
    local lower, upper = expected:column "lower", expected:column "upper"
    near({ upper[2], upper[1], lower[1], lower[2] }, corners, 1)
  end)

  it("needs no data once every column is given", function()
    local bare = varsel.load_bytes(fit:to_bytes { data = false })
    local options = { variable = "lwt", at = { lwt = { 100, 150, 200 }, race = "3", age = 30, smoke = { 0, 1 } } }
    assert.equal(tostring(fit:plot("effect", options)), tostring(bare:plot("effect", options)))
    fails(function() bare:plot("effect", { variable = "lwt" }) end, 'at must give "lwt"')
  end)

  it("is the same from x and y as from a formula", function()
    local hald = support.example "hald"
    local names = { "x1", "x2", "x3", "x4" }
    local rows = {}
    for i = 1, #hald do
      local row = hald:row(i)
      rows[i] = { row.x1, row.x2, row.x3, row.x4 }
    end
    local from_matrix = varsel.select { x = rows, y = hald:column "y", names = names, always = "x3" }
    assert.equal(tostring(fit_of("y ~ .", "x3", hald):plot("effect", { variable = "x2" })),
      tostring(from_matrix:plot("effect", { variable = "x2" })))
  end)

  it("leaves out a cell that has no rows", function()
    local data = births:filter(function(row)
      return row.ftv < 2 and (row.ftv == 0 or row.race ~= "2")
    end)
    local figure = fit_of("bwt ~ race * factor(ftv)", "race:factor(ftv)", data):plot("effect", { variable = "race" })
    assert.equal(1 + 3, #svg.lines(figure, svg.BLUE))
    assert.equal(1 + 2, #svg.lines(figure, svg.VERMILION))
    assert.is_true(says(figure, "do not identify"))
  end)

  it("holds a factor in always at its commonest level", function()
    assert.is_true(says(fit_of("bwt ~ lwt", "race"):plot("effect", { variable = "lwt" }), "Held at race = 1."))
  end)

  it("serves other families, on either scale, with their offsets", function()
    local counts = varsel.select { data = births, formula = "ftv ~ age + offset(log(lwt))", family = "poisson" }
    for scale, title in pairs { response = "Mean of ftv", link = "Log of the mean of ftv" } do
      local figure = counts:plot("effect", { variable = "age", scale = scale })
      local drawn = curve(figure, svg.BLUE)
      near(counts:predict({ age = drawn.x, lwt = 121 }, { scale = scale }):column "mean", drawn.y, 1e-3)
      assert.is_true(says(figure, title))
    end
  end)

  it("names a mistake", function()
    local function refused(options, ...)
      fails(function() fit:plot("effect", options) end, ...)
    end
    refused({}, "variable")
    refused({ variable = "ns(lwt, 3)" }, "no such column")
    refused({ variable = "lwt", by = "lwt" }, "another column")
    refused({ variable = "lwt", at = { Age = 3 } }, 'did you mean "age"')
    refused({ variable = "lwt", at = { age = { 20, 30 } } }, "only the variable and by")
    refused({ variable = "lwt", at = { age = {} } }, "at.age")
    refused({ variable = "lwt", at = { age = 1 / 0 } }, "at.age")
    refused({ variable = "lwt", at = { race = "4" } }, "a level that they lack")
    refused({ variable = "lwt", by = "age", at = { age = { 1, 2, 3, 4, 5, 6, 7, 8, 9 } } }, "room for 8")
    refused({ variable = "lwt", scale = "log" }, '"link"')
  end)
end)
