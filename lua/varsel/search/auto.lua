-- The default search: exact where that is affordable, and otherwise a sampler.

local core = require "varsel.core"
local exact = require "varsel.search.exact"

local auto = {}

-- Estimated work on one thread, so that the choice depends on neither the machine nor `threads`.
local AFFORDABLE_SECONDS = 5

-- With more columns than this, even planning an exact search costs more than sampling, unless
-- they belong to few terms: a sampler is slow to move a factor of hundreds of levels.
local MOST_COLUMNS = 250
local FEW_TERMS = 24

---@param search varsel.Search
---@param problem varsel.Problem
---@param context varsel.SearchContext
---@return varsel.Found
function auto.run(search, problem, context)
  local settings = exact.settings(search, context.keep)
  settings.max_seconds = AFFORDABLE_SECONDS
  local worth_planning = #problem.widths <= FEW_TERMS or core.shape(problem.reduction.min_pivot) <= MOST_COLUMNS
  local found = worth_planning and core.exact(problem, settings, context.run)
  return found or require("varsel.search.sampler").run(search, problem, context)
end

return auto
