local statistics = require "spec.summary.statistics"
local support = require "spec.support"
local varsel = require "varsel"

local near, fails = support.near, support.fails
local z_scores = varsel.summary.z_scores

local function inclusion(options)
  return varsel.select { summary = z_scores(options) }:inclusion()
end

describe("a summary's inputs", function()
  local Z, R = { 4.125, 2.5, -1.25 }, { { 1, 0.5, 0.125 }, { 0.5, 1, -0.25 }, { 0.125, -0.25, 1 } }
  local NAMES = { "a", "b", "c" }
  local expected = inclusion { z = Z, correlation = R, n = 100, names = NAMES }
  local csv = varsel.parse_csv

  local vectors = {
    ["a table by name"] = { c = -1.25, a = 4.125, b = 2.5 },
    ["a column beside names"] = csv "snp,value\nb,2.5\nc,-1.25\na,4.125\n",
    ["a column named z"] = csv "snp,p,Z\nb,0.1,2.5\nc,0.2,-1.25\na,0.3,4.125\n",
    ["one row"] = csv "c,b,a\n-1.25,2.5,4.125\n",
  }
  local matrices = {
    ["R's write.csv"] = csv '"","c","a","b"\n"c",1,0.125,-0.25\n"a",0.125,1,0.5\n"b",-0.25,0.5,1\n',
    ["a header alone"] = csv "c,a,b\n1,0.125,-0.25\n0.125,1,0.5\n-0.25,0.5,1\n",
    ["rows in another order"] = csv "snp,c,a,b\na,0.125,1,0.5\nb,-0.25,0.5,1\nc,1,0.125,-0.25\n",
    ["more variables"] = csv "d,c,a,b\n1,0,0,0\n0,1,0.125,-0.25\n0,0.125,1,0.5\n0,-0.25,0.5,1\n",
    ["tables by name"] = {
      a = { a = 1, b = 0.5, c = 0.125 }, b = { a = 0.5, b = 1, c = -0.25 }, c = { a = 0.125, b = -0.25, c = 1 },
    },
  }

  it("are matched by name", function()
    for _, z in pairs(vectors) do
      near(expected, inclusion { z = z, correlation = R, n = 100, names = NAMES }, 1e-12)
      for _, correlation in pairs(matrices) do
        near(expected, inclusion { z = z, correlation = correlation, n = 100 }, 1e-12)
      end
    end
  end)

  it("are taken in order where they have no names", function()
    local headless = csv("1 0.5 0.125\n0.5 1 -0.25\n0.125 -0.25 1\n", { header = false })
    local counted = csv ",0,1,2\n0,1,0.5,0.125\n1,0.5,1,-0.25\n2,0.125,-0.25,1\n"
    for _, correlation in ipairs { headless, counted, varsel.matrix(R), matrices["a header alone"] } do
      near(expected, inclusion { z = varsel.matrix(Z), correlation = correlation, n = 100, names = NAMES }, 1e-12)
    end
    assert.same({ "x1", "x2", "x3" }, z_scores { z = Z, correlation = R, n = 100 }:names())
  end)

  it("are refused, naming the cause", function()
    local function refused(z, correlation, ...)
      fails(function() z_scores { z = z, correlation = correlation, n = 100 } end, ...)
    end
    refused({ a = 1, e = 2 }, matrices["a header alone"], 'correlation has no variable "e"')
    refused({ a = 1, b = 2, c = 3 }, R, "give the order as names")
    refused({ 1, 2 }, R, "correlation is for 3 variables, but there are 2")
    refused(Z, { { 1, 0 }, { 0, 1 }, { 0, 0 } }, "3 x 2 matrix", "square")
    refused(csv "snp,z\na,1\na,2\n", { { 1, 0 }, { 0, 1 } }, '"a" twice')
    refused({ 1, 0 / 0 }, { { 1, 0 }, { 0, 1 } }, '"x2"', "finite")
    refused({ 1, 1 }, { { 1, 0 / 0 }, { 0.5, 1 } }, '"x1" and "x2"', "finite")
    refused({ 1, 1 }, { { 1, 0.4 }, { 0.5, 1 } }, "not symmetric", '0.4 for "x1" and "x2"')
    refused({ 1, 1 }, { { 1, 1.2 }, { 1.2, 1 } }, "beyond 1")
    refused({ 1, 1 }, { { 4, 1 }, { 1, 4 } }, "4 on its diagonal")
    refused(Z, { { 1, 0.9, 0.9 }, { 0.9, 1, -0.9 }, { 0.9, -0.9, 1 } }, "not positive semidefinite")
    refused({ 1, 1, 1 }, { { 1, 1, 1 }, { 1, 1, 0.2 }, { 1, 0.2, 1 } }, "not positive semidefinite")
    fails(function() z_scores { z = Z, correlation = R, n = 3 } end, "rank above 2")
    fails(function()
      varsel.summary.estimates { estimate = { 1, 2 }, covariance = { { 1, 1 }, { 1, 1 } }, n = 9 }
    end, "singular", '"x2"')
    fails(function()
      varsel.summary.cross_products { xtx = { { 1, 0 }, { 0, 1 } }, xty = { 0.1, 3 }, yty = 4, n = 90 }
    end, "contradicts", '"x2"')
    fails(function() varsel.select { summary = { z = Z } } end, "varsel.summary.z_scores")
  end)
end)

