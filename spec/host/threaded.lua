-- A search that starts four threads at a time, and a product large enough for OpenBLAS's own.
-- Returns their results as text, to the last bit.

local problem = dofile "spec/host/problem.lua"

local fit = varsel.select(problem { n = 60, d = 24, threads = 4 })
local square = problem { n = 200, d = 200 }.x
local inclusion, numbers = fit:inclusion(), (square * square):row(200)
for _, term in ipairs(fit:terms()) do
  numbers[#numbers + 1] = inclusion[term]
end
for i, number in ipairs(numbers) do
  numbers[i] = string.unpack("j", string.pack("d", number))
end
return table.concat(numbers, " ")
