local problems = require "spec.support.problems"
local saved = require "spec.support.saved"
local support = require "spec.support"
local svg = require "spec.plot.svg"
local varsel = require "varsel"

local function has(whole, part)
  assert.matches(part, whole, nil, true)
end

-- The inclusion, mean, limits and sign on a term's line.
local function line_of(printed, term)
  local inclusion, mean, lower, upper, sign, chance =
    printed:match("\n" .. term .. " +([%d.]+) +#* +(%S+) +(%S+) to (%S+) +([+-]) ([%d.]+)\n")
  return { tonumber(inclusion), tonumber(mean), tonumber(lower), tonumber(upper), tonumber(sign .. chance) }
end

local function expected_line(row)
  local positive = row.p_positive / row.inclusion
  return { row.inclusion, row.mean, row.lower, row.upper, positive >= 0.5 and positive or positive - 1 }
end

describe("the printed fit", function()
  local hald = varsel.select { data = support.example "hald", formula = "y ~ ." }

  it("gives each term's mean, interval and sign given inclusion", function()
    for i = 1, 4 do
      support.near(expected_line(hald:coef():row(i + 1)), line_of(tostring(hald), "x" .. i), 0.0051)
    end
  end)

  it("says what the priors mean, above their code", function()
    local printed = tostring(hald:with {
      model_prior = varsel.model_prior.bernoulli { omega = 0.25 }, coef_prior = varsel.coef_prior.g { g = 13 },
    })
    assert.matches("Linear regression with normal errors\n +y ~ %.\n", printed)
    assert.matches("Expects 1 of 4 terms, each with probability 0.25\n +bernoulli{ omega = 0.25 }\n", printed)
    has(printed, "1/13 of the information")
  end)

  it("has estimates in a Cox model, whose report needs no residuals", function()
    local data = support.example "hald":with("status", function() return 1 end)
    local cox = varsel.select { data = data, formula = "Surv(y, status) ~ x1 + x2" }
    support.near(expected_line(cox:coef():row(1)), line_of(tostring(cox), "x1"), 0.0051)
    has(cox:report(), "log hazard ratios")
  end)

  it("sorts many terms by inclusion", function()
    local previous, count = 1, 0
    local printed = tostring(varsel.select { data = support.example "uscrime", formula = "y ~ ." })
    for inclusion in printed:match "Sign if in(.-\n)\n":gmatch "\n%S+ +([%d.]+)" do
      assert.is_true(tonumber(inclusion) <= previous)
      previous, count = tonumber(inclusion), count + 1
    end
    assert.equal(15, count)
  end)

  it("shows credible sets, as the report does, only if one has several members", function()
    assert.matches("Credible set.*x2, x4", tostring(hald))
    has(hald:report(), "<bdi>x2</bdi>, <bdi>x4</bdi>")
    local plain = hald:with { formula = "y ~ x1 + x2" }
    assert.is_nil(tostring(plain):find "Credible")
    assert.is_nil(plain:report():find "stand in")
  end)

  it("estimates from the best models or a sampler after a long exact search, and says so", function()
    local x, y = problems.rows(varsel.rng(4), 40, 14, 0.3)
    for _, prior in ipairs { varsel.model_prior.loss { c = 6 }, varsel.model_prior.uniform() } do
      local fit = varsel.select { x = x, y = y, model_prior = prior }
      local bytes = fit:to_bytes()
      local estimate = bytes:match "estimated_secondsD........"
      local printed = tostring(varsel.load_bytes(saved.edit(bytes, estimate, ("<c18d"):pack(estimate:sub(1, 18), 1e4))))
      has(printed, "from a sample of the models")
      support.near(expected_line(fit:coef():row(2)), line_of(printed, "x1"), 0.03)
    end
  end)
end)

