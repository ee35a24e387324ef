-- Dilution is for terms that repeat each other. The correlations among one term's own columns only reflect its coding,
-- such as a factor's reference level or a spline's basis, so a model's determinant is divided by those of its terms.

local core = require "varsel.core"

-- Columns this near to dependence give their term no mass, so there is nothing to divide.
local SINGULAR = 1e-14

---@param columns varsel.Matrix of length 1, as its rows
---@return number
local function log_determinant(columns)
  local sum = 0
  for _, value in ipairs(core.values(core.singular_values(columns))) do
    if value < SINGULAR then
      return 0
    end
    sum = sum + 2 * math.log(value)
  end
  return sum
end

---@param problem varsel.Problem
---@return varsel.Vector? logs by term; nil if the prior is not diluted, or each term is one column
return function(problem)
  if not problem.dilution or core.shape(problem.reduction.min_pivot) == #problem.widths then
    return nil
  end
  local columns = core.transpose(problem.reduction.z)
  local logs = {}
  local before = 0
  for term, width in ipairs(problem.widths) do
    local numbers = {}
    for j = 1, width do
      numbers[j] = before + j
    end
    logs[term] = width > 1 and log_determinant(core.take_rows(columns, core.vector(numbers))) or 0
    before = before + width
  end
  return core.vector(logs)
end
