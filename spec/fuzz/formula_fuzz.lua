-- Any formula is refused or fitted; and a fit's terms have probabilities.

local varsel = require "varsel"

local rng = varsel.rng(1)
local columns = { y = {}, a = {}, b = {}, g = {}, ["x y"] = {} }
for i = 1, 24 do
  columns.y[i], columns.a[i], columns.b[i] = rng:normal(), rng:uniform(), i == 5 and 0 / 0 or i % 2
  columns.g[i], columns["x y"][i] = ({ "p", "q", "r" })[i % 3 + 1], i
end
local data = varsel.frame(columns)

-- With one term at most, the time goes to the formula and not to the search.
local settings = {
  data = data,
  model_prior = varsel.model_prior.uniform():truncate(1),
  coef_prior = varsel.coef_prior.bic(),
}

return {
  seeds = {
    "y ~ .",
    "y ~ (a + b + g)^2 - a:b + 1",
    "exp(y) ~ a * g + log(`x y`) + sqrt(a):factor(b)",
    "y ~ I(-a^2 / (b + 1e-3) - 2 * abs(a)) + g:b + . - `x y`",
    "y ~ g/poly(a, 2) + ns(`x y`, df = 3) %in% b + (a + b)**2 + poly(b, degree = 2, raw = TRUE)",
    "y ~ ns(a, knots = c(0.3, 0.6), Boundary.knots = c(0, 1)) + I(a >= 0.5 & !(g == 'p')) + I(g %in% c('q', 2))",
  },
  run = function(bytes, try)
    settings.formula, settings.always = bytes:match "^([^|]*)|(.*)$"
    settings.formula = settings.formula or bytes
    local fit = try(varsel.select, settings)
    for term, probability in pairs(fit and fit:inclusion() or {}) do
      assert(probability >= 0 and probability <= 1 + 1e-9, term)
    end
  end,
}
