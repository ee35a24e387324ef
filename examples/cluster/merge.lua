-- Usage: lua5.4 merge.lua COUNT FOLDER
-- Joins the shards into FOLDER/fit.varsel, and prints the fit.

local varsel = require "varsel"
local results = dofile((arg[0]:match "^.*/" or "") .. "results.lua")

local count, folder = tonumber(arg[1]), arg[2]

local paths = {}
for index = 1, count do
  paths[index] = results.shard_path(folder, index)
end

local fit = varsel.merge(paths)
fit:save(folder .. "/fit.varsel")
print(fit)
print(fit:coef():head(10))
