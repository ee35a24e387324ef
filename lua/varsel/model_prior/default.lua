-- The model prior of those who name none.

local family = require("varsel.model_prior.resolve").family
local prior = require "varsel.model_prior.prior"

local default = {}

---`generalised_beta():hedged()`.
---@return varsel.ModelPrior
function default.by_size()
  return prior.class.new(family("hedged").new(family("generalised_beta").new()))
end

return default
