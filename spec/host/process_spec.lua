-- What needs an interpreter of its own: signals, and limits that cannot be raised again.

local LUA = arg[-1]

local function run(command)
  local pipe = assert(io.popen(command .. " 2>&1"))
  local output = pipe:read "a"
  return pipe:close() == true, output
end

local function run_code(code)
  return run(("%s -e 'varsel = require \"varsel\"' -e '%s'"):format(LUA, code))
end

describe("wrong arguments", function()
  it("give an error at the caller's line in every public function and method", function()
    local ok, output = run(LUA .. " spec/host/wrong_arguments.lua")
    assert(ok, output)
    assert.is_true(tonumber(output:match "(%d+) functions") > 130)
  end)
end)

describe("input past a limit", function()
  it("is refused within 400 MB and a few seconds", function()
    -- ASan reserves terabytes of addresses.
    local cap = os.getenv "ASAN_OPTIONS" and "" or "ulimit -v 400000; ulimit -t 10; "
    local ok, output = run(cap .. "OPENBLAS_NUM_THREADS=1 " .. LUA .. " spec/host/past_limits.lua")
    assert(ok, output)
    assert.equal(7, select(2, output:gsub("limit of %d", "")), output)
  end)
end)

describe("Ctrl-C", function()
  -- The search would take minutes. Its first progress report has a shell send the signal, which
  -- arrives once the search has resumed. Lua interrupts the main thread too when a coroutine
  -- returns to it, hence the second pcall.
  local SEARCH = [[
    local function search()
      local sent
      varsel.select(dofile "spec/host/problem.lua" { n = 100, d = 38, threads = THREADS, progress = function()
        sent = sent or io.popen "sleep 0.1; kill -INT $PPID"
      end })
    end
    print(pcall(function() assert(pcall(START(search))) end))
    print(varsel.matrix { { 2 } }:solve { 6 }[1])]]

  for _, case in ipairs {
    { "stops a search", THREADS = 1, START = "" },
    { "stops a search on two threads", THREADS = 2, START = "" },
    { "stops a search inside a coroutine", THREADS = 1, START = "coroutine.wrap" },
  } do
    it(case[1] .. ", and the script can go on", function()
      local ok, output = run_code(SEARCH:gsub("%u+", case))
      assert(ok, output)
      assert.matches("^false\t.*interrupted!\n3.0\n$", output)
    end)
  end
end)

describe("varsel.limits", function()
  it("starts with files allowed and no other limit", function()
    assert.same({ allow_files = true }, require("varsel").limits())
  end)

  it("lets a script restrain itself", function()
    local ok, output = run_code [[varsel.limits { allow_files = false } varsel.read_csv "examples/data/hald.csv"]]
    assert.is_false(ok)
    assert.matches("varsel.read_csv: cannot read .* files are off", output)
  end)
end)
