local support = require "spec.support"
local svg = require "spec.plot.svg"
local varsel = require "varsel"

-- The residuals of a straight line in the rows' numbers.
local function fit_to(y)
  local x = {}
  for i = 1, #y do
    x[i] = i
  end
  return varsel.select { data = varsel.frame { y = y, x = x }, formula = "y ~ x", always = "x" }
end

local function noise(n)
  local rng, y = varsel.rng(3), {}
  for i = 1, n do
    y[i] = rng:normal()
  end
  return y
end

-- The centres of the markers in each panel.
local function markers(document)
  local panels = {}
  for _, path in ipairs(svg.named(document, "path")) do
    if path.attributes.fill == svg.BLUE and path.attributes.d:find "a" then
      local centres = {}
      for x, y in path.attributes.d:gmatch "M([%d.]+) ([%d.]+)" do
        centres[#centres + 1] = { x = tonumber(x), y = tonumber(y) }
      end
      panels[#panels + 1] = centres
    end
  end
  return panels
end

local function words_of(document)
  local lines = {}
  for i, line in ipairs(svg.named(document, "text")) do
    lines[i] = line.text
  end
  return table.concat(lines, " ")
end

describe("the report's residuals", function()
  local function residuals_of(fit, data)
    return fit:report { sections = "residuals", data = data }
  end

  it("have at most one mark for five rows, unless data = true", function()
    for _, n in ipairs { 10, 11, 19, 20, 47, 400 } do
      local panels = markers(residuals_of(fit_to(noise(n))))
      assert.equal(4, #panels) -- two, each drawn wide and narrow
      for _, centres in ipairs(panels) do
        assert.is_true(#centres >= 2 and #centres <= n / 5)
      end
    end
    assert.equal(19, #markers(residuals_of(fit_to(noise(19)), true))[1])
  end)

  it("are left out when the rows are too few to hide among", function()
    local page = residuals_of(fit_to(noise(9)))
    assert.same({}, markers(page))
    assert.matches("fewer than 10 rows", words_of(page))
  end)

  it("count outliers, and are the same however far out those are", function()
    local function page(size)
      local y = noise(41)
      -- These add up to 0, and are symmetric about the middle row, so they change no fitted value.
      y[20], y[21], y[22] = size, -2 * size, size
      return residuals_of(fit_to(y))
    end
    assert.equal(page(1e3), page(1e5))
    assert.matches("3 SDs out: 1 of 41", words_of(page(1e3)))
  end)

  it("still show a curve, and a line for normal errors", function()
    local y = noise(400)
    local quantiles = markers(fit_to(y):plot("residuals", { data = false }))[2]
    local first, last = quantiles[1], quantiles[#quantiles]
    for _, point in ipairs(quantiles) do
      support.near(first.y + (point.x - first.x) * (last.y - first.y) / (last.x - first.x), point.y, 12)
    end
    for i = 1, 400 do
      y[i] = y[i] + (i / 100) ^ 2 * 5
    end
    local means = markers(fit_to(y):plot("residuals", { data = false }))[1]
    assert.is_true(means[10].y > math.max(means[1].y, means[20].y) + 50) -- y runs downwards
  end)
end)

describe("a name that runs right to left", function()
  local ISOLATE, POP = "\u{2068}", "\u{2069}"
  local hald = support.example "hald"

  local function outputs(name, response)
    local data = hald:with(name, hald:column "x1"):with("copy", hald:column "x1"):with(response, hald:column "y")
    local fit = varsel.select { data = data:drop { "x1", "y" }, formula = "`" .. response .. "` ~ ." }
    return {
      tostring(fit), tostring(fit:coef()), tostring(data), fit:report { sections = { "models", "residuals" } },
      fit:plot "inclusion":to_svg(),
    }
  end

  it("is isolated in an error message", function()
    local hebrew = "\u{5D2}\u{5D9}\u{5DC}"
    support.fails(function() hald:column(hebrew) end, 'no column "' .. ISOLATE .. hebrew .. POP .. '";')
    support.fails(function() hald:column "a\u{202E}b" end, 'no column "ab";')
  end)

  it("leaves no control open in a table, a figure or a page", function()
    for _, control in ipairs { "\u{202A}", "\u{202E}", "\u{2066}", POP } do
      for _, output in ipairs(outputs("do" .. control .. "se", "he" .. control .. "at")) do
        assert.is_nil(output:find(control, 1, true))
        assert.matches("dose", output)
      end
    end
  end)

  it("is isolated from the numbers and names beside it, and takes no more room", function()
    local name = "מינון"
    local printed = outputs(name, "heat")
    assert.matches(ISOLATE .. name .. POP .. " +0%.%d%d%d", printed[1])
    assert.matches("collinear with " .. ISOLATE .. name .. POP, printed[4])
    local latin = outputs("doses", "heat")
    assert.equal(latin[3], (printed[3]:gsub(ISOLATE .. name .. POP, "doses")))
  end)

  it("cannot close its isolate early, or lose its end when it is cut short", function()
    for _, name in ipairs { "א" .. POP .. "ב\u{2029}ג", "\u{2067}" .. ("א"):rep(200) .. POP } do
      for _, output in ipairs(outputs(name, "heat")) do
        assert.is_nil(output:find "\u{2029}")
        for piece in output:gmatch "[^\n<>]+" do
          local brackets = piece:gsub("[()]", ""):gsub("\226\129[\166-\168]", "("):gsub(POP, ")")
          assert.is_nil(brackets:gsub("%b()", ""):find "[()]")
        end
      end
    end
  end)

  it("is kept as it is in the data and in results", function()
    local name = "do\u{202E}se"
    local fit = varsel.select { x = hald:column "x1", y = hald:column "y", names = { name } }
    assert.same({ name }, fit:terms())
    assert.matches(name, fit:coef():to_csv())
  end)
end)
