local varsel = require "varsel"

-- A frame of a million columns takes seconds to make, so this reads formulas with a private copy of
-- the formula's modules, whose limit is lower.
local function formulas_with_limit(terms)
  local loaded = { ["varsel.text"] = { count = tostring } }
  loaded["varsel.core"] = { find_value = function() return 1 end }
  loaded["varsel.check"] = { fail = function(format, ...) error(format:format(...)) end }
  local environment = setmetatable({}, { __index = _G })
  function environment.require(name)
    if not loaded[name] then
      loaded[name] = assert(loadfile(package.searchpath(name, "lua/?.lua;lua/?/init.lua"), "t", environment))()
    end
    return loaded[name]
  end
  environment.require("varsel.formula.limit").TERMS = terms
  environment.require("varsel.formula.parser").fail = function(_, _, message) error(message) end
  return environment.require "varsel.formula"
end

describe("the limit on terms", function()
  local function refused(options, pattern)
    local ok, message = pcall(varsel.select, options)
    assert.is_false(ok)
    assert.matches(pattern, message)
  end

  it("is the manual's", function()
    refused({ x = varsel.matrix(3, 1000001), y = { 1, 2, 4 } }, "x gives 1,000,001 terms.* limit of 1,000,000 terms")
  end)

  it("is the same however a formula reaches it", function()
    local frame = { headings = { "y", "a", "b", "c", "d" }, columns = { y = {}, a = {}, b = {}, c = {}, d = {} } }
    local at_limit, past_limit = formulas_with_limit(4), formulas_with_limit(3)
    for _, case in ipairs {
      { "y ~ ." }, { "y ~ (.)" }, { "y ~ a + b + c + d" }, { "y ~ a * b + c" },
      { "y ~ a + b + c", always = { "d" } },
    } do
      assert.equal(4, #at_limit.read(case[1], frame, case.always).terms)
      assert.error_matches(function()
        past_limit.read(case[1], frame, case.always)
      end, "limit of 3 terms")
    end
  end)

  it("comes with a limit on a formula that repeats itself", function()
    local names = { "y" }
    for j = 2, 2000 do
      names[j] = "x" .. j
    end
    local wide = varsel.frame(varsel.matrix(3, #names), { names = names })
    refused({ data = wide, formula = "y ~ ." .. (" * (1)"):rep(600) }, "limit of 1,020,000 steps")
  end)
end)
