-- Usage: lua5.4 shard.lua ANALYSIS COUNT FOLDER THREADS INDEX
-- Computes one shard. Saving is atomic, so a shard's file is either whole or not there.

local varsel = require "varsel"
local results = dofile((arg[0]:match "^.*/" or "") .. "results.lua")

local analysis, folder = arg[1], arg[3]
local count, threads, index = tonumber(arg[2]), tonumber(arg[4]), tonumber(arg[5])

local options = results.open(analysis, count, folder)
options.search = varsel.search.exact { tolerance = 1e-6, shard = { index = index, count = count }, average = true }
options.threads = threads

local fit = varsel.select(options)
fit:save(results.shard_path(folder, index))
local work = fit:diagnostics()
print(("shard %d of %d: %.3g models in %.1f s"):format(index, count, work.models, work.seconds))
