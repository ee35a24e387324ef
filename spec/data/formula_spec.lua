-- The expected terms, and their order, are those of R's terms().

local varsel = require "varsel"
local support = require "spec.support"
local fails, near = support.fails, support.near

local rng, columns = varsel.rng(3), {}
for _, name in ipairs { "y", "a", "b", "c", "d", "Solar.R", "208394_x_at", "two words", "体重" } do
  columns[name] = {}
  for i = 1, 40 do
    columns[name][i] = 0.5 + rng:uniform()
  end
end
local all = varsel.frame(columns)
local few = all:select { "y", "a", "b", "c" }

local function fit(formula, data)
  return varsel.select { data = data or all, formula = formula, coef_prior = varsel.coef_prior.g { g = "n" } }
end

local function refused(formula, ...)
  fails(function()
    fit(formula)
  end, ...)
end

describe("a formula", function()
  for formula, terms in pairs {
    ["y ~ b + a + b + 1"] = "b a",
    ["y~a*b*c"] = "a b c a:b a:c b:c a:b:c",
    ["y ~ b:a + a"] = "a b:a",
    ["y ~ (a + b):(c + d)"] = "a:c a:d b:c b:d",
    ["y ~ (a + b + c + d)^2 - b:a - d"] = "a b c a:c a:d b:c b:d c:d",
    ["y ~ (a + b)^9 + a:a"] = "a b a:b",
    ["y ~ (c + a + a:b)^2"] = "c a c:a a:b c:a:b",
    ["y ~ a + b - a + a"] = "b a",
    ["y ~ a + (b - a)"] = "a b",
    ["y ~ a + b:c^2"] = "a b:c",
    ["y ~ 1"] = "",
    ["y ~ Solar.R + `208394_x_at` + `two words`:体重"] = "Solar.R 208394_x_at two words:体重",
    ["y ~ log( a ) + log(a) + I(a ^ 2):sqrt(`two words`+1)"] = "log(a) I(a^2):sqrt(two words + 1)",
    ["y ~ I(a*b / (c-2.50)) + exp(-a)"] = "I(a * b/(c - 2.5)) exp(-a)",
  } do
    it("expands " .. formula, function()
      assert.equal(terms, table.concat(fit(formula):terms(), " "))
    end)
  end

  it("takes . for every column that the response does not use", function()
    assert.same({ "208394_x_at", "Solar.R", "b", "c", "d", "two words", "体重" }, fit("log(y/a) ~ ."):terms())
    assert.same({ "a", "b", "a:b" }, fit("y ~ (. - c)^2", few):terms())
    assert.same({ "x" }, fit("y ~ .", varsel.parse_csv ",y,x\n0,1,2\n1,3,1\n2,2,7\n3,5,3\n"):terms())
  end)

  it("computes with R's precedence", function()
    local computed = all:with("z", function(row)
      return -row.a ^ 2 / row.b - 2 ^ -row.c + math.log(row.d) * math.sqrt(math.exp(row.a)) - 1e-1
    end):with("v", function(row)
      return math.log(row.y)
    end)
    local term = "I(-a^2/b - 2^-c + log(d) * sqrt(exp(a)) - 0.1)"
    near(fit("v ~ z", computed):model({ "z" }).r2, fit("log(y) ~ " .. term):model({ term }).r2, 1e-12)
  end)

  it("says that x^2 is not a square", function()
    assert.matches("I(a^2)", tostring(fit "y ~ a^2"), nil, true)
  end)

  it("says that a/b is not a ratio", function()
    assert.matches("I(a/b)", tostring(fit "y ~ a/b"), nil, true)
  end)

  it("points at a mistake", function()
    refused("y ~ a + * b", 'character 9: expected a name, but found "*"\n  y ~ a + * b\n          ^')
    refused("y ~ 体重 + Solar.r", 'did you mean "Solar.R"?\n  y ~ 体重 + Solar.r\n             ^')
    refused("y ~ two words", "backticks")
    refused("y ~ (a + b", "character 5", "never closed")
    refused("y ~ `a", "backtick")
    refused("a + b", '"~"')
    refused("~ a", "response")
    refused("y ~", "the end")
    refused("y ~ a - 1", "intercept")
    refused("y ~ 0 + a", "intercept")
    refused("y ~ 2 * a", "I()")
    refused("y ~ (a + b)^1.5", "whole number")
    refused("y ~ log(.)", "arithmetic")
    refused("y ~ y + a", "response")
  end)

  it("is never run as code", function()
    refused("y ~ os.exit(a)", 'unknown function "os.exit"')
  end)

  it("names the row where a transform is not finite", function()
    local data = varsel.frame { y = { 1, 2, 4, 3, 5 }, x = { 0 / 0, 2, 0, -1, 3 } }
    for formula, place in pairs { ["y ~ log(x)"] = "row 3, where x = 0", ["y ~ sqrt(x)"] = "row 4, where x = -1" } do
      fails(function()
        fit(formula, data)
      end, place)
    end
  end)

  it("is refused past a limit", function()
    refused("y ~ " .. ("("):rep(101) .. "a" .. (")"):rep(101), "limit of 100")
    refused("y ~ I(" .. ("-"):rep(100000) .. "a)", "limit of 100")
    local names = { "y" }
    for j = 2, 600 do
      names[j] = "x" .. j
    end
    local wide = varsel.frame(varsel.matrix(3, 600), { names = names })
    fails(function()
      fit("y ~ .^50", wide)
    end, "limit of 100,000 interactions")
    fails(function()
      fit("y ~ " .. table.concat(names, ":", 2, 14), wide)
    end, "limit of 12 variables")
  end)
end)
