-- Estimates where terms overlap: the slopes are those of least length on columns of unit length.

local agreement = require "spec.posterior.agreement"
local helpers = require "spec.posterior.helpers"
local oracle = require "spec.posterior.oracle"
local support = require "spec.support"
local varsel = require "varsel"

local coef_prior, model_prior, near = varsel.coef_prior, varsel.model_prior, support.near

local ROWS = 40

-- Homes without a garage have "none" for its finish and its door too. Zones w and e have no flats.
local function homes(noise)
  local rng, records = varsel.rng(7), {}
  local function pick(...)
    return (select(1 + math.floor(rng:uniform() * select("#", ...)), ...))
  end
  for i = 1, ROWS do
    local home = { garage = "none", finish = "none", door = "none", zone = pick("e", "n", "w") }
    if i % 4 > 0 then
      home.garage = pick("attached", "detached")
      home.finish = pick("bare", "painted")
      home.door = pick("manual", "powered")
    end
    home.style = home.zone == "n" and pick("flat", "house") or pick("house", "terrace")
    for _, name in ipairs { "area", "age", "x1", "x2", "x3" } do
      home[name] = 2 + rng:normal()
    end
    home.y = home.area + (home.garage == "attached" and 1.2 or 0) + (home.finish == "painted" and 0.9 or 0)
      + noise * rng:normal()
    records[i] = home
  end
  return varsel.frame(records)
end

-- The values of a column such as "area:zonew", from its name.
local function column_named(data, name)
  local values = {}
  for i = 1, data:rows() do
    local row = data:row(i)
    values[i] = 1
    for part in name:gmatch "[^:]+" do
      for variable, value in pairs(row) do
        if part == variable then
          values[i] = values[i] * value
        elseif part:sub(1, #variable) == variable and part ~= variable .. value then
          values[i] = 0
        end
      end
    end
  end
  return values
end

local function terms_of(data, fit)
  local coef, terms = fit:coef(), {}
  for i = 2, coef:rows() do
    if coef:row(i).term ~= coef:row(i - 1).term then
      terms[#terms + 1] = {}
    end
    table.insert(terms[#terms], column_named(data, coef:row(i).column))
  end
  return terms
end

local PRIORS = {
  ["g = n"] = { coef_prior = coef_prior.g { g = "n" }, oracle = { g = ROWS } },
  BIC = { coef_prior = coef_prior.bic(), oracle = { penalty = math.log(ROWS) } },
}

local DESIGNS = {
  ["two factors that share a level"] = { "garage", "finish", "area", "age" },
  ["three factors that share a level"] = { "garage", "x1", "finish", "area", "door", "x2", "zone" },
  ["slopes within two factors"] = { "area:zone", "area:style", "garage", "finish", "age" },
  ["a factor with empty cells"] = { "zone:style", "garage", "area", "finish" },
}

local data = homes(0.7)

local function fit_to(terms, options)
  options.data = options.data or data
  options.formula = "y ~ " .. table.concat(terms, " + ")
  options.model_prior = model_prior.uniform()
  options.heredity = "none"
  return varsel.select(options)
end

local function reversed(list)
  local result = {}
  for i, value in ipairs(list) do
    result[#list + 1 - i] = value
  end
  return result
end

for design, names in pairs(DESIGNS) do
  describe("estimates with " .. design, function()
    for name, prior in pairs(PRIORS) do
      local fit = fit_to(names, { coef_prior = prior.coef_prior })
      local terms = terms_of(data, fit)
      local average = oracle.average(data:column "y", terms, prior.oracle)

      it("are those of every model by its pseudo-inverse: " .. name, function()
        agreement.coefficients(average, fit, agreement.EXACT)
        agreement.predictions(average, fit, data, terms, agreement.EXACT_MOMENTS)
        agreement.draws(average, fit)
      end)

      it("are the same after sampling: " .. name, function()
        local sampled = fit_to(names, { coef_prior = prior.coef_prior, search = varsel.search.tempered() })
        agreement.coefficients(average, sampled, agreement.SAMPLED)
        agreement.predictions(average, sampled, data, terms, agreement.SAMPLED)
      end)
    end

    it("do not depend on the order of the terms", function()
      local forwards, backwards = fit_to(names, {}), fit_to(reversed(names), {})
      for _, estimator in ipairs { "average", "best", "predictive" } do
        local options = { estimator = estimator }
        local expected = helpers.by_column(forwards:coef(options))
        for column, row in pairs(helpers.by_column(backwards:coef(options))) do
          for _, field in ipairs { "mean", "sd", "lower", "upper" } do
            near(expected[column][field], row[field], 1e-5, column .. " " .. field)
          end
        end
        near(forwards:predict(data, options):column "mean", backwards:predict(data, options):column "mean", 1e-9)
        near(forwards:predict(data, options):column "sd", backwards:predict(data, options):column "sd", 1e-9)
      end
    end)

    it("find the model whose fitted values are nearest the average's", function()
      local prior = PRIORS["g = n"]
      local fit = fit_to(names, { coef_prior = prior.coef_prior })
      local nearest = oracle.nearest_fitted(oracle.average(data:column "y", terms_of(data, fit), prior.oracle))
      near(nearest, fit:residuals({ estimator = "predictive" }):column "fitted", 1e-9)
    end)
  end)
end

describe("estimates with overlapping terms", function()
  it("keep SDs that are far below the rounding of a squared mean", function()
    local function sds(noise)
      local fit = fit_to({ "garage", "finish", "area", "x1", "x2" }, { data = homes(noise) })
      local found = { fit:predict(data:head(1), { interval = "mean" }):row(1).sd / noise }
      for _, sd in ipairs(fit:coef():head(6):column "sd") do
        found[#found + 1] = sd / noise
      end
      return found
    end
    near(sds(1e-5), sds(1e-9), 1e-4)
  end)

  it("do not depend on the number of threads", function()
    local names = { "garage", "finish", "door", "area:zone", "area:style", "age", "x1", "x2", "x3", "x1:x2", "x2:x3" }
    assert.equal(fit_to(names, { threads = 1 }):coef():to_csv(), fit_to(names, { threads = 3 }):coef():to_csv())
  end)
end)
