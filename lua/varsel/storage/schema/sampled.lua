-- What the format keeps of a sampler's run, beside what it keeps of every search.

local core = require "varsel.core"
local fields = require "varsel.storage.fields"
local model_set = require "varsel.storage.schema.model_set"
local priors = require "varsel.storage.schema.priors"
local shape = require "varsel.storage.shape"

local integer, matrix, number, optional = shape.integer, shape.matrix, shape.number, shape.optional

local COUNT, POSITIVE = integer(0, 1 << 53), number(2 ^ -1074)

---@param d integer
---@param sizes integer
---@return varsel.Rule
local function chain(d, sizes)
  local time = shape.where(matrix(nil, 1, 0), "of a possible length", function(vector)
    return core.shape(vector) <= sizes
  end)
  return shape.given(shape.having { time = time }, function(saved)
    return fields.chain.shape {
      iterations = COUNT,
      burn_in = COUNT,
      log_prior = priors.log_masses(d),
      log_evidence = number(-math.huge),
      evidence_error = optional(number(0, math.huge)),
      time = time,
      held = shape.where(matrix(d), "within the sizes that the chain met", function(held)
        return select(2, core.shape(held)) <= core.shape(saved.time)
      end),
      variance = matrix(d, 1, 0, math.huge),
      draws = model_set(shape.logs(), d, (core.shape(saved.time))),
    }
  end)
end

---Chains that shared their records would count twice, and cost more to read than the file is long.
---@param chains any
---@return boolean
local function are_separate(chains)
  local seen = {}
  for _, each in ipairs(chains) do
    local draws = each.draws
    for _, part in ipairs { each.time, each.held, each.variance, draws.sizes, draws.terms, draws.weights } do
      if seen[part] then
        return false
      end
      seen[part] = true
    end
  end
  return #chains > 0
end

local ANY_MATRIX = shape.any_matrix()
local ANY_SET = shape.having { sizes = ANY_MATRIX, terms = ANY_MATRIX, weights = ANY_MATRIX }
local CHAINS = shape.where(
  shape.list(shape.having { time = ANY_MATRIX, held = ANY_MATRIX, variance = ANY_MATRIX, draws = ANY_SET }),
  "a list of separate chains", are_separate)

---@type varsel.EngineSchema
return {
  search = function()
    return {
      iterations = optional(integer(1)),
      burn_in = optional(COUNT),
      chains = optional(integer(1)),
      start = optional(shape.list(shape.text)),
      precision = optional(POSITIVE),
      max_seconds = optional(POSITIVE),
    }
  end,

  found = function(d, _, sizes)
    return {
      inclusion = matrix(sizes, d), -- estimates, which can stray past 1
      chains = shape.given(CHAINS, function()
        return shape.list(chain(d, sizes))
      end),
      jumps = COUNT,
      timed_out = shape.boolean,
      witnesses = optional(shape.list(shape.indices(d))),
      seeds = optional(shape.list(integer())),
    }
  end,
}
