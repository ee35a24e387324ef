-- Loads the target that $FUZZ_TARGET names, writes its seeds to $FUZZ_CORPUS, and returns the
-- function that driver.c calls with each input.
--
-- A target returns { seeds = { strings }, run = function(bytes, try) }. Any error that leaves `run`
-- is a finding. `try(f, ...)` gives f's result, or nil if varsel refused the input as it should:
-- at the caller's line, and not by tripping over itself.

local target = dofile(assert(os.getenv "FUZZ_TARGET"))

for i, seed in ipairs(os.getenv "FUZZ_CORPUS" and target.seeds or {}) do
  assert(assert(io.open(os.getenv "FUZZ_CORPUS" .. "/seed" .. i, "wb")):write(seed)):close()
end

local function try(action, ...)
  local ok, result = pcall(action, ...)
  if not ok and not tostring(result):find "^spec/fuzz/[%w_]+%.lua:%d+: [%w_]+[.:][%w_.]+: " then
    error(result, 0)
  end
  return ok and result or nil
end

return function(bytes)
  target.run(bytes, try)
end
