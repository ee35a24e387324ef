-- Makes and drops matrices of 1 MB, and fits that hold them, without calling collectgarbage.

local problem = dofile "spec/host/problem.lua" { n = 16000, d = 8, threads = 1 }
local original = problem.x

return function(count)
  for _ = 1, count do
    problem.x = original:copy()
    varsel.select(problem)
  end
end
