-- Usage: lua5.4 pending.lua ANALYSIS COUNT FOLDER
-- Writes to FOLDER/pending the shards that are not saved yet, one to a line. Not to the standard
-- output, where the analysis may print.

local results = dofile((arg[0]:match "^.*/" or "") .. "results.lua")

local analysis, count, folder = arg[1], results.count(arg[2]), arg[3]

results.open(analysis, count, folder)
local list = assert(io.open(folder .. "/pending", "w"))
for _, index in ipairs(results.missing(count, folder)) do
  assert(list:write(index, "\n"))
end
assert(list:close())
