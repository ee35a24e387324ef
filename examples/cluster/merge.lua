-- Usage: lua5.4 merge.lua COUNT FOLDER
-- Joins the shards into FOLDER/fit.varsel, and prints the fit.

local varsel = require "varsel"

local count, folder = tonumber(arg[1]), arg[2]

local paths = {}
for index = 1, count do
  paths[index] = ("%s/shard-%d.varsel"):format(folder, index)
end

local fit = varsel.merge(paths)
fit:save(folder .. "/fit.varsel")
print(fit)
print(fit:coef():head(10))
