-- Seeded data for the families other than the gaussian.

local varsel = require "varsel"

local responses = {}

responses.FORMULAS = {
  binomial = "y ~ .",
  poisson = "y ~ .",
  negative_binomial = "y ~ .",
  cox = "Surv(time, y) ~ .",
}

local function exponential(rng)
  return -math.log(1 - rng:uniform())
end

local function poisson(rng, mean)
  local count = 0
  local clock = exponential(rng)
  while clock < mean do
    count = count + 1
    clock = clock + exponential(rng)
  end
  return count
end

-- Each gives y, and for Cox the time too.
local DRAW = {}

function DRAW.binomial(rng, predictor)
  return rng:uniform() < 1 / (1 + math.exp(0.7 - predictor)) and 1 or 0
end

function DRAW.poisson(rng, predictor)
  return poisson(rng, math.exp(predictor / 2))
end

-- Its theta is 2.
function DRAW.negative_binomial(rng, predictor)
  return poisson(rng, math.exp(1 + predictor / 2) * (exponential(rng) + exponential(rng)) / 2)
end

function DRAW.cox(rng, predictor)
  local event = exponential(rng) / math.exp(predictor / 2)
  local censoring = 2 * exponential(rng)
  return event < censoring and 1 or 0, math.min(event, censoring)
end

-- Named columns x1 to xd, of which neighbours have a correlation of 0.5, and y. Every other one of the first ten
-- has an effect, from strong to doubtful. `ties` rounds times up to multiples of itself.
function responses.columns(family, n, d, options)
  options = options or {}
  local rng = varsel.rng(options.seed or 1)
  local slopes = { 1, 0, -0.7, 0, 0.5, 0, -0.35, 0, 0.3 }
  local columns = { y = {}, time = family == "cox" and {} or nil }
  for j = 1, d do
    columns["x" .. j] = {}
  end
  for i = 1, n do
    local x = rng:normal()
    local predictor = 0
    for j = 1, d do
      x = 0.5 * x + math.sqrt(0.75) * rng:normal()
      columns["x" .. j][i] = x
      predictor = predictor + (slopes[j] or 0) * x
    end
    local y, time = DRAW[family](rng, predictor)
    columns.y[i] = y
    if time then
      columns.time[i] = options.ties and math.ceil(time / options.ties) or time
    end
  end
  return columns
end

return responses
