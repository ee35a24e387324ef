-- The README's plot: which of 15 factors explain the crime rates of 47 US states in 1960?
-- Usage, from the repository's root: lua5.4 examples/readme_plot.lua docs/inclusion.svg

local varsel = require "varsel"

local crime = varsel.read_csv "examples/data/uscrime.csv"

-- The usual analysis takes the logarithm of everything but So, which marks the southern states.
for _, name in ipairs(crime:drop("So"):names()) do
  crime = crime:with(name, function(row)
    return math.log(row[name])
  end)
end

local fit = varsel.select { data = crime, formula = "y ~ ." }
local figure = fit:plot("inclusion", {
  title = "What explains the crime rates of 47 US states?", theme = "neutral", width = 560, height = 345,
})
if arg[1] then
  figure:save(arg[1])
else
  print(figure)
end
