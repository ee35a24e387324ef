-- Everything that starts threads, four at a time, and a product that is large enough to share.
-- Returns the results as text, to the last bit.

local problem = dofile "spec/host/problem.lua"
local search = varsel.search

local numbers = {}

local function keep(list)
  for _, number in ipairs(list) do
    numbers[#numbers + 1] = string.unpack("j", string.pack("d", number))
  end
end

local function selected(options)
  options.threads = 4
  local fit = varsel.select(problem(options))
  local inclusion = fit:inclusion()
  for _, term in ipairs(fit:terms()) do
    keep { inclusion[term] }
  end
  return fit
end

local square = problem { n = 400, d = 400 }.x
keep((square * square):row(400))

keep(selected { n = 60, d = 20 }:residuals():column "fitted")
selected { n = 60, d = 20, search = search.exact { tolerance = 1e-3 }, model_prior = varsel.model_prior.loss { c = 5 } }
keep(selected { n = 60, d = 14, coef_prior = varsel.coef_prior.fbf() }:residuals():column "fitted")
for _, kind in ipairs { "tempered", "gibbs", "metropolis" } do
  selected { n = 60, d = 30, search = search[kind] { iterations = 200 } }
end

local tall = selected { n = 40000, d = 6 }
keep(tall:predict(problem { n = 600, d = 6 }.x):column "upper")
keep(tall:draws(3000):column "x1")

local simulated = varsel.simulate { n = 30000, d = 4, beta = { 1 }, threads = 4 }.data
keep { simulated:row(30000).y }
keep { varsel.parse_csv("x,y\n" .. ("1.25,0.333333333\n"):rep(100000)):row(100000).y }

return table.concat(numbers, " ")
