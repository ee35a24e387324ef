-- Input past each limit of CSV files and formulas. Prints the refusals, a line each. Making what the
-- formulas ask for would take gigabytes: process_spec.lua runs this under a cap on memory.

local varsel = require "varsel"

local function refused(use, ...)
  local ok, message = pcall(use, ...)
  print(ok and "accepted" or message)
end

local names, codes = { "y" }, {}
for i = 1, 30000 do
  names[i + 1], codes[i] = i < 3000 and "x" .. i or nil, i
end
local wide = varsel.frame(varsel.matrix(3, #names), { names = names })
local tall = varsel.frame { y = codes, id = codes }:with("a", function(row) return row.id % 1999 end)

refused(varsel.parse_csv, ("a,"):rep(5000000))
refused(varsel.parse_csv, 'a,b\n1,"' .. ("x"):rep(10000000))
refused(varsel.select, { data = wide, formula = "y ~ " .. ("("):rep(400000) })
refused(varsel.select, { data = wide, formula = "y ~ x1" .. ("+x1"):rep(3000000) })
refused(varsel.select, { data = wide, formula = "y ~ .^12" })
refused(varsel.select, { data = tall, formula = "y ~ factor(id)" })
refused(varsel.select, { data = tall, formula = "y ~ factor(a) * (id + log(id) + sqrt(id) + I(1 / id))^2" })
