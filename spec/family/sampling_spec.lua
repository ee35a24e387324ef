local problems = require "spec.family.many_terms"
local sampled = require "spec.search.sampled"
local varsel = require "varsel"

describe("sampling in brief subsets of many terms", function()
  for _, name in ipairs { "factors", "heredity", "separation", "near copies", "dilution" } do
    it("agrees with the exact search: " .. name, function()
      local options = problems[name]()
      local exact = sampled.select(options, { search = varsel.search.exact() })
      local fit = sampled.select(options, { search = varsel.search.tempered { precision = 0.02 } })
      sampled.agrees(exact:inclusion(), fit)
    end)
  end

  it("gives the same bits on any number of threads", function()
    local options = problems["near copies"]()
    options.search = varsel.search.tempered { iterations = 400 }
    local alone = sampled.select(options, { threads = 1 })
    local together = sampled.select(options, { threads = 3 })
    assert.same(alone:inclusion(), together:inclusion())
    assert.same(alone:inclusion_error(), together:inclusion_error())
  end)
end)
