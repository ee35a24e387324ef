-- Users' functions run in the middle of varsel's work, and can do anything there.

local varsel = require "varsel"
local support = require "spec.support"

local problem = dofile "spec/host/problem.lua"
local model_prior, coef_prior = varsel.model_prior, varsel.coef_prior

-- Each gives options for varsel.select that call `during` while it runs.
local CALLBACKS = {
  progress = function(during)
    return { progress = during }
  end,
  ["loss's c"] = function(during)
    return { model_prior = model_prior.loss { c = function() during() return 1 end } }
  end,
  ["by_size's log_weight"] = function(during)
    return { model_prior = model_prior.by_size { log_weight = function(k) during() return -k end } }
  end,
  ["hierarchical's log_density"] = function(during)
    return { model_prior = model_prior.hierarchical { log_density = function(c) during() return -c end } }
  end,
  ["g's g"] = function(during)
    return { coef_prior = coef_prior.g { g = function(n) during() return n end } }
  end,
  ["g_mixture's log_density"] = function(during)
    return { coef_prior = coef_prior.g_mixture { log_density = function(g) during() return -2 * math.log(1 + g) end } }
  end,
}

for name, options_for in pairs(CALLBACKS) do
  describe(name, function()
    -- The inclusion probabilities, with `action(options)` run at the callback's first call.
    local function select_with(action)
      local options, called
      options = options_for(function()
        if not called then
          called = true
          action(options)
        end
      end)
      options.n, options.d, options.threads = 30, 6, 2
      local inclusion = varsel.select(problem(options)):inclusion()
      assert.is_true(called)
      return inclusion
    end

    local undisturbed
    setup(function()
      undisturbed = select_with(function() end)
    end)

    it("passes on what it raises, untouched", function()
      local thrown = {}
      assert.equal(thrown, select(2, pcall(select_with, function() error(thrown) end)))
      assert.same(undisturbed, select_with(function() end))
    end)

    it("can yield only where the work can resume", function()
      local resume = coroutine.wrap(function()
        return select(2, pcall(select_with, function() coroutine.yield "paused" end))
      end)
      local outcome = resume()
      if outcome == "paused" then
        assert.same(undisturbed, resume())
      else
        assert.matches("attempt to yield across a C%-call boundary", outcome)
      end
    end)

    it("can change and drop the data, and collect garbage", function()
      assert.same(undisturbed, select_with(function(options)
        if options then
          options.x:set(1, 1, 1e9)
          options.y:set(1, 1, 0 / 0)
          options.x, options.y = nil, nil
        end
        collectgarbage()
      end))
    end)

    it("can call varsel again", function()
      assert.same(undisturbed, select_with(function()
        assert.same(undisturbed, select_with(function() end))
        support.fails(function() varsel.matrix "wrong" end, "varsel.matrix")
      end))
    end)
  end)
end

describe("a hook", function()
  it("can replace a matrix's values while they are being read", function()
    local column = varsel.matrix(300000, 1)
    local function share_and_set()
      varsel.frame { x = column }
      column:set(1, 1, 1)
      collectgarbage()
    end
    share_and_set()
    debug.sethook(share_and_set, "c")
    local values = column:column(1)
    debug.sethook()
    assert.same({ 1, 0, 300000 }, { values[1], values[#values], #values })
  end)
end)
