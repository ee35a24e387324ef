---@meta
-- Types of csrc/binding/adequacy.c.

---@class varsel.core
local core = {}

---Checks of one model at its maximum (csrc/family/glm/adequacy.h).
---@class varsel.Adequacy
---@field is_separated boolean
---@field dispersion number
---@field z number
---@field terms? integer[] of the model

---@param problem varsel.Problem
---@param models integer[][] just one
---@param rows { frequencies?: varsel.Vector } for each of the likelihood's rows
---@return varsel.Adequacy
function core.check_adequacy(problem, models, rows) end
