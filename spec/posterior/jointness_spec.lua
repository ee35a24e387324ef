local helpers = require "spec.posterior.helpers"
local support = require "spec.support"
local varsel = require "varsel"

local fails, near = support.fails, support.near

-- Each pair's row, from the sum over every model.
local function compare_with_models(fit)
  local models, pairs_found = fit:top(1 << #fit:terms()), fit:jointness()
  assert.equal(#fit:terms() * (#fit:terms() - 1) // 2, pairs_found:rows())
  pairs_found:filter(function(row)
    local cells = { 0, 0, 0, 0 }
    for _, model in ipairs(models) do
      local cell = 1
      for _, term in ipairs(model.terms) do
        cell = cell + (term == row.first and 1 or term == row.second and 2 or 0)
      end
      cells[cell] = cells[cell] + model.probability
    end
    local neither, first, second, both = table.unpack(cells)
    local where = row.first .. " " .. row.second
    assert.equal("exact", row.method)
    near(both, row.joint, 1e-8, where)
    near(math.log(both / (first + second)), math.log(row.ley_steel), 2e-3, where)
    near(math.log(both * neither / (first * second)), row.doppelhofer_weeks, 2e-3, where)
  end)
end

describe("fit:jointness", function()
  it("is exact after an exact search", function()
    compare_with_models(helpers.fit "hald")
    compare_with_models(helpers.fit("hald", { coef_prior = helpers.COEF_PRIORS.fbf }))
    compare_with_models(helpers.birthwt { model_prior = varsel.model_prior.loss():with_cost { ht = 2 } })
  end)

  it("keeps the odds ratio of terms that are all but certain", function()
    local data = varsel.simulate({ n = 150, d = 4, beta = { 1, 1, 1 }, correlation = 0.3 }).data
    local fit = varsel.select { data = data, formula = "y ~ .", search = varsel.search.exact { tolerance = 0 } }
    assert.is_true(fit:inclusion().x1 > 1 - 1e-12)
    compare_with_models(fit)
  end)

  it("is infinite where heredity or a duplicate empties a cell", function()
    local nested = helpers.fit("birthwt", { formula = "bwt ~ smoke * lwt" })
    compare_with_models(nested)
    assert.equal(math.huge, nested:jointness({ terms = { "smoke", "smoke:lwt" } }):row(1).doppelhofer_weeks)
    local twice = varsel.select { data = helpers.hard "duplicate_column", formula = "y ~ ." }
    local row = twice:jointness({ terms = { "x1", "x2" } }):row(1)
    near({ 0, 0, -math.huge }, { row.joint, row.ley_steel, row.doppelhofer_weeks }, 1e-12)
  end)

  it("takes the 10 most probable terms, or those named, in their order", function()
    local fit = helpers.fit "uscrime"
    assert.equal(45, fit:jointness():rows())
    local named = fit:jointness { terms = { "Po2", "Po1", "Ed" }, measure = "ley_steel" }
    assert.same({ "first", "second", "joint", "ley_steel", "method" }, named:names())
    assert.same({ { "Po2", "Po2", "Po1" }, { "Po1", "Ed", "Ed" } }, { named:column "first", named:column "second" })
    assert.equal(0, fit:jointness({ terms = "Ed" }):rows())
    fails(function() fit:jointness { terms = { "Ed", "Pob" } } end, "did you mean")
    fails(function() fit:jointness { measure = "ley" } end, "measure", '"ley_steel"')
    fails(function() helpers.birthwt({}):jointness { terms = { "ht", "lwt" } } end, "always")
  end)
end)
