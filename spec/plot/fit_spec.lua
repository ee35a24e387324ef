local support = require "spec.support"
local svg = require "spec.plot.svg"
local varsel = require "varsel"

local fails, near, model_prior = support.fails, support.near, varsel.model_prior

local KINDS = { "inclusion", "size", "models", "coef", "jointness", "sensitivity", "residuals", "convergence" }

local function hald(options)
  options = options or {}
  options.data, options.formula = support.example "hald", options.formula or "y ~ ."
  return varsel.select(options)
end

local function sampled()
  return hald { search = varsel.search.tempered { iterations = 200, chains = 3 } }
end

-- The names down the side of a figure, by the height of their rows.
local function name_at(figure, y)
  for _, label in ipairs(svg.named(figure, "text")) do
    if label.attributes["text-anchor"] == "end" and math.abs(label.attributes.y - 4.2 - y) < 1 then
      return label.text
    end
  end
end

describe("fit:plot", function()
  local fit = hald { model_prior = model_prior.scott_berger() }

  it("draws each term's bar to its inclusion probability, the longest first", function()
    local figure, lengths, order = fit:plot(), {}, {}
    for i, box in ipairs(svg.boxes(figure, svg.SKY)) do
      if i > 1 then
        order[i - 1] = name_at(figure, (box.top + box.bottom) / 2)
        lengths[order[i - 1]] = svg.ruler(figure, "x")(box.right)
      end
    end
    near(fit:inclusion(), lengths, 1e-4)
    assert.same({ "x1", "x2", "x4", "x3" }, order)
  end)

  it("marks two Monte Carlo errors each way, after sampling only", function()
    local chains = sampled()
    local figure = chains:plot("inclusion", { terms = "x4" })
    local x, whisker = svg.ruler(figure, "x"), svg.boxes(figure, "none")[1]
    near(4 * chains:inclusion_error().x4, x(whisker.right) - x(whisker.left), 1e-4)
    assert.same({}, svg.boxes(fit:plot(), "none"))
  end)

  it("says how many terms it leaves out", function()
    local words = svg.words(fit:plot("inclusion", { count = 1 }))
    local bound = math.ceil(fit:inclusion().x2 * 1000)
    assert.equal(1, words[("Not shown: 3 terms, with inclusion probability 0.%d or less."):format(bound)])
    assert.is_nil(words.x2)
  end)

  it("sets the prior of each size beside its posterior", function()
    local figure = fit:plot "size"
    local x, y = svg.ruler(figure, "x"), svg.ruler(figure, "y")
    local prior, posterior = svg.boxes(figure, svg.GREY), svg.boxes(figure, svg.BLUE)
    assert.equal(1 + 5, #prior)
    for i = 2, #prior do
      near({ i - 2, 1 / 5 }, { x(prior[i].right), y(prior[i].top) }, 1e-3)
    end
    for i = 2, #posterior do
      near(fit:size().pmf[math.floor(x(posterior[i].left) + 0.5)], y(posterior[i].top), 1e-3)
    end
  end)

  -- Draper and Smith's fits: 52.6 + 1.47 x1 + 0.66 x2, and 103.1 + 1.44 x1 - 0.61 x4.
  it("colours Hald's two best models by their slopes' signs, as wide as they are probable", function()
    local figure, cells = fit:plot("models", { models = 2 }), {}
    local x = svg.ruler(figure, "x")
    for sign, colour in pairs { ["+"] = svg.BLUE, ["-"] = svg.ORANGE } do
      for i, box in ipairs(svg.boxes(figure, colour)) do
        if i > 1 then
          local term = name_at(figure, (box.top + box.bottom) / 2)
          cells[(x(box.left) < 0.01 and "best " or "next ") .. sign .. term] = x(box.left)
        end
      end
    end
    local edge = fit:best().probability
    near({ ["best +x1"] = 0, ["best +x2"] = 0, ["next +x1"] = edge, ["next -x4"] = edge }, cells, 1e-3)
  end)

  it("draws a coefficient's interval", function()
    local figure = fit:plot("coef", { terms = { "x2" }, standardise = false, level = 0.9 })
    local x, line, row = svg.ruler(figure, "x"), svg.lines(figure, svg.BLUE)[2], fit:coef { level = 0.9 }:row(3)
    near({ row.lower, row.upper }, { x(line[1].x), x(line[2].x) }, 1e-3)
  end)

  it("gives a term's density the area of its inclusion probability, and the stem the rest", function()
    local figure, area = fit:plot("coef", { term = "x4" }), 0
    local x, y, curve = svg.ruler(figure, "x"), svg.ruler(figure, "y"), svg.lines(figure, svg.BLUE)[2]
    for i = 2, #curve do
      area = area + (x(curve[i].x) - x(curve[i - 1].x)) * (y(curve[i].y) + y(curve[i - 1].y)) / 2
    end
    near(fit:inclusion().x4, area, 0.01)
    local stem, axis = svg.lines(figure, svg.VERMILION)[1], svg.lines(figure, "#222222")
    axis = axis[#axis]
    near(0, x(stem[1].x), 1e-3)
    near(1 - fit:inclusion().x4, (stem[1].y - stem[2].y) / (axis[2].y - axis[1].y), 1e-3)
  end)

  it("writes each pair's joint inclusion in its cell", function()
    local joint = 0
    for _, model in ipairs(fit:top(16)) do
      local terms = table.concat(model.terms)
      joint = joint + (terms:find "x2" and terms:find "x4" and model.probability or 0)
    end
    local words = svg.words(fit:plot("jointness", { terms = { "x2", "x4" }, measure = "joint" }))
    assert.equal(1, words[("%.2f"):format(joint)])
  end)

  it("follows a term's inclusion over c", function()
    local figure = fit:plot("sensitivity", { terms = "x3", c = { 3, 0.5 } })
    local y, line = svg.ruler(figure, "y"), svg.lines(figure, svg.BLUE)[2]
    for i, c in ipairs { 0.5, 3 } do
      near(hald { model_prior = model_prior.loss { c = c } }:inclusion().x3, y(line[i].y), 1e-3)
    end
  end)

  it("has a point for each residual in each of two panels", function()
    local counts = {}
    for _, path in ipairs(svg.named(fit:plot "residuals", "path")) do
      counts[#counts + 1] = path.attributes.fill == svg.BLUE and select(2, path.attributes.d:gsub("M", "")) or nil
    end
    assert.same({ 13, 13 }, counts)
  end)

  it("traces each chain, or says that an exact search has none", function()
    local words = svg.words(sampled():plot "convergence")
    assert.same({ 1, 1 }, { words["Chain 3"], words["Log posterior"], words["Chain 4"] })
    assert.matches("nothing to converge", fit:plot("convergence"):to_svg())
  end)

  it("explains mistakes", function()
    for message, arguments in pairs {
      ['kind = "sizes"'] = { "sizes" },
      ['unknown option "models"'] = { "size", { models = 3 } },
      ['no term or column "x9"'] = { "coef", { term = "x9" } },
      ["not both"] = { "inclusion", { terms = "x1", count = 2 } },
      ["cannot go with term"] = { "coef", { term = "x1", level = 0.5 } },
    } do
      fails(function()
        fit:plot(table.unpack(arguments))
      end, message)
    end
  end)
end)

describe("fit:report", function()
  it("holds the findings, tables, seed and version, and loads nothing", function()
    local fit = hald { seed = 8675309 }
    local page = fit:report()
    local cells, values = svg.words(page, "td"), svg.words(page, "dd")
    assert.is_true(cells[("%.3f"):format(fit:inclusion().x2)] >= 1)
    assert.same({ 1, 1, 1 }, { cells["(intercept)"], values["8675309"], values["varsel " .. varsel.version] })
    assert.equal(2 * 8, #svg.named(page, "figure"))
    for _, element in ipairs(svg.elements(page)) do
      assert.is_nil(element.attributes.src or element.attributes.href or element.attributes.id)
    end
  end)

  it("writes the page that it would return, the same for the same analysis", function()
    local path = os.tmpname()
    sampled():report(path, { title = "Cement" })
    local file = assert(io.open(path, "rb"))
    local written = file:read "a"
    file:close()
    os.remove(path)
    assert.equal(sampled():report { title = "Cement" }, written)
  end)

  it("starts no new search unless asked", function()
    local fit = sampled()
    assert.is_nil(svg.words(fit:report(), "h2")["Sensitivity to the model prior"])
    assert.matches("it may need new searches", fit:report())
    assert.equal(1, svg.words(fit:report { sections = "sensitivity" }, "h2")["Sensitivity to the model prior"])
  end)

  it("says that a shard is only a part", function()
    local shard = hald { search = varsel.search.exact { shard = { index = 1, count = 2 } } }
    assert.matches("varsel.merge", shard:report())
    fails(function()
      shard:plot()
    end, "varsel.merge")
  end)
end)

describe("every plot and the report", function()
  local function documents(fit)
    local all = { fit:report(), fit:terms()[1] and fit:plot("coef", { term = fit:terms()[1] }) }
    for _, kind in ipairs(KINDS) do
      all[#all + 1] = fit:plot(kind)
    end
    return all
  end

  it("are well formed for unusual fits", function()
    local births = support.example("birthwt", { categorical = { "race" } })
    for _, fit in ipairs {
      hald { formula = "y ~ 1" },
      hald { formula = "y ~ x1" },
      hald { formula = "y ~ x1 + x2 + I(2 * x1) + I(0 * x3)" },
      varsel.select { data = births, formula = "bwt ~ race * smoke + age", always = "age", weights = "lwt" },
      varsel.select { data = support.example "wide", formula = "y ~ .", coef_prior = varsel.coef_prior.fbf() },
    } do
      for _, document in ipairs(documents(fit)) do
        assert.is_true(#svg.elements(document) >= 3)
      end
    end
  end)

  it("keep names as text, whatever bytes they hold", function()
    local data = support.example "hald"
    local names = { "<script>", "a&b \"'", "\0\1\27\255\192\237\160\128\239\191\191", ("長"):rep(3000) }
    local columns = { ["</title>"] = data:column "y" }
    for j, name in ipairs(names) do
      columns[name] = data:column("x" .. j)
    end
    local fit = varsel.select { data = varsel.frame(columns), formula = "`</title>` ~ ." }
    for _, document in ipairs(documents(fit)) do
      assert.same({}, svg.named(document, "script"))
    end
    local words = svg.words(fit:plot())
    assert.same({ 1, 1, 1 }, { words[names[1]], words[names[2]], words[("\u{FFFD}"):rep(9)] })
    assert.is_true(svg.words(fit:report(), "td")["<script>"] >= 1)
  end)
end)
