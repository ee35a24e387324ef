-- What the format keeps of an exact search, beside what it keeps of every search.

local core = require "varsel.core"
local fields = require "varsel.storage.fields"
local model_set = require "varsel.storage.schema.model_set"
local priors = require "varsel.storage.schema.priors"
local shape = require "varsel.storage.shape"

local number, optional = shape.number, shape.optional

local MOST_SHARDS = require("varsel.search.exact").MOST_SHARDS

---@param d integer
---@param p integer
---@return varsel.Rule
local function average(d, p)
  local weights = shape.where(shape.shares(), "a sample with some weight", function(vector)
    return select(2, core.extremes(vector)) > 0
  end)
  return fields.average.shape {
    log_prior = priors.log_masses(d),
    mean = shape.matrix(p, 1),
    covariance = shape.matrix(p, p),
    variance = number(0),
    sample = model_set(weights, d, d + 1),
  }
end

---@type varsel.EngineSchema
return {
  search = function(search)
    local shards = math.type(search.shards) == "integer" and search.shards or nil
    return {
      tolerance = number(0, 1 - 2 ^ -53),
      average = optional(shape.one_of(true)),
      shards = optional(shape.integer(1, MOST_SHARDS)),
      shard = shards and shape.integer(1, shards),
    }
  end,

  found = function(d, p, sizes)
    return {
      inclusion = shape.shares(sizes, d),
      log_dropped = shape.logs(sizes),
      log_cutoff = shape.logs(sizes),
      log_threshold = number(-math.huge),
      estimated_seconds = number(0),
      plan = shape.integer(),
      shards = optional(shape.integer(1, MOST_SHARDS)),
      average = optional(average(d, p)),
    }
  end,
}
