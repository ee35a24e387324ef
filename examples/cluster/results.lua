-- The folder of results. Its file `stamp` holds a digest of everything that the shards depend on, so
-- that those of another analysis never pass for finished work.

local varsel = require "varsel"

local here = debug.getinfo(1, "S").source:match "^@(.*/)" or ""

local results = {}

---@param path string
---@return string? contents nil if there is no such file
local function read(path)
  local file <close> = io.open(path, "rb")
  return file and file:read "a"
end

---@param message string
local function stop(message)
  io.stderr:write(message, "\n")
  os.exit(1)
end

---Writes an option out in full, and the same way in every process.
---@param file file*
---@param value any
local function describe(file, value)
  local kind = type(value) == "userdata" and getmetatable(value) or type(value)
  if kind == "table" then
    local keys = {}
    for key in pairs(value) do
      keys[#keys + 1] = key
    end
    table.sort(keys, function(a, b)
      return tostring(a) < tostring(b)
    end)
    for _, key in ipairs(keys) do
      describe(file, key)
      describe(file, value[key])
    end
  elseif kind == "varsel.frame" then
    assert(file:write(value:to_csv()))
  elseif kind == "varsel.matrix" then
    describe(file, { value:shape() })
    assert(file:write(value:to_bytes()))
  elseif kind == "number" then
    assert(file:write(("%a"):format(value)))
  elseif kind ~= "function" then
    assert(file:write(tostring(value)))
  end
  assert(file:write(" ", kind, "\n"))
end

---@param analysis string the path of its file
---@param options table what that file returned
---@param count integer of shards
---@return string
local function stamp_of(analysis, options, count)
  local path = os.tmpname()
  local file = assert(io.open(path, "wb"))
  describe(file, { varsel.version, read(analysis), read(here .. "shard.lua"), options })
  assert(file:close())
  local pipe <close> = assert(io.popen("sha256sum <" .. path))
  local digest = pipe:read(64)
  os.remove(path)
  return ("%d shards of %s\n"):format(count, assert(digest, "sha256sum failed"))
end

---@param folder string
---@param index integer
---@return string
function results.shard_path(folder, index)
  return ("%s/shard-%d.varsel"):format(folder, index)
end

---Runs the analysis's file, and stops unless the folder is this analysis's or is new.
---@param analysis string
---@param count integer
---@param folder string
---@return table options of varsel.select
function results.open(analysis, count, folder)
  local options = dofile(analysis)
  local stamp = stamp_of(analysis, options, count)
  local found = read(folder .. "/stamp")
  if not found and #results.missing(count, folder) == count then
    local file = assert(io.open(folder .. "/stamp", "wb"))
    assert(file:write(stamp))
    assert(file:close())
  elseif found ~= stamp then
    stop(folder .. " was filled for another analysis, other data or another count; give a new folder")
  end
  return options
end

---@param count integer
---@param folder string
---@return integer[] indices of the shards that are not saved
function results.missing(count, folder)
  local indices = {}
  for index = 1, count do
    local file <close> = io.open(results.shard_path(folder, index), "rb")
    if not file then
      indices[#indices + 1] = index
    end
  end
  return indices
end

---@param written string
---@return integer
function results.count(written)
  local count = math.tointeger(tonumber(written)) or 0
  if count < 1 or count > 65536 then
    stop("COUNT must be a whole number from 1 to 65536, not " .. written)
  end
  return count
end

return results