describe("files of association results", function()
  local function fitted(z, correlation)
    local read = { header = true }
    return inclusion { z = varsel.parse_csv(z), correlation = varsel.parse_csv(correlation, read), n = 2000 }
  end

  local function expected(names)
    return inclusion { z = { 5.1, 2.5 }, correlation = { { 1, 0.5 }, { 0.5, 1 } }, n = 2000, names = names }
  end

  it("are matched by their column of names, wherever it is", function()
    local correlation = "a,b\n1,0.5\n0.5,1\n"
    near(expected { "a", "b" }, fitted("CHR,SNP,BP,Z\n1,b,10,2.5\n1,a,20,5.1\n", correlation), 1e-9)
    near(expected { "a", "b" }, fitted("A1,Z,SNP\nC,2.5,b\nT,5.1,a\n", correlation), 1e-9)
    fails(function() fitted("CHR,SNP,Z\n1,p,2.5\n1,q,5.1\n", correlation) end, 'no variable "p"')
  end)

  it("are matched by names that are numbers", function()
    near(expected { "100", "200" }, fitted("pos,z\n200,2.5\n100,5.1\n", "100,200\n1,0.5\n0.5,1\n"), 1e-9)
  end)

  it("are matched to a matrix whose headings R has rewritten", function()
    local correlation = '"","X1.100","X1.200"\n"1:100",1,0.5\n"1:200",0.5,1\n'
    near(expected { "1:100", "1:200" }, fitted("snp,z\n1:200,2.5\n1:100,5.1\n", correlation), 1e-9)
  end)
end)

describe("the z-scores of a locus", function()
  local exact = statistics.z_scores(statistics.locus(7, 300, 20, { [3] = 0.9, [17] = -0.6 }), "y")
  local expected = inclusion(exact)

  local function changed(changes)
    local options = { z = table.move(exact.z, 1, 20, 1, {}), correlation = exact.correlation, n = 300 }
    options.names = exact.names
    for name, value in pairs(changes) do
      options[name] = value
    end
    return options
  end

  it("give about the same answer when rounded", function()
    local rounded = statistics.rounded(exact.correlation, 3)
    near(expected, inclusion(changed { correlation = rounded }), 0.02)
    near(expected, inclusion(changed { correlation = rounded, z = statistics.rounded(exact.z, 2) }), 0.03)
    near(expected, inclusion(changed { z = statistics.rounded(exact.z, 4) }), 0.001)
  end)

  it("allow for errors that no digits show", function()
    local noisy = changed {}
    for j, z in ipairs(noisy.z) do
      noisy.z[j] = z + 1e-5 * math.sin(j)
    end
    near(expected, inclusion(noisy), 0.001)
  end)

  it("name whichever one has a flipped sign", function()
    for _, correlation in ipairs { exact.correlation, statistics.rounded(exact.correlation, 3) } do
      for j, name in ipairs(exact.names) do
        local options = changed { correlation = correlation }
        options.z[j] = -options.z[j]
        fails(function() z_scores(options) end, "contradicts", ('"%s" has z'):format(name))
      end
    end
  end)

  it("name several", function()
    local options = changed {}
    options.z[2], options.z[18] = -options.z[2], -options.z[18]
    fails(function() z_scores(options) end, '"v2" has z', '"v18" has z')
  end)

  it("are refused with a flipped sign that rows could give, unless the user vouches for them", function()
    local options = changed { n = 100000 }
    options.z[2] = -options.z[2]
    fails(function() z_scores(options) end, '"v2" has z', "trust_signs")
    options.trust_signs = true
    assert.is_true(inclusion(options).v2 > 0.99)
  end)
end)

describe("rounded correlations of more variants than rows", function()
  it("make up no signal", function()
    local options = statistics.z_scores(statistics.locus(3, 60, 120, { [33] = 2 }), "y")
    options.correlation = statistics.rounded(options.correlation, 3)
    local fit = varsel.select { summary = z_scores(options), search = varsel.search.gibbs { iterations = 300 } }
    for name, probability in pairs(fit:inclusion()) do
      assert.is_true(probability < 0.5 or name:find "^v3%d$" ~= nil, name)
    end
    assert.matches("rounding of the summary", tostring(fit))
  end)
end)
