-- FBF straight from its definition, one singular direction at a time: slow, and independent of the C.

local log_beta = require("varsel").special.log_beta

local oracle = {}

local dot = require("spec.support").dot

local function combine(a, x, b, y)
  local sum = {}
  for i = 1, #x do
    sum[i] = a * x[i] + b * y[i]
  end
  return sum
end

-- Weights the columns, projects out the intercept and `always`, and scales each to length 1.
function oracle.prepare(columns, y, always, weights)
  local basis, ones = {}, {}
  local function reduce(column)
    local rest = {}
    for i, value in ipairs(column) do
      rest[i] = value * math.sqrt(weights and weights[i] or 1)
    end
    for _, unit in ipairs(basis) do
      rest = combine(1, rest, -dot(rest, unit), unit)
    end
    local length = math.sqrt(dot(rest, rest))
    rest = combine(1 / length, rest, 0, rest)
    rest.length = length
    return rest
  end
  for i = 1, #y do
    ones[i] = 1
  end
  for _, column in ipairs { ones, table.unpack(always or {}) } do
    basis[#basis + 1] = reduce(column)
  end
  local data = { y = reduce(y), degrees = #y - #basis }
  for j, column in ipairs(columns) do
    data[j] = reduce(column)
  end
  return data
end

-- Jacobi's one-sided SVD. Each direction has its right vector and squared singular value; the
-- largest come first.
local function directions_of(columns)
  local found = {}
  for j, column in ipairs(columns) do
    found[j] = { image = column, vector = {} }
    for i = 1, #columns do
      found[j].vector[i] = i == j and 1 or 0
    end
  end
  for _ = 1, 12 do
    for j, a in ipairs(found) do
      for _, b in ipairs { table.unpack(found, j + 1) } do
        local angle = math.atan(2 * dot(a.image, b.image), dot(a.image, a.image) - dot(b.image, b.image)) / 2
        local c, s = math.cos(angle), math.sin(angle)
        a.image, b.image = combine(c, a.image, s, b.image), combine(-s, a.image, c, b.image)
        a.vector, b.vector = combine(c, a.vector, s, b.vector), combine(-s, a.vector, c, b.vector)
      end
    end
  end
  for _, direction in ipairs(found) do
    direction.square = dot(direction.image, direction.image)
  end
  table.sort(found, function(a, b)
    return a.square > b.square
  end)
  return found
end

-- The model of the listed columns, with eq. 8 as `log_bf`.
function oracle.model(data, list)
  local n, k, columns = data.degrees + 1, #list, {}
  for i, j in ipairs(list) do
    columns[i] = data[j]
  end
  local directions, rank = directions_of(columns), math.min(k, n - 1)
  local residual, slope_square, log_mean = data.y, 0, 0
  for i = 1, rank do
    local direction = directions[i]
    direction.slope = dot(direction.image, data.y) / direction.square
    residual = combine(1, residual, -direction.slope, direction.image)
    slope_square, log_mean = slope_square + direction.slope ^ 2, log_mean + math.log(direction.square) / 2 / rank
  end
  local least, q, shape = k > 0 and directions[rank].square or 1, dot(residual, residual), (n - k) / 2 - 3 / 4
  local model = { list = list, directions = directions, least = least, a = least * slope_square, q = q }
  if least < 1e-24 then
    model.log_bf = -math.huge
  elseif k >= n - 1 then
    model.q, model.log_bf = 0, (1 - n) * (log_mean + math.log(slope_square) / 2)
  else
    model.log_bf = k * (math.log(least) / 2 - log_mean) - (1 / 4 + k / 2) * math.log(q + model.a) - shape * math.log(q)
      + log_beta(k / 2 + 1 / 4, shape) - log_beta(1 / 4, shape)
  end
  return model
end

-- The posterior mean and mean square of x' beta, and the mean of sigma^2: prior times likelihood,
-- by the trapezoid rule in the log odds of t.
function oracle.moments(data, model, x)
  local degrees, k, own = data.degrees, #model.list, {}
  for i, j in ipairs(model.list) do
    own[i] = x[j]
  end
  local fitted, shrunk, spread, spread_lost, null = 0, 0, 0, 0, 0
  for _, direction in ipairs(model.directions) do
    local along, share = dot(own, direction.vector), model.least / direction.square
    if direction.slope then
      fitted, shrunk = fitted + along * direction.slope, shrunk + along * direction.slope * share
      spread, spread_lost = spread + along ^ 2 / direction.square, spread_lost + along ^ 2 / direction.square * share
    else
      null = null + along ^ 2 / model.least
    end
  end
  local a, b = k < degrees and 1 / 4 or 1 / 2, k < degrees and (degrees + 1 - k) / 2 - 3 / 4 or 1 / 2
  local total, mean, square, variance = 0, 0, 0, 0
  for log_odds = -110, 110, 0.5 do
    local t, g = 1 / (1 + math.exp(-log_odds)), math.exp(-log_odds)
    local residual = model.q + t * model.a
    local mass = t ^ (a + math.min(k, degrees) / 2) * (g * t) ^ b / residual ^ (degrees / 2)
    local centre, sigma2 = fitted - t * shrunk, residual / (degrees - 2)
    total, mean, variance = total + mass, mean + mass * centre, variance + mass * sigma2
    square = square + mass * (centre ^ 2 + sigma2 * (spread - t * spread_lost + g * null))
  end
  return mean / total, square / total, variance / total
end

return oracle
