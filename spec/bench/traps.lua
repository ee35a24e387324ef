-- Posteriors with a mode that no single move leads to. Each trap maps a seed to the options of
-- varsel.select, and the terms of the hidden mode.

local varsel = require "varsel"

local traps = {}

-- Columns of standard normals under their names, and those names in random order.
local function noise(rng, n, d)
  local columns, names = {}, {}
  for place, j in ipairs(rng:permutation(d)) do
    local column = {}
    for i = 1, n do
      column[i] = rng:normal()
    end
    names[place] = "x" .. j
    columns["x" .. j] = column
  end
  return columns, names
end

-- `plant` may change the columns. It returns the mean of row i as a function, and the hidden terms.
local function trap(n, d, options, plant)
  return function(seed)
    local rng = varsel.rng(seed)
    local x, names = noise(rng, n, d)
    local mean, terms = plant(x, names, rng)
    x.y = {}
    for i = 1, n do
      x.y[i] = mean(i) + rng:normal()
    end
    return { data = varsel.frame(x), formula = options.formula or "y ~ .", heredity = options.heredity }, terms
  end
end

local function product_name(names, first, last)
  local parts = table.move(names, first, last, 1, {})
  table.sort(parts)
  return table.concat(parts, ":")
end

-- `count` products of `order` variables each, which have no effects of their own. The columns are
-- then moved by `offset`.
function traps.product(shape)
  local order, count = shape.order or 2, shape.count or 1
  local options = { formula = "y ~ .^" .. order, heredity = shape.heredity }
  return trap(shape.n, shape.d, options, function(x, names)
    local means, terms = {}, {}
    for group = 1, count do
      terms[group] = product_name(names, (group - 1) * order + 1, group * order)
      for i = 1, shape.n do
        local product = group % 2 == 0 and -shape.effect or shape.effect
        for j = (group - 1) * order + 1, group * order do
          product = product * x[names[j]][i]
        end
        means[i] = (means[i] or 0) + product
      end
    end
    for _, column in pairs(x) do
      for i = 1, shape.n do
        column[i] = column[i] + (shape.offset or 0)
      end
    end
    return function(i)
      return means[i]
    end, terms
  end)
end

-- Slopes that differ by the level of a factor, and average to nothing.
function traps.factor_product(shape)
  return trap(shape.n, shape.d, { formula = "y ~ .^2" }, function(x, names, rng)
    local slopes = {}
    for place = 2, shape.factors + 1 do
      for i, row in ipairs(rng:permutation(shape.n)) do
        x[names[place]][row] = "level" .. i % 3
        slopes[row] = place == 2 and i % 3 - 1 or slopes[row]
      end
    end
    return function(i)
      return shape.effect * slopes[i] * x[names[1]][i]
    end, { product_name(names, 1, 2) }
  end)
end

-- In each of `count` sets, one column is a sum of others with the given `weights`, but for a small
-- gap that the response follows. With `twins`, the items are first made that correlated in pairs.
function traps.identity(shape)
  local size, count = #shape.weights + 1, shape.count or 1
  return trap(shape.n, shape.d, {}, function(x, names)
    local means = {}
    for first = 0, (count - 1) * size, size do
      local total = x[names[first + size]]
      for i = 1, shape.n do
        means[i] = (means[i] or 0) + total[i]
        total[i] = (shape.gap or 0.05) * total[i]
        for j, weight in ipairs(shape.weights) do
          local item = x[names[first + j]]
          if shape.twins and j % 2 == 0 then
            item[i] = shape.twins * x[names[first + j - 1]][i] + math.sqrt(1 - shape.twins ^ 2) * item[i]
          end
          total[i] = total[i] + weight * item[i]
        end
      end
    end
    return function(i)
      return means[i]
    end, table.move(names, 1, count * size, 1, {})
  end)
end

-- A column that a factor and another column all but decide.
function traps.factor_identity(shape)
  return trap(shape.n, shape.d, {}, function(x, names)
    local total, item, factor = x[names[1]], x[names[2]], x[names[3]]
    local gaps = table.move(total, 1, shape.n, 1, {})
    for i = 1, shape.n do
      factor[i] = "level" .. i % 5
      total[i] = 0.05 * gaps[i] + item[i] + (i % 5 - 2) ^ 2 / 2
    end
    return function(i)
      return gaps[i]
    end, table.move(names, 1, 3, 1, {})
  end)
end

-- Large effects in few rows, so that each is hidden by the others.
function traps.crowded(shape)
  return trap(shape.n, shape.d, {}, function(x, names)
    return function(i)
      local sum = 0
      for j, effect in ipairs(shape.effects) do
        sum = sum + effect * x[names[j]][i]
      end
      return sum
    end, table.move(names, 1, #shape.effects, 1, {})
  end)
end

-- Every product of two has a small effect, so that the data may favour a few terms or nearly all.
function traps.many_products(shape)
  return trap(shape.n, shape.d, { formula = "y ~ .^2" }, function(x, names)
    return function(i)
      local sum = 0.4 * x[names[1]][i]
      for a = 1, shape.d do
        for b = a + 1, shape.d do
          sum = sum + (-1) ^ (a + b) * shape.effect * x[names[a]][i] * x[names[b]][i]
        end
      end
      return sum
    end, {}
  end)
end

-- Whether the fit gives one of the terms less than 0.9.
function traps.is_missed(fit, terms)
  local inclusion = fit:inclusion()
  for _, term in ipairs(terms) do
    if inclusion[term] < 0.9 then
      return true
    end
  end
  return false
end

return traps
