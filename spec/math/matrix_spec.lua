local varsel = require "varsel"
local support = require "spec.support"

local matrix, near, fails = varsel.matrix, support.near, support.fails

local function filled(n, d, value)
  local result = matrix(n, d)
  for i = 1, n do
    for j = 1, d do
      result:set(i, j, value(i, j))
    end
  end
  return result
end

local function noise(n, d)
  return filled(n, d, function()
    return math.random() - 0.5
  end)
end

-- The first d vectors of the discrete sine basis, which is orthonormal.
local function sines(n, d)
  return filled(n, d, function(i, j)
    return math.sqrt(2 / (n + 1)) * math.sin(math.pi * i * j / (n + 1))
  end)
end

describe("a matrix", function()
  local a
  before_each(function()
    math.randomseed(1)
    a = matrix { { 1, 2, 3 }, { 4, 5, 6 } }
  end)

  it("gives back its shape, values, rows and columns", function()
    assert.same({ 2, 3 }, a:shape())
    assert.same({ 2, 3 }, { a:shape().rows, a:shape().columns })
    assert.equal(6, a:get(2, 3))
    assert.same({ 2, 5 }, a:column(2))
    assert.same({ 4, 5, 6 }, a:row(2))
    assert.same({ { 1, 4 }, { 2, 5 }, { 3, 6 } }, a:transpose():to_table())
  end)

  it("starts as zeros, or as one column from a list of numbers", function()
    assert.same({ { 0, 0 } }, matrix(1, 2):to_table())
    assert.same({ { 7 }, { 8 } }, matrix { 7, 8 }:to_table())
    assert.same({ {}, {} }, matrix(2, 0):to_table())
    assert.same({ { 0 }, { 0 } }, (matrix(2, 0) * matrix(0, 1)):to_table())
  end)

  it("packs its doubles column after column", function()
    local bytes = string.pack("dddddd", 1, 4, 2, 5, 3, 6)
    assert.equal(bytes, a:to_bytes())
    assert.same(a:to_table(), varsel.matrix_from_bytes(bytes, 2, 3):to_table())
  end)

  it("changes without changing its copy", function()
    local copy = a:copy()
    a:set(1, 1, 9)
    assert.same({ 9, 1 }, { a:get(1, 1), copy:get(1, 1) })
  end)

  it("does arithmetic with matrices and numbers", function()
    assert.same({ { 3, 6, 9 }, { 12, 15, 18 } }, (a + 2 * a):to_table())
    assert.same({ { 9, 8, 7 }, { 6, 5, 4 } }, (10 - a):to_table())
    assert.same({ { -0.5, -1, -1.5 }, { -2, -2.5, -3 } }, (-a / 2):to_table())
    assert.same({ { 14, 32 }, { 32, 77 } }, (a * a:transpose()):to_table())
    assert.same({ 6, 15 }, a * { 1, 1, 1 })
  end)

  it("multiplies and transposes across the edges of its tiles", function()
    local basis = sines(1100, 20)
    local identity = filled(20, 20, function(i, j)
      return i == j and 1 or 0
    end)
    near(identity:to_table(), (basis:transpose() * basis):to_table(), 1e-13)
    near(basis:column(20), ((basis * basis:transpose()) * basis):column(20), 1e-13)
  end)

  it("solves a square system, whatever the units of its rows or columns", function()
    near({ 1, 2 }, matrix { { 1e-20, 1e-20 }, { 1, 2 } }:solve { 3e-20, 5 }, 1e-14)
    near({ 1, 2 }, matrix { { 0, 1 }, { 2, 3 } }:solve { 2, 8 }, 1e-14)
    local x = matrix { { 1e150, 1e-150 }, { 2e150, 3e-150 } }:solve { 3, 8 }
    near({ 1, 2 }, { x[1] * 1e150, x[2] * 1e-150 }, 1e-14)
    local square, solution = noise(70, 70), noise(70, 3)
    near(solution:to_table(), square:solve(square * solution):to_table(), 1e-10)
  end)

  it("leaves least-squares residuals orthogonal to its columns", function()
    local x, y = noise(1300, 37), noise(1300, 2)
    near(matrix(37, 2):to_table(), (x:transpose() * (y - x * x:solve(y))):to_table(), 1e-12)
  end)

  it("has the singular values that it was built from", function()
    for _, shape in ipairs { { 1, 1 }, { 40, 40 }, { 600, 23 } } do
      local n, d = table.unpack(shape)
      local values = {}
      local scales = filled(d, d, function(i, j)
        values[j] = 1 / j
        return i == j and 1 / j or 0
      end)
      local built = sines(n, d) * scales * sines(d, d)
      near(values, built:singular_values(), 1e-13)
      near(values, built:transpose():singular_values(), 1e-13)
    end
  end)

  it("prints its shape and its first values", function()
    assert.equal("2 x 2 matrix\n  1.5  -20\n    3    4", tostring(matrix { { 1.5, -20 }, { 3, 4 } }))
    assert.matches("^1000 x 50 matrix\n.*0  %.%.%.\n  %.%.%. 990 more rows$", tostring(matrix(1000, 50)))
  end)

  it("states both shapes when they do not fit", function()
    fails(function() return (a * a) end, "2 x 3 matrix by a 2 x 3")
    fails(function() return (a + a:transpose()) end, "2 x 3 and 3 x 2")
    fails(function() matrix(2, 2):solve { 1, 2, 3 } end, "2 x 2", "3 x 1")
    fails(function() a:solve { 1, 2 } end, "2 x 3", "at least as many rows")
  end)

  it("names the value at fault", function()
    fails(function() matrix { { 1, 2 }, { 3 } } end, "varsel.matrix: rows[2] has 1 value, but rows[1] has 2")
    fails(function() matrix { { 1, "2" } } end, 'rows[1][2] = "2"')
    fails(function() a:get(3, 1) end, "matrix:get: i = 3", "at most 2")
    fails(function() a.get(1, 1) end, "colon")
    fails(function() matrix(1 << 30, 1 << 30) end, "too large")
    fails(function() varsel.matrix_from_bytes("abc", 1, 1) end, "takes 8 bytes", "has 3")
    fails(function() matrix { { 1, 0 / 0 } }:singular_values() end, "NaN in row 1, column 2")
  end)

  it("refuses to solve a singular system", function()
    fails(function() matrix { { 1, 2, 3 }, { 4, 5, 6 }, { 7, 8, 9 } }:solve { 1, 2, 4 } end, "singular")
    fails(function() matrix(2, 2):solve { 1, 2 } end, "singular")
    local dependent = noise(3000, 4) * noise(4, 5)
    fails(function() dependent:solve(noise(3000, 1)) end, "singular")
  end)
end)
