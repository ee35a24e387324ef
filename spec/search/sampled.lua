-- What the specs of the samplers share: made-up data, and the comparison with an exact search.

local assert = require "luassert"
local varsel = require "varsel"

local sampled = { METHODS = { "tempered", "gibbs", "metropolis" } }

-- x and y for select, from rows of d standard normals. `shape` may change a row, and returns y.
function sampled.data(n, d, shape, seed)
  local rng, x, y = varsel.rng(seed or 1), {}, {}
  for i = 1, n do
    x[i] = {}
    for j = 1, d do
      x[i][j] = rng:normal()
    end
    y[i] = shape(x[i], rng)
  end
  return { x = varsel.matrix(x), y = y }
end

function sampled.select(...)
  local options = {}
  for _, more in ipairs { ... } do
    for name, value in pairs(more) do
      options[name] = value
    end
  end
  return varsel.select(options)
end

-- Every inclusion probability is within five of its own standard errors, and a little more for the
-- rare terms whose errors are themselves uncertain.
function sampled.agrees(expected, fit)
  local inclusion, errors = fit:inclusion(), fit:inclusion_error()
  assert(fit:diagnostics().converged, "not converged")
  for term, probability in pairs(expected) do
    assert(math.abs(inclusion[term] - probability) <= 5 * errors[term] + 0.002,
      ("%s: %s is %.4f +- %.4f, not %.4f")
        :format(fit:diagnostics().method, term, inclusion[term], errors[term], probability))
  end
end

-- Each sampler gives the exact search's inclusion probabilities, sizes and best probability.
function sampled.all_agree(options, settings)
  local exact = sampled.select(options, { search = varsel.search.exact() })
  for _, method in ipairs(sampled.METHODS) do
    local fit = sampled.select(options, { search = varsel.search[method](settings or { precision = 0.01 }) })
    sampled.agrees(exact:inclusion(), fit)
    for size, probability in pairs(exact:size().pmf) do
      assert.is_near(probability, fit:size().pmf[size], 0.04)
    end
    assert.is_near(1, fit:best().probability / exact:best().probability, 0.08)
  end
end

return sampled
