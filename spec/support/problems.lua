-- Seeded regression problems, and their posteriors by fitting every model with LAPACK.

local varsel = require "varsel"

local problems = {}

-- Rows of correlated normal columns, and a response that depends on the first few.
function problems.rows(rng, n, d, correlation, signals)
  local x, y = {}, {}
  for i = 1, n do
    local common, row, mean = rng:normal(), {}, 0
    for j = 1, d do
      row[j] = math.sqrt(correlation) * common + math.sqrt(1 - correlation) * rng:normal()
      mean = mean + (j <= (signals or 3) and row[j] * (-1) ^ j * 2 / (j + 1) or 0)
    end
    x[i], y[i] = row, mean + rng:normal()
  end
  return x, y
end

-- The same as a frame, with each column in `factors` cut into that many levels.
function problems.frame(rng, n, d, correlation, factors)
  local x, y = problems.rows(rng, n, d, correlation)
  local columns, names = { y = y }, { "y" }
  for j = 1, d do
    local levels, column = factors and factors[j], {}
    for i = 1, n do
      column[i] = levels and "l" .. math.floor(x[i][j] * 2) % levels or x[i][j]
    end
    names[j + 1], columns["x" .. j] = "x" .. j, column
  end
  return varsel.frame(columns, { names = names })
end

local function residual_sum(x, y, chosen)
  local rows = {}
  for i = 1, #y do
    rows[i] = { 1 }
    for place, j in ipairs(chosen) do
      rows[i][place + 1] = x[i][j]
    end
  end
  local design, response = varsel.matrix(rows), varsel.matrix { y }:transpose()
  local residuals = response - design * design:solve(response)
  return (residuals:transpose() * residuals):get(1, 1)
end

-- Inclusion probabilities and all models, best first, from log_mass(chosen columns, r2).
function problems.brute_force(x, y, log_mass)
  local d, total, models = #x[1], residual_sum(x, y, {}), {}
  for bits = 0, (1 << d) - 1 do
    local chosen, terms = {}, {}
    for j = 1, d do
      if bits >> (j - 1) & 1 == 1 then
        chosen[#chosen + 1], terms[#terms + 1] = j, "x" .. j
      end
    end
    local r2 = math.max(1 - residual_sum(x, y, chosen) / total, 0)
    models[bits + 1] = { terms = terms, r2 = r2, log_mass = log_mass(chosen, r2) }
  end
  return problems.normalise(models, d)
end

-- Inclusion probabilities from models with `terms` and `log_mass`, which it sorts and normalises.
function problems.normalise(models, d)
  table.sort(models, function(a, b)
    return a.log_mass > b.log_mass
  end)
  local sum, inclusion = 0, {}
  for j = 1, d or 0 do
    inclusion["x" .. j] = 0
  end
  for _, model in ipairs(models) do
    sum = sum + math.exp(model.log_mass - models[1].log_mass)
  end
  for _, model in ipairs(models) do
    model.probability = math.exp(model.log_mass - models[1].log_mass) / sum
    for _, term in ipairs(model.terms) do
      inclusion[term] = (inclusion[term] or 0) + model.probability
    end
  end
  return inclusion, models
end

return problems
