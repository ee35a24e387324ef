-- The constructors of `varsel.search`.

local check = require "varsel.check"
local class = require("varsel.search.class").class
local exact = require "varsel.search.exact"
local text = require "varsel.text"

---@class varsel.search
local search = {}

local MOST_CHAINS = 1024
local MOST_ITERATIONS = 1000000000000

---The exact search where it takes a few seconds or less, and otherwise a sampler.
---@param options? table there are none
---@return varsel.Search
function search.auto(options)
  check.no_options(options, "this search takes no options")
  return class.seal { kind = "auto", description = "auto()" }
end

---@param shard any `{ index = i, count = n }` or `{ i, n }`
---@return integer index
---@return integer count
local function check_shard(shard)
  if type(shard) == "table" and shard[1] ~= nil then
    local pair = check.sequence(shard, "shard")
    if #pair ~= 2 then
      check.fail("shard must be { index, count }")
    end
    shard = { index = pair[1], count = pair[2] }
  end
  local given = check.options(shard, { "index", "count" }, "shard")
  local count = check.integer(given.count, "shard.count", 1, exact.MOST_SHARDS)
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
  fields.average = check.flag(given.average, "average") or nil
  fields.description = ("exact{ tolerance = %s%s%s }"):format(text.number(fields.tolerance), shard,
    fields.average and ", average = true" or "")
  return class.seal(fields)
end

---@class varsel.SamplerOptions
---@field iterations? integer of each chain; without it, the run lasts until `precision` is met
---@field burn_in? integer iterations of each chain to discard first
---@field chains? integer 8 by default
---@field start? string[] the terms of the model that all chains start from
---@field precision? number the largest standard error of an inclusion probability; 0.003 by default
---@field max_seconds? number 60 by default, or no limit with `iterations`

local SAMPLER_OPTIONS = { "iterations", "burn_in", "chains", "start", "precision", "max_seconds" }

---@type table<string, any[]> a check, and its arguments after the value and the name
local SAMPLER_CHECKS = {
  iterations = { check.integer, 1, MOST_ITERATIONS },
  burn_in = { check.integer, 0, MOST_ITERATIONS },
  chains = { check.integer, 1, MOST_CHAINS },
  start = { check.names },
  precision = { check.number, { above = 0, below = 1 } },
  max_seconds = { check.number, { above = 0 } },
}

---@param value number|string[]
---@return string
local function shown(value)
  if type(value) == "number" then
    return text.number(value)
  end
  local names = {}
  for i, name in ipairs(value) do
    names[i] = text.show(name)
  end
  return #names == 0 and "{}" or "{ " .. table.concat(names, ", ") .. " }"
end

---@param kind string
---@param options any
---@return varsel.Search
local function sampler(kind, options)
  local given = check.options(options, SAMPLER_OPTIONS)
  local parts = {}
  local fields = { kind = kind } ---@type table<string, any>
  for _, name in ipairs(SAMPLER_OPTIONS) do
    if given[name] ~= nil then
      local rule = SAMPLER_CHECKS[name]
      fields[name] = rule[1](given[name], name, table.unpack(rule, 2))
      parts[#parts + 1] = name .. " = " .. shown(fields[name])
    end
  end
  fields.description = kind .. (#parts == 0 and "()" or "{ " .. table.concat(parts, ", ") .. " }")
  return class.seal(fields)
end

---Weighted tempered Gibbs sampling (Zanella and Roberts, 2019). An iteration is one move.
---@param options? varsel.SamplerOptions
---@return varsel.Search
function search.tempered(options)
  return sampler("tempered", options)
end

---The Gibbs sampler. An iteration is a sweep through all the terms.
---@param options? varsel.SamplerOptions
---@return varsel.Search
function search.gibbs(options)
  return sampler("gibbs", options)
end

---Metropolis-Hastings, which adds, deletes and swaps terms. An iteration is one move.
---@param options? varsel.SamplerOptions
---@return varsel.Search
function search.metropolis(options)
  return sampler("metropolis", options)
end

return search
