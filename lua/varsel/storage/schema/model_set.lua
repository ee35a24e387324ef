-- A weighted set of models, wherever the format has one.

local core = require "varsel.core"
local fields = require "varsel.storage.fields"
local shape = require "varsel.storage.shape"

local VECTOR = shape.any_matrix(nil, 1)

---@param weights varsel.Rule
---@param d integer
---@param sizes integer above every model's
---@param keep? integer the most of one size, if the set is of best models and so in order
---@return varsel.Rule
return function(weights, d, sizes, keep)
  local vectors = fields.model_set.shape { sizes = VECTOR, terms = VECTOR, weights = weights }
  return shape.where(vectors, keep and "a set of models, heaviest first" or "a set of models", function(set)
    return core.shape(set.sizes) == core.shape(set.weights) and core.is_model_set(set, d, sizes, keep)
  end)
end
