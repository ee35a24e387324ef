local varsel = require "varsel"

local function said(fit, field)
  return table.concat(fit:diagnostics()[field], "\n")
end

local function poisson_draw(rng, mean)
  local count, time = 0, -math.log(rng:uniform())
  while time < mean do
    count = count + 1
    time = time - math.log(rng:uniform())
  end
  return count
end

describe("the doubt about dispersion", function()
  -- In two groups, with means 10 and 100, Pearson's statistic is (2 * 81 + 2 * 25) / 10 + (2 * 900 + 2 * 100) / 100.
  local x, y = { 0, 0, 0, 0, 1, 1, 1, 1 }, { 1, 19, 5, 15, 70, 130, 90, 110 }

  it("gives Pearson's statistic over its degrees of freedom, and a remedy that works", function()
    local fit = varsel.select { x = x, y = y, family = "poisson" }
    assert.matches(("%.1f times"):format(41.2 / 6), said(fit, "doubts"), nil, true)
    assert.matches('family = "negative_binomial"', said(fit, "doubts"), nil, true)
    local remedied = fit:with { family = "negative_binomial" }
    assert.same(varsel.select { x = x, y = y, family = "negative_binomial" }:inclusion(), remedied:inclusion())
    assert.equal("", said(remedied, "doubts"))
  end)

  it("counts a weight as so many rows", function()
    local fit = varsel.select { x = x, y = y, family = "poisson", weights = { 3, 3, 3, 3, 3, 3, 3, 3 } }
    assert.matches(("%.1f times"):format(3 * 41.2 / 22), said(fit, "doubts"), nil, true)
  end)

  it("is raised for binomial counts, but not for single trials with weights", function()
    local data = { hits = { 2, 18, 4, 16, 0 }, misses = { 18, 2, 16, 4, 0 }, x = { 1, 1, 2, 2, 3 } }
    local fit = varsel.select { data = data, formula = "cbind(hits, misses) ~ x" }
    assert.matches(("%.0f times"):format((2 * 64 + 2 * 36) / 5 / 3), said(fit, "doubts"), nil, true)
    local weighted = varsel.select { x = { 1, 1, 2, 2 }, y = { 0, 1, 0, 1 }, weights = { 90, 10, 30, 70 } }
    assert.equal("", said(weighted, "doubts"))
  end)

  it("is not raised by Poisson counts, rare or common", function()
    local rng = varsel.rng(4)
    for _, mean in ipairs { 0.05, 0.5, 20 } do
      for _ = 1, 5 do
        local column, counts = {}, {}
        for i = 1, 200 do
          column[i] = rng:normal()
          counts[i] = poisson_draw(rng, mean * math.exp(column[i] / 2))
        end
        assert.equal("", said(varsel.select { x = column, y = counts, family = "poisson" }, "doubts"))
      end
    end
  end)
end)

describe("the note on separation", function()
  it("comes with complete and quasi-complete separation, and not with overlap", function()
    local y = { 0, 0, 0, 0, 0, 1, 1, 1, 1, 1 }
    assert.matches("separates", said(varsel.select { x = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 }, y = y }, "notes"))
    assert.matches("separates", said(varsel.select { x = { 1, 2, 3, 4, 5, 5, 7, 8, 9, 10 }, y = y }, "notes"))
    assert.equal("", said(varsel.select { x = { 1, 2, 3, 4, 6, 5, 7, 8, 9, 10 }, y = y }, "notes"))
  end)

  it("comes with a group that has no counts", function()
    local fit = varsel.select { x = { 0, 0, 0, 1, 1, 1 }, y = { 0, 0, 0, 4, 5, 6 }, family = "poisson" }
    assert.matches("separates some counts of 0", said(fit, "notes"))
  end)
end)

describe("a printed fit and its report", function()
  it("name the family and the success", function()
    local data = { y = { "ill", "well", "ill", "well", "well" }, x = { 1, 2, 3, 4, 5 } }
    local fit = varsel.select { data = data, formula = "y ~ x" }
    assert.matches('binomial; a success is "well"', tostring(fit), nil, true)
    assert.matches("binomial; a success is [^<]*well", fit:report())
  end)
end)
