---@meta
-- Types of csrc/binding/credible.c.

---@class varsel.core
local core = {}

---@class varsel.CredibleSet
---@field terms integer[] in the order they joined
---@field coverage number
---@field purity number

---@class varsel.CredibleRequest
---@field sample varsel.ModelSet
---@field inclusion varsel.Vector
---@field ranked integer[] all the terms, the most probable first
---@field coverage number
---@field purity number

---@param problem varsel.Problem
---@param request varsel.CredibleRequest
---@param run varsel.RunOptions
---@return varsel.CredibleSet[]
function core.credible_sets(problem, request, run) end
