-- A model average by brute force, which shares nothing with varsel: every model by the eigenvectors of its
-- correlations, and Student's t by its finite series. The model prior is uniform.

local oracle = {}

local function dot(a, b)
  local sum = 0
  for i, value in ipairs(a) do
    sum = sum + value * b[i]
  end
  return sum
end

local function map(list, transform)
  local mapped = {}
  for i, value in ipairs(list) do
    mapped[i] = transform(value, i)
  end
  return mapped
end

-- The values with a mean of 0 and a length of 1. A constant column becomes zeros.
local function standardise(values)
  local centre = 0
  for _, value in ipairs(values) do
    centre = centre + value / #values
  end
  local centred = map(values, function(value) return value - centre end)
  local length = math.sqrt(dot(centred, centred))
  local per_length = length > 0 and 1 / length or 0
  local unit = map(centred, function(value) return value * per_length end)
  return { centre = centre, length = length, per_length = per_length, unit = unit }
end

local function rotate(a, b, angle)
  local cosine, sine = math.cos(angle), math.sin(angle)
  for i = 1, #a do
    a[i], b[i] = cosine * a[i] - sine * b[i], sine * a[i] + cosine * b[i]
  end
end

-- The singular directions that are not null, by Jacobi's rotations of the columns until all are orthogonal.
local function singular_directions(columns)
  local left = map(columns, function(column) return { table.unpack(column.unit) } end)
  local right = map(columns, function(_, j)
    return map(columns, function(_, i) return i == j and 1 or 0 end)
  end)
  repeat
    local rotated = false
    for i = 1, #left do
      for j = 1, i - 1 do
        local product = dot(left[i], left[j])
        if math.abs(product) > 1e-14 then
          local angle = math.atan(2 * product / (dot(left[j], left[j]) - dot(left[i], left[i]))) / 2
          rotate(left[i], left[j], angle)
          rotate(right[i], right[j], angle)
          rotated = true
        end
      end
    end
  until not rotated
  local directions = {}
  for i, vector in ipairs(left) do
    if dot(vector, vector) > 1e-10 then
      directions[#directions + 1] = { left = vector, right = right[i], square = dot(vector, vector) }
    end
  end
  return directions
end

-- Abramowitz and Stegun, 26.7.3 and 26.7.4.
local function student_cdf(t, degrees)
  local angle = math.atan(t / math.sqrt(degrees))
  local odd = degrees % 2 == 1
  local term = odd and math.cos(angle) or 1
  local sum = 0
  for power = degrees % 2, degrees - 2, 2 do
    sum = sum + term
    term = term * math.cos(angle) ^ 2 * (power + 1) / (power + 2)
  end
  return 0.5 + (odd and (angle + math.sin(angle) * sum) / math.pi or math.sin(angle) * sum / 2)
end

local function student_density(t, degrees)
  local gamma_ratio = degrees % 2 == 1 and 1 / math.sqrt(math.pi) or math.sqrt(math.pi) / 2
  for lower = 2 - degrees % 2, degrees - 2, 2 do
    gamma_ratio = gamma_ratio * (lower + 1) / lower
  end
  return gamma_ratio / math.sqrt(degrees * math.pi) * (1 + t * t / degrees) ^ (-(degrees + 1) / 2)
end

local function fit_model(self, set)
  local columns = {}
  for _, column in ipairs(self.columns) do
    if set >> (column.term - 1) & 1 == 1 then
      columns[#columns + 1] = column
    end
  end
  local model = { columns = columns, directions = singular_directions(columns), q = 1 }
  for _, direction in ipairs(model.directions) do
    direction.slope = dot(direction.left, self.y.unit) / direction.square
    model.q = model.q - direction.slope ^ 2 * direction.square
  end
  return model
end

local function is_legal(self, models, set)
  local rank = #models[set].directions
  for term = 0, self.terms - 1 do
    if set >> term & 1 == 1 and #models[set ~ 1 << term].directions == rank then
      return false
    end
  end
  return rank < self.n - 1
end

local function apply_prior(model, n, prior)
  local rank = #model.directions
  if prior.g then
    model.shrinkage = prior.g / (1 + prior.g)
    model.degrees = n - 1
    model.weight = (1 + prior.g) ^ ((n - 1 - rank) / 2) * (1 + prior.g * model.q) ^ (-(n - 1) / 2)
  else
    model.shrinkage = 1
    model.degrees = n - 1 - rank
    model.weight = model.q ^ (-n / 2) * math.exp(-prior.penalty * rank / 2)
  end
  model.square = 1 - model.shrinkage * (1 - model.q)
end

-- Each term is a list of columns. The prior is { g } or { penalty }, and may give `log_prior(size)` too.
function oracle.average(y, terms, prior)
  local self = { n = #y, y = standardise(y), terms = #terms, columns = {}, models = {} }
  for term, columns in ipairs(terms) do
    for _, values in ipairs(columns) do
      local column = standardise(values)
      column.term = term
      column.index = #self.columns + 1
      self.columns[column.index] = column
    end
  end
  local all, total = {}, 0
  for set = 0, (1 << #terms) - 1 do
    local model = fit_model(self, set)
    all[set] = model
    if is_legal(self, all, set) then
      apply_prior(model, self.n, prior)
      if prior.log_prior then
        model.weight = model.weight * math.exp(prior.log_prior(#model.columns))
      end
      self.models[#self.models + 1] = model
      total = total + model.weight
    end
  end
  for _, model in ipairs(self.models) do
    model.weight = model.weight / total
  end
  return self
end

-- The mixture of offset + multipliers'slopes + noise of `extra` times the errors' variance.
local function combination(self, offset, multipliers, extra)
  return map(self.models, function(model)
    local own = map(model.columns, function(column) return multipliers[column.index] * column.per_length end)
    local location, spread = 0, extra
    for _, direction in ipairs(model.directions) do
      local along = dot(own, direction.right)
      location = location + model.shrinkage * along * direction.slope
      spread = spread + model.shrinkage * along ^ 2 / direction.square
    end
    return {
      weight = model.weight,
      degrees = model.degrees,
      location = offset + self.y.length * location,
      scale = self.y.length * math.sqrt(model.square * spread / model.degrees),
    }
  end)
end

function oracle.slope(self, index)
  return combination(self, 0, map(self.columns, function(_, j) return j == index and 1 or 0 end), 0)
end

-- Of the mean at a row of the design, or with an `error_share` of 1 of a new observation there.
function oracle.prediction(self, row, error_share)
  local centred = map(self.columns, function(column, j) return row[j] - column.centre end)
  return combination(self, self.y.centre, centred, 1 / self.n + error_share)
end

function oracle.intercept(self)
  return oracle.prediction(self, map(self.columns, function() return 0 end), 0)
end

local function fitted_values(self, model)
  return map(self.y.unit, function(_, i)
    local sum = 0
    for _, direction in ipairs(model.directions) do
      sum = sum + direction.left[i] * direction.slope
    end
    return self.y.centre + self.y.length * model.shrinkage * sum
  end)
end

-- The fitted values of the model whose own are nearest the average's.
function oracle.nearest_fitted(self)
  local by_model = map(self.models, function(model) return fitted_values(self, model) end)
  local weights = map(self.models, function(model) return model.weight end)
  local target = map(self.y.unit, function(_, i)
    return dot(weights, map(by_model, function(fitted) return fitted[i] end))
  end)
  local nearest, least = nil, math.huge
  for _, fitted in ipairs(by_model) do
    local gap = map(fitted, function(value, i) return value - target[i] end)
    if dot(gap, gap) < least then
      nearest = fitted
      least = dot(gap, gap)
    end
  end
  return nearest
end

function oracle.mean(mixture)
  local mean = 0
  for _, part in ipairs(mixture) do
    mean = mean + part.weight * part.location
  end
  return mean
end

-- The manual's rule: parts of 2 degrees or fewer count as if they had 3, unless they weigh over 0.001.
function oracle.sd(mixture)
  local mean, variance, without_variance = oracle.mean(mixture), 0, 0
  for _, part in ipairs(mixture) do
    local own = part.scale ^ 2 * part.degrees / math.max(part.degrees - 2, 1)
    variance = variance + part.weight * (own + (part.location - mean) ^ 2)
    if part.degrees <= 2 and part.scale > 0 then
      without_variance = without_variance + part.weight
    end
  end
  return without_variance > 0.001 and math.huge or math.sqrt(variance)
end

-- The probability of a value below x, and that of x itself.
function oracle.below(mixture, x)
  local below, at = 0, 0
  for _, part in ipairs(mixture) do
    if part.scale > 0 then
      below = below + part.weight * student_cdf((x - part.location) / part.scale, part.degrees)
    elseif part.location < x then
      below = below + part.weight
    elseif part.location == x then
      at = at + part.weight
    end
  end
  return below, at
end

function oracle.density(mixture, x)
  local density = 0
  for _, part in ipairs(mixture) do
    if part.scale > 0 then
      density = density + part.weight * student_density((x - part.location) / part.scale, part.degrees) / part.scale
    end
  end
  return density
end

return oracle
