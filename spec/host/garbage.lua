-- Makes and drops matrices of 1 MB, and fits that hold a quarter of that, without calling collectgarbage.

local problem = dofile "spec/host/problem.lua" { n = 4000, d = 8, threads = 1 }
local original = problem.x

return function(count)
  for _ = 1, count do
    varsel.matrix(1000, 125)
    problem.x = original:copy()
    varsel.select(problem)
  end
end
