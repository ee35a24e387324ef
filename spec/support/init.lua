-- What many specs need.

local assert = require "luassert"
local varsel = require "varsel"

local support = {}

function support.example(name, options)
  return varsel.read_csv("examples/data/" .. name .. ".csv", options)
end

-- Numbers, or tables of them with the same keys, agree within an absolute tolerance.
function support.near(expected, actual, tolerance, where)
  where = where or "value"
  if type(expected) == "table" then
    for key in pairs(actual) do
      assert(expected[key] ~= nil, ("%s has the unexpected key %s"):format(where, key))
    end
    for key, value in pairs(expected) do
      support.near(value, actual[key], tolerance, where .. "." .. key)
    end
  elseif expected ~= actual then
    local close = type(actual) == "number" and math.abs(expected - actual) <= tolerance
    assert(close, ("%s: expected %.15g within %g, got %s"):format(where, expected, tolerance, actual))
  end
end

-- The action raises an error at a line of a spec, and the message holds each of the plain texts.
function support.fails(action, ...)
  local ok, message = pcall(action)
  assert(not ok, "expected an error")
  assert.matches("^spec/.-%.lua:%d+: ", message)
  for _, text in ipairs { ... } do
    assert.matches(text, message, nil, true)
  end
end

function support.dot(a, b)
  local sum = 0
  for i = 1, #a do
    sum = sum + a[i] * b[i]
  end
  return sum
end

return support
