-- Expected values are mpmath's, at 50 digits or more.

local support = require "spec.support"
local special = require("varsel").special

-- Each case is the arguments, then the value. The tolerance is relative for values beyond 1.
local function agrees(f, cases, tolerance)
  for _, case in ipairs(cases) do
    local expected, actual = case[#case], f(table.unpack(case, 1, #case - 1))
    support.near(expected, actual, tolerance * math.max(1, math.abs(expected)), table.concat(case, " "))
  end
end

describe("varsel.special", function()
  it("has log_gamma", function()
    agrees(special.log_gamma, {
      { 1e-300, 690.77552789821371 }, { 0.5, 0.57236494292470009 }, { 1.5, -0.12078223763524522 },
      { 10, 12.80182748008147 }, { 1e6, 12815504.569147612 },
    }, 1e-15)
  end)

  it("keeps log_beta accurate where three log-gammas would cancel", function()
    agrees(special.log_beta, {
      { 0.5, 0.5, 1.1447298858494002 }, { 1e-8, 3, 18.420680728952366 }, { 9.999, 9.999, -13.734791681605336 },
      { 9.999, 10, -13.73551042868422 }, { 10, 10, -13.736229227036555 }, { 0.25, 1e7, -2.7415013786665024 },
      { 3, 1e15, -102.92318200417211 }, { 1e15, 15, -492.8904247409217 }, { 1e7, 1e7, -13862950.404734596 },
      { 1e12, 3e12, -2249340578487.9861 }, { 1e-100, 1e20, 230.25850929940457 },
    }, 2e-15)
  end)

  it("gives the logs of Pascal's triangle", function()
    local row = { [0] = 1 }
    for n = 1, 60 do
      for k = n, 1, -1 do
        row[k] = (row[k] or 0) + row[k - 1]
      end
      for k = 0, n do
        support.near(math.log(row[k]), special.log_choose(n, k), 5e-14)
      end
    end
    assert.equal(-math.huge, special.log_choose(3, 4))
  end)

  it("has log_incomplete_beta on both sides of each change of method", function()
    agrees(special.log_incomplete_beta, {
      { 0.5, 1, 1, -0.69314718055994531 }, { 0.3, 2.5, 4, -4.6296826574245982 }, { 1e-200, 2, 3, -921.72718437817822 },
      { 0.41176, 2.5, 4, -4.1328880484693597 }, { 0.41177, 2.5, 4, -4.1328545125729708 },
      { 0.5, 26, 6, -24.551272923100945 }, { 0.5, 6, 26, -15.301222689758953 },
      { 0.5, 1, 100001, -11.512935464920229 }, { 0.5, 100001, 1, -69326.924138640011 },
      { 0.5, 50001, 50001, -69320.941882054881 }, { 0.499, 1e6, 1e6, -1386306.0614590981 },
      { 0.501, 1e6, 1e6, -1386300.0057045099 }, { 1e-7, 0.5, 1e7, -7.6578261791381028 },
      { 3e-5, 0.5, 1e5, -5.1985051166271978 }, { 0.9, 3, 1e-10, -0.0024178277519153995 },
      { 0.999999, 40, 0.999, -3.6846405242758701 }, { 0.999999, 40, 1, -3.6889194541339375 },
      { 0.99, 1e-9, 1e-9, 20.723265841541531 }, { 0.2, 1e-9, 5, 20.723265834646707 },
      { 0.9, 0.5, 0.5, 0.91552705826828506 },
    }, 1e-14)
    assert.equal(-math.huge, special.log_incomplete_beta(0, 2, 3))
    support.near(math.log(1 / 12), special.log_incomplete_beta(1, 2, 3), 1e-15)
    support.near(special.log_beta(1e12, 1e12) - math.log(2), special.log_incomplete_beta(0.5, 1e12, 1e12), 1e-3)
  end)

  it("has lambert_w from its branch point to the largest double", function()
    agrees(special.lambert_w, {
      { -0.3678794411714, -0.99999952021040449 }, { -0.36781, -0.98069482240106663 },
      { -0.3678, -0.97936071495783052 }, { -0.3, -0.48940222718021493 }, { -0.19, -0.24202756900151874 },
      { -0.18, -0.22553980315892084 }, { 0, 0 }, { 1, 0.56714329040978387 }, { 10, 1.7455280027406994 },
      { 1e10, 20.028685413304951 }, { 1e308, 702.64136203410681 }, { -math.exp(-1), -1 },
    }, 2e-14)
    support.near(-1.0000000001e-10, special.lambert_w(-1e-10), 1e-25)
  end)

  it("refuses arguments outside a function's domain", function()
    support.fails(function() special.lambert_w(-1) end, "varsel.special.lambert_w", "x = -1", "at least -0.367879")
    support.fails(function() special.log_beta(0, 1) end, "a = 0", "above 0")
    support.fails(function() special.log_incomplete_beta(1.5, 1, 1) end, "x = 1.5", "at most 1")
    support.fails(function() special.log_gamma(0 / 0) end, "x = NaN")
  end)
end)
