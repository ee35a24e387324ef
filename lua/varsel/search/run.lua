-- How work runs, which never changes its answer: threads, instruction set and progress.

local check = require "varsel.check"
local core = require "varsel.core"
local tables = require "varsel.tables"

local run = { OPTIONS = { "threads", "progress", "instruction_set" } }

local MOST_THREADS = 1024

---@param threads any
---@return integer?
function run.check_threads(threads)
  return threads ~= nil and check.integer(threads, "threads", 1, MOST_THREADS) or nil
end

---The old options, but for those given.
---@param given table<string, any>
---@param old varsel.RunOptions
---@return varsel.RunOptions
function run.updated(given, old)
  local new = tables.copy(old)
  new.threads = run.check_threads(given.threads) or old.threads
  if given.instruction_set ~= nil then
    new.instruction_set = check.choice(given.instruction_set, "instruction_set", core.instruction_sets())
  end
  if type(given.progress) == "boolean" or type(given.progress) == "function" then
    new.progress = given.progress
  elseif given.progress ~= nil then
    check.reject(given.progress, "progress", "a function(share), true or false")
  end
  return new
end

---For work before or after the search, which is all that a user's `progress` function follows.
---@param options varsel.RunOptions
---@return varsel.RunOptions
function run.outside_search(options)
  local outside = tables.copy(options)
  outside.progress = options.progress == true
  return outside
end

---For the half of the work that begins at the share `start`.
---@param options varsel.RunOptions
---@param start number
---@return varsel.RunOptions
function run.half(options, start)
  local half = tables.copy(options)
  local progress = options.progress
  if type(progress) == "function" then
    half.progress = function(share)
      progress(start + share / 2)
    end
  end
  return half
end

return run
