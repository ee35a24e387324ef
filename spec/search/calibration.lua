-- Seeded problems small enough to enumerate, and how well a sampler's errors describe its misses.

local varsel = require "varsel"

local coef_prior = varsel.coef_prior
local model_prior = varsel.model_prior

local calibration = {}

-- A miss this small is no miss: nobody reads an inclusion probability to more places.
local NEGLIGIBLE = 1e-5

local function pick(rng, choices)
  return choices[math.floor(rng:uniform() * #choices) + 1]
end

-- Normal columns, each with the given correlation with the one before.
local function correlated_columns(rng, n, d, correlation)
  local columns = {}
  for j = 1, d do
    local kept = j > 1 and correlation or 0
    local before = columns[j - 1] or {}
    columns[j] = {}
    for i = 1, n do
      columns[j][i] = kept * (before[i] or 0) + math.sqrt(1 - kept ^ 2) * rng:normal()
    end
  end
  return columns
end

-- A frame of the columns, as x1, x2 and so on, and of a response that depends on a few of them.
local function with_response(rng, columns, signals)
  local n = #columns[1]
  local data = { y = {} }
  for i = 1, n do
    data.y[i] = rng:normal()
  end
  for _ = 1, signals do
    local column = pick(rng, columns)
    local slope = pick(rng, { -8, -4, -2, 2, 3, 5, 12 }) / math.sqrt(n)
    for i = 1, n do
      data.y[i] = data.y[i] + slope * column[i]
    end
  end
  for j, column in ipairs(columns) do
    data["x" .. j] = column
  end
  return data
end

local function any_model_prior(rng)
  return pick(rng, { model_prior.uniform, model_prior.scott_berger, model_prior.generalised_beta })()
end

local function any_correlation(rng)
  return pick(rng, { 0, 0.5, 0.9, 0.99 })
end

-- Each gives the options of select, but for the search and the coefficients' prior.
local SHAPES = {}

function SHAPES.sparse(rng)
  local columns = correlated_columns(rng, pick(rng, { 30, 100, 500 }), 18, any_correlation(rng))
  return { data = with_response(rng, columns, pick(rng, { 0, 1, 3 })), model_prior = any_model_prior(rng) }
end

function SHAPES.dense(rng)
  local columns = correlated_columns(rng, pick(rng, { 30, 100, 500 }), 18, any_correlation(rng))
  return { data = with_response(rng, columns, 20), model_prior = any_model_prior(rng) }
end

function SHAPES.few_rows(rng)
  local columns = correlated_columns(rng, pick(rng, { 10, 14, 18 }), 16, any_correlation(rng))
  return { data = with_response(rng, columns, 3), model_prior = any_model_prior(rng) }
end

function SHAPES.copies(rng)
  local columns = correlated_columns(rng, 100, 16, any_correlation(rng))
  for j = 2, #columns, 2 do
    local noise = pick(rng, { 0, 0, 0.001, 0.05 })
    for i, value in ipairs(columns[j - 1]) do
      columns[j][i] = value + noise * rng:normal()
    end
  end
  return { data = with_response(rng, columns, 4), model_prior = any_model_prior(rng) }
end

function SHAPES.factors(rng)
  local data = with_response(rng, correlated_columns(rng, 120, 12, any_correlation(rng)), 5)
  for j = 1, 12, 3 do
    for i, value in ipairs(data["x" .. j]) do
      data["x" .. j][i] = "level" .. math.floor(math.max(math.min(value, 1.5), -1.5))
    end
  end
  return { data = data, model_prior = any_model_prior(rng) }
end

function SHAPES.heredity(rng)
  local data = with_response(rng, correlated_columns(rng, 150, 6, any_correlation(rng)), 3)
  local slope = pick(rng, { 0, 0.2, 0.5 })
  for i, y in ipairs(data.y) do
    data.y[i] = y + slope * data.x1[i] * data.x4[i]
  end
  return {
    data = data,
    formula = "y ~ .^2",
    heredity = pick(rng, { "strong", "weak" }),
    model_prior = rng:uniform() < 0.5 and any_model_prior(rng) or nil,
  }
end

-- Wide enough for the tempered sampler to move within subsets, and enumerable by its prior alone.
function SHAPES.wide(rng)
  local columns = correlated_columns(rng, pick(rng, { 150, 400 }), 200, any_correlation(rng))
  local most_terms = pick(rng, { 2, 2, 2, 3 })
  return { data = with_response(rng, columns, 3), model_prior = model_prior.scott_berger():truncate(most_terms) }
end

calibration.SHAPES = { "sparse", "dense", "few_rows", "copies", "factors", "heredity", "wide" }

local function problem_of(shape, seed)
  local rng = varsel.rng(seed)
  local options = SHAPES[shape](rng)
  options.data = varsel.frame(options.data)
  options.formula = options.formula or "y ~ ."
  options.coef_prior = pick(rng, { coef_prior.robust, coef_prior.g, coef_prior.hyper_g, coef_prior.zellner_siow })()
  options.seed = seed
  options.threads = 1
  return options
end

-- `open` counts only the terms whose exact probability is between 0.01 and 0.99.
function calibration.new_tally()
  return { runs = 0, converged = 0, terms = 0, covered = 0, open = 0, open_covered = 0, worst_miss = 0 }
end

local function count_run(tally, exact, fit)
  tally.runs = tally.runs + 1
  if not fit:diagnostics().converged then
    return
  end
  tally.converged = tally.converged + 1
  local inclusion = fit:inclusion()
  local errors = fit:inclusion_error()
  for term, probability in pairs(exact) do
    local miss = math.abs(inclusion[term] - probability)
    local covered = miss <= 2 * errors[term] + NEGLIGIBLE and 1 or 0
    tally.terms = tally.terms + 1
    tally.covered = tally.covered + covered
    if probability > 0.01 and probability < 0.99 then
      tally.open = tally.open + 1
      tally.open_covered = tally.open_covered + covered
    end
    tally.worst_miss = math.max(tally.worst_miss, miss)
  end
end

-- Samples one problem, and counts the run in each of the tallies.
function calibration.run(shape, seed, search, ...)
  local options = problem_of(shape, seed)
  options.search = varsel.search.exact()
  local exact = varsel.select(options):inclusion()
  options.search = search
  local fit = varsel.select(options)
  for _, tally in ipairs { ... } do
    count_run(tally, exact, fit)
  end
end

return calibration
