local support = require "spec.support"
local varsel = require "varsel"

local search, near = varsel.search, support.near
local G_PRIOR, UNIFORM = varsel.coef_prior.g { g = "n" }, varsel.model_prior.uniform()

local function select(data, formula, method)
  return varsel.select { data = data, formula = formula, coef_prior = G_PRIOR, model_prior = UNIFORM, search = method }
end

local dot = support.dot

local function residual(basis, column)
  local rest = table.move(column, 1, #column, 1, {})
  for _ = 1, 2 do
    for _, direction in ipairs(basis) do
      local product = dot(direction, rest)
      for i = 1, #rest do
        rest[i] = rest[i] - product * direction[i]
      end
    end
  end
  return rest
end

-- Gram-Schmidt: an orthonormal basis of `basis` and the columns.
local function extended(basis, columns)
  local larger = table.move(basis, 1, #basis, 1, {})
  for _, column in ipairs(columns) do
    local rest = residual(larger, column)
    local length = math.sqrt(dot(rest, rest))
    if length > 1e-9 then
      for i = 1, #rest do
        rest[i] = rest[i] / length
      end
      larger[#larger + 1] = rest
    end
  end
  return larger
end

-- A numeric column as it is; a factor as an indicator for every level.
local function columns_of(values)
  if type(values[1]) == "number" then
    return { values }
  end
  local indicators, known = {}, {}
  for _, level in ipairs(values) do
    if not known[level] then
      known[level] = true
      local indicator = {}
      for i, value in ipairs(values) do
        indicator[i] = value == level and 1 or 0
      end
      indicators[#indicators + 1] = indicator
    end
  end
  return indicators
end

-- Inclusion under g = n and the uniform prior, from the rank and residuals of every model.
local function brute_force(columns, names)
  local y, n, ones = columns.y, #columns.y, {}
  for i = 1, n do
    ones[i] = 1
  end
  local bases = { [0] = extended({}, { ones }) }
  local centred = residual(bases[0], y)
  local inclusion, total = {}, 0
  for _, name in ipairs(names) do
    inclusion[name] = 0
  end
  for bits = 0, (1 << #names) - 1 do
    local legal, terms = true, {}
    for j, name in ipairs(names) do
      local without = bits & ~(1 << (j - 1))
      if without ~= bits then
        bases[bits] = bases[bits] or extended(bases[without], columns_of(columns[name]))
        legal = legal and #bases[bits] > #bases[without]
        terms[#terms + 1] = name
      end
    end
    local k = #bases[bits] - 1
    if legal and k < n - 1 then
      local rest = residual(bases[bits], y)
      local q = dot(rest, rest) / dot(centred, centred)
      local mass = (1 + n) ^ ((n - 1 - k) / 2) * (1 + n * q) ^ (-(n - 1) / 2)
      total = total + mass
      for _, name in ipairs(terms) do
        inclusion[name] = inclusion[name] + mass
      end
    end
  end
  for name, mass in pairs(inclusion) do
    inclusion[name] = mass / total
  end
  return inclusion
end

-- Factors that share a level, one that another is nested in, an indicator of the shared level, and
-- plain columns, in a random order.
local function overlapping(seed, n)
  local rng = varsel.rng(seed)
  local columns = { y = {}, garage = {}, finish = {}, door = {}, district = {}, zone = {}, bare = {}, u = {}, v = {} }
  for i = 1, n do
    local bare, district = i % 4 == 0, i * 7 // 3 % 4
    columns.garage[i] = bare and "none" or "g" .. i % 2
    columns.finish[i] = bare and "none" or "p" .. i % 3
    columns.door[i] = bare and "none" or "d" .. (i // 5) % 2
    columns.district[i], columns.zone[i] = "d" .. district, "z" .. math.min(district, 2)
    columns.bare[i], columns.u[i], columns.v[i] = bare and 1 or 0, rng:normal(), rng:normal()
    columns.y[i] = columns.bare[i] + (bare and 0 or i % 3 + i % 2) + district / 2 + columns.u[i] / 2 + rng:normal()
  end
  local all, names = { "garage", "finish", "door", "district", "zone", "bare", "u", "v" }, {}
  for j, place in ipairs(rng:permutation(#all)) do
    names[j] = all[place]
  end
  return columns, names, "y ~ " .. table.concat(names, " + ")
end

describe("terms that overlap", function()
  local houses = support.example "houses"

  -- Both from R, by fitting each model's own formula with lm.
  it("are scored by rank when two factors share a level", function()
    local fit = select(houses, "price ~ garage + finish + area + zone + age")
    local expected = { garage = 0.999972891, finish = 0.9335241748, area = 1, zone = 0.9906019745, age = 0.1492766303 }
    near(expected, fit:inclusion(), 1e-8)
    near(fit:best().probability, fit:model { "garage", "finish", "area", "zone" }.probability, 1e-12)
  end)

  it("are scored by rank when two sets of slopes share their sum", function()
    local fit = select(houses, "price ~ age + area:zone + area:style")
    local expected = { age = 0.2210384205, ["area:zone"] = 0.8543690124, ["area:style"] = 0.5766063862 }
    near(expected, fit:inclusion(), 1e-8)
  end)

  it("have no mass together if one adds no rank, whichever comes first", function()
    local columns = overlapping(1, 40)
    for _, formula in ipairs { "y ~ zone + district + bare + garage", "y ~ garage + bare + district + zone" } do
      local fit = select(columns, formula)
      assert.equal(-math.huge, fit:model { "zone", "district" }.log_bf)
      assert.equal(-math.huge, fit:model { "bare", "garage" }.log_bf)
      assert.is_true(fit:model { "garage", "district" }.probability > 0)
    end
  end)

  for _, n in ipairs { 40, 12 } do
    it(("get the posterior of brute force from the exact search, with %d rows"):format(n), function()
      for seed = 1, 3 do
        local columns, names, formula = overlapping(seed, n)
        near(brute_force(columns, names), select(columns, formula, search.exact()):inclusion(), 1e-9)
      end
    end)

    it(("get it from every sampler, with %d rows"):format(n), function()
      local columns, names, formula = overlapping(4, n)
      local expected = brute_force(columns, names)
      for _, sampler in ipairs { search.tempered, search.gibbs, search.metropolis } do
        near(expected, select(columns, formula, sampler { precision = 0.006 }):inclusion(), 0.025)
      end
    end)
  end

  it("are pruned within the error bound", function()
    local columns, _, formula = overlapping(5, 200)
    local rng = varsel.rng(6)
    for j = 1, 18 do
      local noise = {}
      for i = 1, 200 do
        noise[i] = rng:normal() + columns.u[i]
      end
      columns["x" .. j], formula = noise, formula .. " + x" .. j
    end
    local options = { data = columns, formula = formula, model_prior = varsel.model_prior.loss { c = 6 } }
    options.search = search.exact { tolerance = 0 }
    local whole = varsel.select(options)
    options.search = search.exact { tolerance = 1e-5 }
    local pruned = varsel.select(options)
    assert.is_true(pruned:diagnostics().models < whole:diagnostics().models / 4)
    near(whole:inclusion(), pruned:inclusion(), pruned:diagnostics().error_bound + 1e-10)
  end)
end)
