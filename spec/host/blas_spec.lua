-- varsel stays out of the BLAS's threads and buffers.

local LUA = arg[-1]

local function output_of(command)
  local pipe = assert(io.popen(command .. " 2>&1"))
  local output = pipe:read "a"
  assert(pipe:close(), output)
  return output
end

describe("the module", function()
  -- Before adding one, follow its calls through OpenBLAS's source: none may reach blas_memory_alloc,
  -- or start threads at the sizes we use. Otherwise, use csrc/math/dense.h.
  local HARMLESS = { dbdsqr = true, dlacn2 = true, dlange = true, dstev = true }

  it("calls no BLAS routine, and only LAPACK routines that need no thread or buffer", function()
    local symbols = output_of(("nm -D --undefined-only '%s'"):format(package.searchpath("varsel", package.cpath)))
    assert.matches("LAPACKE_", symbols)
    assert.not_matches("blas", symbols)
    for routine in symbols:gmatch "LAPACKE_(%w+)" do
      assert.is_true(HARMLESS[routine], routine)
    end
  end)

  -- ASan reserves terabytes of addresses.
  if not os.getenv "ASAN_OPTIONS" then
    it("works or fails cleanly with no room for OpenBLAS's buffer", function()
      local code = [[
        local varsel = require "varsel"
        local hald = varsel.read_csv "examples/data/hald.csv"
        print(pcall(varsel.matrix, 5000, 5000))
        print(varsel.select { data = hald, formula = "y ~ .", threads = 64 }:coef():rows())
        print(varsel.matrix { { 2 } }:solve { 6 }[1])]]
      local output = output_of(("ulimit -v 150000; OPENBLAS_NUM_THREADS=1 timeout 20 %s -e '%s'"):format(LUA, code))
      assert.matches("^false\t.*not enough memory.*\n5\n3.0\n$", output)
    end)
  end
end)
