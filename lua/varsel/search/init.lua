-- The constructors of `varsel.search`.

local check = require "varsel.check"
local class = require("varsel.search.class").class
local exact = require "varsel.search.exact"
local text = require "varsel.text"

---@class varsel.search
local search = {}

local MOST_SHARDS = 1 << 16

---The exact search where it takes a few seconds or less, and otherwise a sampler.
---@param options? {}
---@return varsel.Search
function search.auto(options)
  if options ~= nil and (type(options) ~= "table" or next(options) ~= nil) then
    check.fail("this search takes no options")
  end
  return class.seal { kind = "auto", description = "auto()" }
end

---@param shard any `{ index = i, count = n }` or `{ i, n }`
---@return integer index
---@return integer count
local function check_shard(shard)
  if type(shard) == "table" and shard[1] ~= nil then
    local pair = check.sequence(shard, "shard")
    shard = #pair == 2 and { index = pair[1], count = pair[2] } or check.fail("shard must be { index, count }")
  end
  local given = check.options(shard, { "index", "count" }, "shard")
  local count = check.integer(given.count, "shard.count", 1, MOST_SHARDS)
  return check.integer(given.index, "shard.index", 1, count), count
end

---@class varsel.ExactOptions
---@field tolerance? number the share of the posterior that may provably be left out; 1e-10 by default
---@field shard? { index: integer, count: integer } one share of the work, for `varsel.merge`
---@field average? boolean average the coefficients now, so that a merged fit needs no second pass for them

---Every model, or all but a proved share of the posterior.
---@param options? varsel.ExactOptions
---@return varsel.Search
function search.exact(options)
  local given = check.options(options, { "tolerance", "shard", "average" })
  local fields = { kind = "exact", tolerance = exact.TOLERANCE }
  if given.tolerance ~= nil then
    fields.tolerance = check.number(given.tolerance, "tolerance", { at_least = 0, below = 1 })
  end
  local shard = ""
  if given.shard ~= nil then
    fields.shard, fields.shards = check_shard(given.shard)
    shard = (", shard = { index = %d, count = %d }"):format(fields.shard, fields.shards)
  end
  fields.average = given.average ~= nil and check.type(given.average, "average", "boolean") or nil
  fields.description = ("exact{ tolerance = %s%s%s }"):format(text.number(fields.tolerance), shard,
    fields.average and ", average = true" or "")
  return class.seal(fields)
end

return search
