-- The model prior of those who name none.

local hedged = require "varsel.model_prior.hedged"
local prior = require "varsel.model_prior.prior"

local default = {}

---`generalised_beta():hedged()`.
---@return varsel.ModelPrior
function default.by_size()
  return prior.class.new(hedged.default())
end

---`by_order()` if heredity binds any of the design's terms, and otherwise its `first`.
---@param design varsel.Design
---@return varsel.ModelPrior
function default.for_design(design)
  local binds = prior.count_parentless(design) < #design.terms
  local chosen = binds and prior.class.new(require("varsel.model_prior.by_order").new()) or default.by_size()
  chosen.is_default = true
  return chosen
end

return default
