-- The summaries of some rows, by textbook formulas.

local varsel = require "varsel"

local statistics = {}

local function centred(values)
  local mean = 0
  for _, value in ipairs(values) do
    mean = mean + value / #values
  end
  local result = {}
  for i, value in ipairs(values) do
    result[i] = value - mean
  end
  return result, mean
end

-- The options of varsel.summary.cross_products. Every column but the response is a variable.
function statistics.cross_products(frame, response)
  local names = frame:drop(response):names()
  local columns, means = {}, {}
  for j, name in ipairs(names) do
    columns[j], means[j] = centred(frame:column(name))
  end
  local y, y_mean = centred(frame:column(response))
  local transposed = varsel.matrix(columns)
  return {
    xtx = (transposed * transposed:transpose()):to_table(),
    xty = transposed * y,
    yty = (varsel.matrix { y } * y)[1],
    n = frame:rows(),
    names = names,
    x_means = means,
    y_mean = y_mean,
  }
end

function statistics.z_scores(frame, response)
  local products = statistics.cross_products(frame, response)
  local xtx, n = products.xtx, products.n
  local z, correlation = {}, {}
  for i, row in ipairs(xtx) do
    local slope = products.xty[i] / row[i]
    local variance = (products.yty - slope * products.xty[i]) / (n - 2)
    z[i] = slope / math.sqrt(variance / row[i])
    correlation[i] = {}
    for j, product in ipairs(row) do
      correlation[i][j] = product / math.sqrt(row[i] * xtx[j][j])
    end
  end
  return { z = z, correlation = correlation, n = n, names = products.names }
end

function statistics.estimates(frame, response)
  local products = statistics.cross_products(frame, response)
  local d = #products.names
  local xtx = varsel.matrix(products.xtx)
  local slopes = xtx:solve(products.xty)
  local rss = products.yty - (varsel.matrix { slopes } * products.xty)[1]
  local diagonal = varsel.matrix(d, d)
  for j = 1, d do
    diagonal:set(j, j, rss / (products.n - d - 1))
  end
  return { estimate = slopes, covariance = xtx:solve(diagonal):to_table(), n = products.n, names = products.names }
end

-- A copy of a list, or of a list of lists, to so many decimals.
function statistics.rounded(values, decimals)
  local result = {}
  for i, value in ipairs(values) do
    result[i] = type(value) == "table" and statistics.rounded(value, decimals)
      or math.floor(value * 10 ^ decimals + 0.5) / 10 ^ decimals
  end
  return result
end

-- Genotypes v1, v2, ... in runs of near copies, and a trait y with the given effects by place.
function statistics.locus(seed, n, d, effects)
  local rng = varsel.rng(seed)
  local columns, names, y = {}, {}, {}
  for j = 1, d do
    local column, previous = {}, columns[names[j - 1]]
    local change = j % 10 == 1 and 1 or j % 5 == 0 and 0 or 0.03
    for i = 1, n do
      column[i] = rng:uniform() < change and rng:integer(0, 2) or previous[i]
      y[i] = (y[i] or rng:normal()) + (effects[j] or 0) * column[i]
    end
    names[j] = "v" .. j
    columns[names[j]] = column
  end
  names[d + 1] = "y"
  columns.y = y
  return varsel.frame(columns, { names = names })
end

return statistics
