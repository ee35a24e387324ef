-- The model prior of those who name none.

local family = require("varsel.model_prior.resolve").family
local prior = require "varsel.model_prior.prior"

local default = {}

---`generalised_beta():hedged()`.
---@return varsel.ModelPrior
function default.by_size()
  return prior.class.new(family("hedged").new(family("generalised_beta").new()))
end

---`by_order()` if heredity binds any of the design's terms, and otherwise its `first`.
---@param design varsel.Design
---@return varsel.ModelPrior
function default.for_design(design)
  local binds = prior.count_parentless(design) < #design.terms
  local chosen = binds and prior.class.new(family("by_order").new()) or default.by_size()
  chosen.is_default = true
  return chosen
end

return default
