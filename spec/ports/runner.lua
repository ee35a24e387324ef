-- Runs specs on an interpreter that Debian's busted does not serve: Lua 5.5, or another processor's.
-- It needs no C module. The assertions are busted's own, from luassert.
-- Usage: lua runner.lua FILE...

local luassert = require "luassert"

local successes = 0
local failures = 0
local PENDING = {}

local function new_group(name, parent)
  return { name = name, parent = parent, items = {}, setup = {}, teardown = {}, before_each = {}, after_each = {} }
end

local function full_name(item)
  return item.parent and full_name(item.parent) .. " " .. item.name or item.name
end

-- Calls an action, and reports its error as a failure of the item.
local function attempt(item, action)
  local ok, problem = xpcall(action, function(problem)
    return problem == PENDING and problem or debug.traceback(tostring(problem), 2)
  end)
  if not ok and problem ~= PENDING then
    failures = failures + 1
    print(("Failure: %s\n%s\n"):format(full_name(item), problem))
  end
  return ok
end

local function attempt_all(item, actions)
  for _, action in ipairs(actions) do
    if not attempt(item, action) then
      return false
    end
  end
  return true
end

local function before_each(test, group)
  return not group or before_each(test, group.parent) and attempt_all(test, group.before_each)
end

local function after_each(test, group)
  return not group or attempt_all(test, group.after_each) and after_each(test, group.parent)
end

local current -- the group being read, or the test being run

local function run_test(test)
  current = test
  local passed = before_each(test, test.parent) and attempt(test, test.body)
  passed = attempt_all(test, test.finally) and passed
  if after_each(test, test.parent) and passed then
    successes = successes + 1
  end
end

local function run_group(group, body)
  current = group
  if attempt(group, body) and attempt_all(group, group.setup) then
    for _, run in ipairs(group.items) do
      run()
    end
  end
  attempt_all(group, group.teardown)
end

local words = {
  assert = luassert,
  match = require "luassert.match",
  mock = require "luassert.mock",
  spy = require "luassert.spy",
  stub = require "luassert.stub",
}

-- A spec tagged #replicates only repeats the paths of others.
local function is_wanted(name)
  return not name:find("#replicates", 1, true)
end

function words.describe(name, body)
  if not is_wanted(name) then
    return
  end
  local group = new_group(name, current)
  table.insert(current.items, function() run_group(group, body) end)
end

function words.it(name, body)
  if not is_wanted(name) then
    return
  end
  local test = { name = name, parent = current, body = body, finally = {} }
  table.insert(current.items, function() run_test(test) end)
end

function words.pending()
  if current.body then
    error(PENDING)
  end
end

for _, hook in ipairs { "setup", "teardown", "before_each", "after_each", "finally" } do
  words[hook] = function(action)
    table.insert(current[hook], action)
  end
end
words.lazy_setup = words.setup
words.lazy_teardown = words.teardown

local function copy(source)
  local result = {}
  for key, value in pairs(source) do
    result[key] = value
  end
  return result
end

local function restore(target, saved)
  for key in pairs(target) do
    target[key] = saved[key]
  end
end

-- As under busted, each file loads its modules afresh and leaves no globals.
setmetatable(words, { __index = _G, __newindex = _G })
for _, path in ipairs(arg) do
  local globals = copy(_G)
  local modules = copy(package.loaded)
  run_group(new_group(path), function()
    assert(loadfile(path, "t", words))()
  end)
  restore(_G, globals)
  restore(package.loaded, modules)
end

print(("%d successes / %d failures on %s"):format(successes, failures, _VERSION))
os.exit(successes > 0 and failures == 0, true)
