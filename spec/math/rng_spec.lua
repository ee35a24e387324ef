local support = require "spec.support"
local varsel = require "varsel"

local DRAWS = 40000

local function mean_of(draw)
  local sum = 0
  for _ = 1, DRAWS do
    sum = sum + draw()
  end
  return sum / DRAWS
end

-- The mean of the draws lies within 4.5 standard errors of what it should be.
local function averages(expected, variance, draw)
  support.near(expected, mean_of(draw), 4.5 * math.sqrt(variance / DRAWS))
end

describe("varsel.rng", function()
  it("repeats under a seed, whatever other generators do", function()
    local first, second, other = varsel.rng(7), varsel.rng(7), varsel.rng(8)
    for _ = 1, 10 do
      local value = first:uniform()
      assert.not_equal(value, other:uniform())
      assert.equal(value, second:uniform())
    end
  end)

  it("draws uniform and normal numbers with the right moments", function()
    local rng = varsel.rng(1)
    averages(1 / 2, 1 / 12, function() return rng:uniform() end)
    averages(4, 3, function() return rng:uniform(1, 7) end)
    averages(5, 4, function() return rng:normal(5, 2) end)
    averages(1, 2, function() return rng:normal() ^ 2 end)
    averages(3, 96, function() return rng:normal() ^ 4 end)
  end)

  it("draws whole numbers evenly, both ends included", function()
    local rng = varsel.rng(2)
    for _, face in ipairs { -1, 0, 1 } do
      averages(1 / 3, 2 / 9, function() return rng:integer(-1, 1) == face and 1 or 0 end)
    end
    assert.equal(5, rng:integer(5, 5))
    averages(1 / 2, 1 / 4, function() return rng:integer(math.mininteger, math.maxinteger) < 0 and 1 or 0 end)
  end)

  it("draws every permutation equally often", function()
    local rng, shares = varsel.rng(3), {}
    for _ = 1, DRAWS do
      local order = table.concat(rng:permutation(3))
      shares[order] = (shares[order] or 0) + 6 / DRAWS
    end
    support.near({ ["123"] = 1, ["132"] = 1, ["213"] = 1, ["231"] = 1, ["312"] = 1, ["321"] = 1 }, shares, 0.05)
    assert.same({}, rng:permutation(0))
  end)

  it("refuses what it cannot draw", function()
    support.fails(function() varsel.rng(1.5) end, "varsel.rng", "seed = 1.5")
    support.fails(function() varsel.rng(1):integer(3, 2) end, "high = 2", "at least 3")
    support.fails(function() varsel.rng(1):permutation(1e12) end, "at most 10000000")
  end)
end)
