local support = require "spec.support"
local varsel = require "varsel"

local fails, near = support.fails, support.near

local birthwt = support.example("birthwt", { categorical = "race" })
local data = varsel.frame {
  y = birthwt:column "bwt",
  x = birthwt:column "age",
  z = birthwt:column "lwt",
  w = birthwt:column "ftv",
  g = birthwt:column "race",
}

local function fit(formula, options)
  local settings = { data = data, formula = formula, model_prior = varsel.model_prior.uniform() }
  for key, value in pairs(options or {}) do
    settings[key] = value
  end
  return (varsel.select(settings))
end

-- The terms that every model with mass holds beside the given one, in byte order.
local function needs(result, term)
  local models, holding = 0, {}
  for _, model in ipairs(result:top(1 << #result:terms())) do
    local held = {}
    for _, name in ipairs(model.terms) do
      held[name] = true
    end
    if held[term] then
      models = models + 1
      for name in pairs(held) do
        holding[name] = (holding[name] or 0) + 1
      end
    end
  end
  assert.is_true(models > 0, term .. " is in no model")
  local needed = {}
  for name, count in pairs(holding) do
    if name ~= term and count == models then
      needed[#needed + 1] = name
    end
  end
  table.sort(needed)
  return needed
end

describe("a power or a product", function()
  for _, case in ipairs {
    { "x + I(x^2) + z", "I(x^2)", { "x" } },
    { "I(x^3) + I(x^2) + x", "I(x^3)", { "I(x^2)", "x" } },
    { "I(x^3) + x", "I(x^3)", { "x" } },
    { "I(x * x) + x", "I(x * x)", { "x" } },
    { "I(x * z) + x + z + w", "I(x * z)", { "x", "z" } },
    { "I(x^2 * z) + x * z + I(z^2)", "I(x^2 * z)", { "x", "x:z", "z" } },
    { "x:z:w + I(x * z) + w", "x:z:w", { "I(x * z)", "w" } },
    { "I(x^2):g + x:g + I(x^2) + g + x", "I(x^2):g", { "I(x^2)", "g", "g:x", "x" } },
    { "x + x:I(x^2) + I(x^2)", "x:I(x^2)", { "I(x^2)", "x" } },
    { "x + I(-(x - 20)^(1 + 1)/sqrt(2))", "I(-(x - 20)^(1 + 1)/sqrt(2))", { "x" } },
    { "I(x/10 - 2) + I(x * (1 - x))", "I(x * (1 - x))", { "I(x/10 - 2)" } },
    { "x + log(x) + I(log(x)^2)", "I(log(x)^2)", { "log(x)" } },
    { "x + z + I((x - z)^2)", "I((x - z)^2)", { "x", "z" } },
    { "x + z + I(x - z) + I((x - z)^2)", "I((x - z)^2)", { "I(x - z)" } },
    { "x + I(x/z) + I((x/z)^2)", "I((x/z)^2)", { "I(x/z)" } },
    { "x + I(x - 1) + I(x^2)", "I(x^2)", { "x" } },
    { "x + z + I(x/z)", "I(x/z)", {} },
    { "x + I(x^0.5)", "I(x^0.5)", {} },
    { "x + I(x + z)", "I(x + z)", {} },
    { "x + log(x^2)", "log(x^2)", {} },
  } do
    local formula, term, parents = table.unpack(case)
    it(("%s in %s needs {%s}"):format(term, formula, table.concat(parents, ", ")), function()
      assert.same(parents, needs(fit("y ~ " .. formula), term))
    end)
  end

  it("keeps its place before its parents, in a saved fit too", function()
    local result = fit "y ~ I(x^3) + I(x^2) + x"
    assert.same({ "I(x^3)", "I(x^2)", "x" }, result:terms())
    local four_models = { x = 3 / 4, ["I(x^2)"] = 2 / 4, ["I(x^3)"] = 1 / 4 }
    near(four_models, result:prior().inclusion, 1e-12)
    near(four_models, varsel.load_bytes(result:to_bytes()):prior().inclusion, 1e-12)
  end)

  it("needs one nearest parent under weak heredity, and none without heredity", function()
    local weak = fit("y ~ I(x^2) * z + x * z", { heredity = "weak" })
    assert.same({ "x" }, needs(weak, "I(x^2)"))
    assert.equal(0, weak:model({ "x", "z", "I(x^2):z" }).probability)
    assert.is_true(weak:model({ "z", "z:x", "I(x^2):z" }).probability > 0)
    assert.same({}, needs(fit("y ~ x + I(x^2)", { heredity = "none" }), "I(x^2)"))
  end)

  it("is refused past a limit", function()
    fails(function() fit "y ~ I((x^60)^2)" end, "degree", "limit of 100")
    fails(function() fit "y ~ I(x^20 * z^20 * w^20 * log(x)^20)" end, "limit of 100,000 products")
  end)
end)

describe("a term in always", function()
  it("brings its parents under strong heredity, and says so", function()
    local result = fit("y ~ x * z + w", { always = "x:z" })
    assert.same({ "w" }, result:terms())
    near(fit("y ~ w", { always = "x * z" }):inclusion(), result:inclusion(), 1e-12)
    assert.matches("strong heredity: x and z.", tostring(result):gsub("%s+", " "), nil, true)
    assert.same({ "z" }, fit("y ~ x + I(x^2) + z", { always = "I(x^3)" }):terms())
    assert.same({}, fit("y ~ x * g", { always = "x:g" }):terms())
  end)

  it("brings none under another heredity, nor any that the formula lacks", function()
    assert.same({ "x", "z" }, fit("y ~ x * z", { always = "x:z", heredity = "weak" }):terms())
    assert.same({ "x", "z" }, fit("y ~ x * z", { always = "x:z", heredity = "none" }):terms())
    near(fit("y ~ w", { always = { "x", "x:z" } }):inclusion(), fit("y ~ w + x", { always = "x:z" }):inclusion(), 1e-12)
  end)

  it("stands in for a numeric parent that it holds", function()
    local treated = data:with("treated", function(row)
      return row.g == "2"
    end)
    local absorbed = fit("y ~ treated * x", { data = treated, always = "g" }):inclusion()
    local written = fit("y ~ x + treated:x", { data = treated, always = "g" }):inclusion()
    near(written["x:treated"], absorbed["treated:x"], 1e-12)
    assert.is_true(absorbed["treated:x"] > 0)
  end)
end)
