local support = require "spec.support"
local statistics = require "spec.summary.statistics"
local varsel = require "varsel"

local fails = support.fails
local z_scores = varsel.summary.z_scores

-- In the population, variables i and j have a correlation of RHO ^ |i - j|.
local RHO, VARIABLES, ROWS, PANEL = 0.9, 40, 50000, 200
local SIGNAL, STRENGTH = 10, 50

local function draw_row(rng)
  local row = { rng:normal() }
  for j = 2, VARIABLES do
    row[j] = RHO * row[j - 1] + math.sqrt(1 - RHO ^ 2) * rng:normal()
  end
  return row
end

-- With one effect, z-scores are normal about its correlations, and vary as the variables do.
local function study(seed)
  local z = draw_row(varsel.rng(seed))
  local correlation = {}
  for i = 1, VARIABLES do
    z[i] = z[i] + STRENGTH * RHO ^ math.abs(i - SIGNAL)
    z[i] = z[i] / math.sqrt(1 - z[i] ^ 2 / ROWS)
    correlation[i] = {}
    for j = 1, VARIABLES do
      correlation[i][j] = RHO ^ math.abs(i - j)
    end
  end
  return { z = z, correlation = correlation, n = ROWS }
end

local function panel_correlations(seed)
  local rng = varsel.rng(seed)
  local columns = { y = {} }
  local names = {}
  for j = 1, VARIABLES do
    names[j] = "x" .. j
    columns[names[j]] = {}
  end
  for i = 1, PANEL do
    for j, value in ipairs(draw_row(rng)) do
      columns[names[j]][i] = value
    end
    columns.y[i] = rng:normal()
  end
  table.insert(names, "y")
  return statistics.z_scores(varsel.frame(columns, { names = names }), "y").correlation
end

local function reported(options)
  local fit = varsel.select {
    summary = z_scores(options), model_prior = varsel.model_prior.loss(),
    search = varsel.search.gibbs { iterations = 100, chains = 2 },
  }
  local terms = {}
  for name, probability in pairs(fit:inclusion()) do
    terms[#terms + 1] = probability > 0.5 and name or nil
  end
  return terms, fit
end

describe("correlations from a reference panel", function()
  local function with_panel(seed)
    local options = study(seed)
    options.correlation = panel_correlations(100 + seed)
    return options
  end

  it("are an error that names the cause, unless the panel's size is given", function()
    for seed = 1, 3 do
      fails(function() z_scores(with_panel(seed)) end, "reference panel")
    end
  end)

  it("then give the one signal, and no other", function()
    for seed = 1, 3 do
      local options = with_panel(seed)
      options.panel = PANEL
      local terms, fit = reported(options)
      assert.same({ "x10" }, terms)
      assert.matches("panel of 200", tostring(fit))
    end
  end)

  it("still show a flipped sign", function()
    local options = with_panel(1)
    options.panel = PANEL
    options.z[12] = -options.z[12]
    fails(function() z_scores(options) end, '"x12" has z')
  end)

  it("need a panel of some size", function()
    local options = study(1)
    for _, size in ipairs { 10, 100.5, true } do
      options.panel = size
      fails(function() z_scores(options) end, "panel")
    end
  end)
end)

describe("z-scores with one very strong signal", function()
  it("are accepted with their own correlations", function()
    assert.same({ "x10" }, (reported(study(1))))
  end)

  it("make no signal of a flipped sign, however weak its variable", function()
    for j = 1, VARIABLES do
      local options = study(1)
      options.z[j] = -options.z[j]
      local ok, result = pcall(reported, options)
      if ok then
        assert.same({ "x10" }, result)
      else
        assert.matches(('"x%d" has z'):format(j), result)
      end
    end
  end)
end)