describe("labels", function()
  local births = support.example "birthwt"
  local fit = varsel.select {
    data = births, formula = "bwt ~ lwt + factor(race) * smoke + ui", always = "lwt",
    labels = { bwt = "Birth weight", race = "Race", smoke = "Smokes", lwt = "Weight" },
  }

  it("name terms, their columns and their interactions in print", function()
    for _, words in ipairs { "selection for Birth weight", "\n  Race: 3 ", "\nRace × Smokes ", "\nWeight " } do
      has(tostring(fit), words)
    end
  end)

  it("follow a column into curves, transforms and conditions", function()
    local curved = varsel.select {
      data = births, formula = "log(bwt) ~ ns(lwt, df = 2) + log(age):ui + I(ftv > 0)",
      labels = { bwt = "Birth weight", lwt = "Weight", age = "Age", ftv = "Visits" },
    }
    has(tostring(curved), "selection for log(Birth weight)")
    for _, words in ipairs { "Weight (spline): 2", "log(Age) × ui", "I(Visits > 0): TRUE" } do
      has(tostring(curved:coef()), words)
    end
    has(tostring(curved:with { labels = { lwt = "Weight", ["ns(lwt, df = 2)"] = "Curve" } }:coef()), "Curve: 2")
  end)

  it("stay apart in a credible set, though they hold commas", function()
    local cement = varsel.select { data = support.example "hald", formula = "y ~ .", labels = { x2 = "Alite, %" } }
    has(tostring(cement), "Alite, %; x4")
    has(cement:report(), "</bdi>; <bdi>x4")
  end)

  it("keep a column's level in print, however long they are", function()
    local printed = tostring(fit:with { labels = { race = "The mother's race, as she gave it at her first visit" } })
    has(printed, "...: 2 ")
    has(printed, "...: 3 ")
  end)

  it("show in tables, which still hold the names", function()
    local coefficients = fit:coef():sort "inclusion"
    for _, written in ipairs { tostring(coefficients), coefficients:to_markdown(), coefficients:to_latex() } do
      has(written, "Race × Smokes: 2")
    end
    has(coefficients:to_csv(), "factor(race)2:smoke")
    assert.is_number(fit:inclusion().smoke)
  end)

  it("stand for the names in every plot and table of the report", function()
    local page = fit:report():gsub("<code>.-</code>", ""):gsub("<h2>To repeat.*", "")
    has(page, "Smokes")
    assert.is_nil(page:find "smoke")
    assert.is_nil(page:find "bwt")
    has(fit:plot("coef", { term = "smoke" }):to_svg(), "Coefficient of Smokes")
    has(varsel.plot { data = fit:coef(), x = "column", y = "mean", kind = "bars" }:to_svg(), "Race: 2")
  end)

  it("are saved, pass to new fits, and can be taken off", function()
    assert.equal(tostring(fit), tostring(varsel.load_bytes(fit:to_bytes { data = false })))
    has(tostring(fit:with { formula = "bwt ~ lwt + smoke" }), "Smokes")
    assert.is_nil(tostring(fit:with { labels = {} }):find "Smokes")
  end)

  it("must be words, for something that the fit has", function()
    support.fails(function() fit:with { labels = { smokes = "Smokes" } } end, '"smokes"', "smoke")
    support.fails(function() fit:with { labels = { "Smokes" } } end, "keyed by the names")
    support.fails(function() fit:with { labels = { smoke = 1 } } end, "some words")
  end)

  it("go with each factor's counts and reference level in the report", function()
    local counts = { 0, 0, 0 }
    local older = births:with("age", function(row) return row.age > 20 and row.age or 0 / 0 end)
    for i = 1, #births do
      local row = births:row(i)
      counts[row.race] = counts[row.race] + (row.age > 20 and 1 or 0)
    end
    local page = fit:with { data = older, formula = "bwt ~ lwt + age + factor(race)" }:report { sections = "factors" }
    local cells = svg.words(page, "td")
    for _, cell in ipairs { "Race", "1 (reference)", table.unpack(counts) } do
      assert.equal(1, cells[tostring(cell)])
    end
  end)
end)

describe("the plot of credible sets", function()
  it("names each set in its legend, and gives those of many terms a close-up", function()
    local x, y = problems.rows(varsel.rng(2), 60, 200, 0, 1)
    for i, row in ipairs(x) do
      row[170], row[171] = row[1], row[1]
      y[i] = y[i] - row[1]
    end
    local fit = varsel.select { x = x, y = y, search = varsel.search.tempered { iterations = 300 } }
    local words = svg.words(fit:plot "credible_sets":to_svg(), "text")
    assert.equal(1, words[("Set 1: %s and 2 more"):format(fit:credible_sets():row(1).term)])
    assert.equal(1, words["Set 1"])
  end)
end)
