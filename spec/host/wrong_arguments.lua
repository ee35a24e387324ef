-- Calls every public function and method with hostile arguments. A call may return, or raise an
-- error at the caller's line; anything else is printed, and fails. It lowers the state's limits,
-- so it runs as a process of its own: lua5.4 wrong_arguments.lua [SEED [CALLS_PER_FUNCTION]]
--
-- The API is found by walking it, and the calls that features.lua makes are recorded to be damaged
-- one place at a time. So a new function needs no line here, but fails until features.lua calls it.

_G.varsel = require "varsel"

local seed, rounds = tonumber(arg[1] or 1), tonumber(arg[2] or 150)
math.randomseed(seed)

local functions, valid_calls, samples = {}, {}, {}

local function sorted_keys(map)
  local keys = {}
  for key in next, map do
    keys[#keys + 1] = key
  end
  table.sort(keys, function(a, b)
    return tostring(a) < tostring(b)
  end)
  return keys
end

local function pick(list)
  return list[math.random(#list)]
end

-- A public function is a C closure whose first upvalue is its name.
local function public_name(value)
  local key, name = debug.getupvalue(value, 1)
  return key == "" and type(name) == "string" and name or nil
end

local function find_functions(prefix, module)
  for key, member in pairs(module) do
    if type(member) == "function" then
      functions[public_name(member) or prefix .. "." .. key] = { call = member }
    elseif type(member) == "table" then
      find_functions(prefix .. "." .. key, member)
    end
  end
end

-- Methods are published on first use, from the table that the lookup function closes over.
local function method_table(published)
  local lookup = (getmetatable(published) or {}).__index
  for i = 1, lookup and debug.getinfo(lookup, "u").nups or 0 do
    local name, value = debug.getupvalue(lookup, i)
    if name == "methods" then
      return value
    end
  end
  return published
end

local function find_methods(value)
  local class = type(value) == "userdata" and debug.getmetatable(value)
  if not class or not class.__name:find "^varsel" or samples[class.__name] then
    return
  end
  samples[class.__name] = value
  for key in pairs(method_table(class.__index)) do
    if value[key] then
      functions[public_name(value[key])] = { call = value[key], self = value }
    end
  end
  for event, handler in pairs(class) do
    if type(handler) == "function" then
      functions[public_name(handler) or class.__name .. event] = { call = handler, self = value }
    end
  end
end

local function record_call()
  local frame = debug.getinfo(2, "fr")
  local name = public_name(frame.func)
  if name and debug.getinfo(3, "S").source:find "features%.lua$" then
    local arguments = { n = frame.ntransfer }
    for i = 1, arguments.n do
      arguments[i] = select(2, debug.getlocal(2, frame.ftransfer + i - 1))
      find_methods(arguments[i])
    end
    valid_calls[name] = valid_calls[name] or {}
    table.insert(valid_calls[name], arguments)
  end
end

local function finalised(make)
  local survivor
  setmetatable({ make() }, { __gc = function(holder) survivor = holder[1] end })
  collectgarbage()
  return survivor
end

local THROWN = "thrown by the script"

local function throw()
  error(THROWN, 0)
end

local function hostile_values()
  local cycle, closed = {}, assert(io.tmpfile())
  cycle[1], cycle.x = cycle, cycle
  closed:close()
  local values = {
    true, false, 0, 1, 2, -1, 0.5, -0.0, 1e-320, 1e308, -1e308, 0 / 0, 1 / 0, -1 / 0,
    1 << 31, 1 << 32, 1 << 53, math.maxinteger, math.mininteger, 2.0 ^ 63,
    "", "x1", "y", "1", "%s%d", "\0", "\255\254", "y ~", ("x"):rep(10000),
    {}, { {} }, { 1, 2, 3 }, { "x1", "x1" }, { 1, "a" }, { 0 / 0 }, { { 1 }, { 1, 2 } }, { 1, nil, 3 },
    { [0] = 1 }, { [math.maxinteger] = 1 }, { [true] = true }, { x1 = 0 / 0 }, { math.maxinteger }, cycle,
    setmetatable({}, { __index = throw, __len = throw, __pairs = throw, __tostring = throw }),
    setmetatable({}, { __name = "varsel.matrix" }),
    throw, function() end, function() return 0 / 0 end, function() return "a" end, function() return {} end,
    function() return 1 / 0 end, coroutine.create(throw), closed, debug.upvalueid(throw, 1),
    varsel.matrix(0, 0), varsel.matrix(3, 0), varsel.matrix(0, 3), varsel.matrix { { 0 / 0, 1 / 0 } },
    finalised(function() return varsel.matrix(2, 2) end),
    finalised(function() return varsel.frame { x = { 1, 2 } } end),
    finalised(function() return varsel.rng(1) end),
  }
  for _, name in ipairs(sorted_keys(samples)) do
    values[#values + 1] = samples[name]
  end
  return values
end

-- A function lists its options when it is given a value without a name.
local function option_names(entry, arguments)
  local probe = table.move(arguments, 1, arguments.n, 1, {})
  for position = math.max(arguments.n, 1), arguments.n + 1 do
    probe[position] = { true }
    local ok, message = pcall(entry.call, table.unpack(probe, 1, position))
    local listed = not ok and tostring(message):match "the options are (.*)"
    if listed then
      local names = {}
      for name in listed:gsub(" and ", " "):gmatch "[%a_][%w_]*" do
        names[#names + 1] = name
      end
      return names, position
    end
    probe[position] = arguments[position]
  end
end

local function copy(original)
  local result = {}
  for key, value in next, type(original) == "table" and original or result do
    result[key] = value
  end
  return result
end

local hostile

local function damage(value)
  if type(value) ~= "table" or not next(value) or math.random(4) == 1 then
    return hostile[math.random(0, #hostile)] -- or nil
  end
  local damaged, key = copy(value), pick(sorted_keys(value))
  damaged[key] = damage(value[key])
  return damaged
end

local function hostile_arguments(name, entry)
  local valid = pick(valid_calls[name] or { { entry.self, n = entry.self and 1 or 0 } })
  local arguments = copy(valid)
  valid.options = valid.options or { option_names(entry, valid) }
  local options, position = table.unpack(valid.options)
  if options and math.random(2) == 1 then
    arguments[position] = copy(arguments[position])
    arguments[position][pick(options)] = pick(hostile)
  else
    for _ = 1, valid_calls[name] and 1 or 3 do
      position = math.random(valid_calls[name] and valid.n + 1 or 4)
      arguments[position] = damage(valid[position])
    end
  end
  return table.unpack(arguments, 1, math.max(valid.n, 4))
end

local calls, errors, faults = 0, 0, {}

local function is_fair(message)
  return message == THROWN or message == "not enough memory"
    or type(message) == "string" and message:find "^spec/host/[%w_]+%.lua:%d+: " and not message:find "%[varsel%]"
end

local function attack(name, entry)
  for _ = 1, rounds do
    local arguments = table.pack(hostile_arguments(name, entry))
    local ok, result = pcall(function()
      local value = entry.call(table.unpack(arguments, 1, arguments.n))
      return value, type(value) == "userdata" and tostring(value)
    end)
    calls, errors = calls + 1, errors + (ok and 0 or 1)
    if ok then
      find_methods(result)
    elseif not is_fair(result) then
      faults[name .. ": " .. tostring(result)] = true
    end
  end
end

find_functions("varsel", varsel)
varsel.limits { allow_files = false }
debug.sethook(record_call, "c")
for _, feature in ipairs(dofile "spec/host/features.lua") do
  feature.run()
end
debug.sethook()
hostile = hostile_values()
varsel.limits { max_bytes = 100 << 20, max_seconds = 0.25 }

-- Results can bring new methods. varsel.limits goes last, since it may succeed.
local done = { ["varsel.limits"] = true }
repeat
  local fresh = 0
  for _, name in ipairs(sorted_keys(functions)) do
    if not done[name] then
      done[name], fresh = true, fresh + 1
      if not valid_calls[name] and public_name(functions[name].call) and not name:find "tostring" then
        faults[name .. ": features.lua never calls it"] = true
      end
      attack(name, functions[name])
    end
  end
until fresh == 0
attack("varsel.limits", functions["varsel.limits"])

print(("%d functions, %d calls, %d errors"):format(#sorted_keys(done), calls, errors))
print(table.concat(sorted_keys(faults), "\n"))
os.exit(not next(faults), true)
