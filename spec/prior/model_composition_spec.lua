local support = require "spec.support"
local varsel = require "varsel"

local model_prior = varsel.model_prior
local near, fails = support.near, support.fails

-- By brute force: the probability of each model, keyed as "1 3", and of each size.
local function enumerate(base, costs)
  local d, models, sizes, total = #costs, {}, {}, 0
  for bits = 0, (1 << d) - 1 do
    local terms, cost = {}, 0
    for j = 1, d do
      if bits >> (j - 1) & 1 == 1 then
        terms[#terms + 1], cost = j, cost + costs[j]
      end
    end
    local mass = math.exp(base:log_mass(#terms, d) - cost)
    models[table.concat(terms, " ")], sizes[#terms], total = mass, (sizes[#terms] or 0) + mass, total + mass
  end
  for _, masses in ipairs { models, sizes } do
    for key, mass in pairs(masses) do
      masses[key] = mass / total
    end
  end
  return models, sizes
end

local function draws_as(expected, prior, d)
  local rng, count, seen = varsel.rng(5), 20000, {}
  for _ = 1, count do
    local model = table.concat(prior:draw(d, rng), " ")
    seen[model] = (seen[model] or 0) + 1
  end
  for model, probability in pairs(expected) do
    near(probability, (seen[model] or 0) / count, 4.5 * math.sqrt(probability / count), model)
  end
end

describe("by_size", function()
  it("normalises the sizes' weights and spreads each over its models", function()
    local prior = model_prior.by_size { log_weight = function(k) return 1e6 + math.log(k) end }
    near({ [0] = 0, 0.1, 0.2, 0.3, 0.4 }, prior:size_pmf(4), 1e-10)
    near(math.log(0.2 / 6), prior:log_mass(2, 4), 1e-9)
    near({ 3, 1 }, { prior:mean(4), prior:variance(4) }, 1e-9)
  end)

  it("makes a Poisson size among 100,000 terms", function()
    local poisson = model_prior.by_size {
      log_weight = function(k) return k * math.log(7) - varsel.special.log_gamma(k + 1) end,
    }
    near({ 7, 7 }, { poisson:mean(100000), poisson:variance(100000) }, 1e-9)
  end)
end)

describe("mixtures and truncation", function()
  local sparse, flat = model_prior.loss { mean = 1 }, model_prior.scott_berger()

  it("average the parts by their normalised weights", function()
    local mixed = model_prior.mixture { { 3, sparse }, { weight = 1, prior = flat } }
    for k, probability in pairs(mixed:size_pmf(9)) do
      near(0.75 * sparse:size_pmf(9)[k] + 0.025, probability, 1e-14)
    end
    near(0.75 + 0.25 * 50000, mixed:mean(100000), 1e-6)
    assert.same({ weights = { 0.75, 0.25 } }, mixed:parameters(9))
  end)

  it("condition on the size, even where the whole prior had next to no mass", function()
    near({ [0] = 0.5, 0.5, 0, 0 }, flat:truncate(1):size_pmf(3), 1e-15)
    assert.equal(-math.huge, flat:truncate(1):log_mass(2, 3))
    near(flat:size_pmf(3), flat:truncate(10):size_pmf(3), 1e-15)
    near(100000 / 100001, model_prior.uniform():truncate(1):mean(100000), 1e-10)
  end)

  it("compose again, to any depth", function()
    local prior = model_prior.mixture { { 1, flat:truncate(0) }, { 1, flat } }:truncate(1)
    near({ [0] = 5 / 6, 1 / 6, 0, 0 }, prior:size_pmf(3), 1e-15)
    for _ = 1, 100 do
      prior = model_prior.mixture { { 1, prior }, { 2, prior } }
    end
    near(1 / 6, prior:mean(3), 1e-13)
  end)

  it("refuse what has no meaning", function()
    fails(function() model_prior.mixture {} end, "at least one part")
    fails(function() model_prior.mixture { { -1, flat } } end, "the weight of part 1 = -1")
    fails(function() model_prior.mixture { { 1, flat:with_cost { x1 = 1 } } } end, "put them on the mixture")
    fails(function() model_prior.by_size({ log_weight = function(k) return math.log(k) end }):truncate(0):mean(3) end,
      "no model of size 0 or less")
  end)
end)

describe("costs", function()
  local base = model_prior.generalised_beta()

  it("multiply each model's mass by e^-loss for each term that it holds", function()
    local _, sizes = enumerate(base, { 0, 2, 0, -1, 0.5, 0 })
    local prior = base:with_cost { x2 = 2, x4 = -1, age = 0.5 }
    near(sizes, prior:size_pmf(6), 1e-14)
    near(math.log(sizes[2] / 15), prior:log_mass(2, 6), 1e-13)
  end)

  it("add up, and commute with truncation", function()
    local _, sizes = enumerate(base:truncate(2), { 3, 1, 0, 0 })
    near(sizes, base:with_cost({ x1 = 1 }):truncate(2):with_cost({ x1 = 2, x2 = 1 }):size_pmf(4), 1e-14)
  end)

  it("shift each term's log odds under a Bernoulli prior, however large d and the costs are", function()
    local prior = model_prior.loss({ c = 1 }):with_cost { a = 1000, b = -1000, c = -1 }
    local omega, d = 1 / (1 + math.exp(1)), 100000
    near((d - 3) * omega + 1.5, prior:mean(d), 1e-9 * d * omega)
    near((d - 3) * omega * (1 - omega) + 0.25, prior:variance(d), 1e-9 * d * omega)
  end)

  it("need named terms that fit among the d", function()
    fails(function() base:with_cost { 1 } end, "has no term")
    fails(function() base:with_cost { x1 = 0 / 0 } end, "the cost of x1 = NaN")
    fails(function() base:with_cost({ a = 1, b = 2 }):mean(1) end, "2 terms (a and b)", "d = 1")
  end)
end)

describe("a model prior", function()
  it("draws each model as often as its mass says", function()
    local base = model_prior.scott_berger():truncate(3)
    draws_as(enumerate(base, { 0, 0, 0, 0 }), base, 4)
    base = model_prior.scott_berger()
    draws_as(enumerate(base, { -1, 0.5, 1.5, 0 }), base:with_cost { x3 = 1.5, age = -1, sex = 0.5 }, 4)
    assert.same({}, base:with_cost({}):draw(0, varsel.rng(1)))
  end)

  it("gives its sizes as a frame", function()
    local sizes = model_prior.uniform():size_table(2)
    assert.same({ 0, 1, 2 }, sizes:column "size")
    near({ 0.25, 0.5, 0.25 }, sizes:column "probability", 1e-15)
    near({ 0.25, 0.75, 1 }, sizes:column "cumulative", 1e-15)
    near(math.log(0.25), sizes:row(2).log_mass, 1e-15)
  end)

  it("prints as the call that makes it, and cannot be changed", function()
    local prior = model_prior.loss({ c = "max_loss" }):truncate(3):with_cost { x1 = 0.5 }
    assert.equal('loss{ c = "max_loss" }:truncate(3):with_cost{ x1 = 0.5 }', tostring(prior))
    prior:parameters(5).c = 0
    near(1.2785, prior:parameters(5).c, 1e-4)
    fails(function() prior.c = 1 end, "cannot be changed")
  end)
end)

describe("hedged", function()
  it("moves a share of the mass, a twentieth by default, evenly over the sizes", function()
    local main = model_prior.bernoulli { omega = 0.1 }
    local binomial = { [0] = 0.729, 0.243, 0.027, 0.001 }
    for share, prior in pairs { [0] = main:hedged(0), [0.05] = main:hedged(), [1] = main:hedged(1) } do
      for k = 0, 3 do
        near((1 - share) * binomial[k] + share / 4, prior:size_pmf(3)[k], 1e-15)
      end
      near({ omega = 0.1, share = share }, prior:parameters(3), 1e-15)
    end
    near(0.75, main:hedged(0.5):hedged(0.5):parameters(3).share, 1e-15)
    assert.equal("bernoulli{ omega = 0.1 }:hedged(0.05)", tostring(main:hedged()))
  end)

  it("lifts an earlier truncation, and keeps costs on the whole", function()
    near(0.2 / 5, model_prior.loss():truncate(1):hedged(0.2):size_pmf(4)[4], 1e-15)
    local _, sizes = enumerate(model_prior.loss():hedged(), { 2, 0, 0 })
    near(sizes, model_prior.loss():with_cost { x1 = 2 }:hedged():size_pmf(3), 1e-14)
  end)

  it("refuses a share that is no share", function()
    for _, share in ipairs { -0.1, 1.5, "half", 0 / 0, false } do
      fails(function() model_prior.loss():hedged(share) end, "prior:hedged", "share")
    end
  end)

  it("lets the default find a truth that holds every term", function()
    local beta = {}
    for j = 1, 16 do
      beta[j] = 1
    end
    local data = varsel.simulate { n = 40, beta = beta, rng = varsel.rng(1) }.data
    local fit = varsel.select { data = data, formula = "y ~ ." }
    assert.is_true(fit:size().mean > 15)
    assert.is_true(fit:with { model_prior = model_prior.generalised_beta() }:size().mean < 12)
  end)

  it("is saved as a recipe, so that a loaded fit can take other terms", function()
    local hald = support.example "hald"
    local composed = model_prior.loss():hedged(0.3):truncate(2):with_cost { x1 = 1 }
    for _, options in ipairs { {}, { model_prior = composed } } do
      options.data, options.formula = hald, "y ~ ."
      local loaded = varsel.load_bytes(varsel.select(options):to_bytes())
      options.formula = "y ~ x1 + x2 + x4"
      near(varsel.select(options):inclusion(), loaded:with { formula = options.formula }:inclusion(), 1e-14)
    end
  end)

  it("is what a simulation draws from when it is given no model prior", function()
    for seed = 1, 30 do
      local options = { n = 20, d = 12, coef_prior = varsel.coef_prior.g(), rng = varsel.rng(seed) }
      local unnamed = varsel.simulate(options).beta
      options.model_prior, options.rng = model_prior.generalised_beta():hedged(), varsel.rng(seed)
      assert.same(varsel.simulate(options).beta, unnamed)
    end
  end)
end)
