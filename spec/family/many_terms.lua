-- Problems with enough terms for the tempered sampler to draw subsets of them. Their priors allow only small
-- models, so that an exact search gives the answers. Each function returns options for varsel.select.

local responses = require "spec.support.responses"
local varsel = require "varsel"

local ROWS, TERMS = 96, 64

local function at_most(size)
  return varsel.model_prior.by_size {
    log_weight = function(k)
      return k <= size and 0 or -math.huge
    end,
  }
end

local function options_for(family, data)
  return { data = data, family = family, formula = responses.FORMULAS[family], model_prior = at_most(3) }
end

-- Four columns that could each stand for the strongest.
local function with_near_copies(data)
  for j = 21, 23 do
    for i, x in ipairs(data.x1) do
      data["x" .. j][i] = x + data["x" .. j][i] / 10
    end
  end
  return data
end

local problems = {}

function problems.factors()
  local data = responses.columns("poisson", ROWS, TERMS)
  for _, name in ipairs { "x1", "x3", "x20" } do
    for i, x in ipairs(data[name]) do
      data[name][i] = x < -0.5 and "low" or x < 0.5 and "middle" or "high"
    end
  end
  return options_for("poisson", data)
end

function problems.heredity()
  local data = responses.columns("cox", ROWS, 11)
  for i, time in ipairs(data.time) do
    data.time[i] = time * math.exp(0.4 * data.x1[i] * data.x8[i])
  end
  local options = options_for("cox", data)
  options.formula = "Surv(time, y) ~ .^2"
  options.model_prior = at_most(4)
  return options
end

function problems.separation()
  local data = responses.columns("binomial", ROWS, TERMS)
  for i, y in ipairs(data.y) do
    data.x20[i] = i <= 16 and y or 0
  end
  return options_for("binomial", data)
end

problems["near copies"] = function()
  return options_for("binomial", with_near_copies(responses.columns("binomial", ROWS, TERMS)))
end

function problems.dilution()
  local data = with_near_copies(responses.columns("negative_binomial", ROWS, TERMS))
  local options = options_for("negative_binomial", data)
  options.model_prior = at_most(2):diluted()
  return options
end

return problems
