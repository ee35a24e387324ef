-- The knots or scaling of poly() and ns(), as the format keeps them.

local basis_call = require "varsel.formula.basis_call"
local fields = require "varsel.storage.fields"
local shape = require "varsel.storage.shape"

local optional = shape.optional
local NUMBER, POSITIVE = shape.number(), shape.number(2 ^ -1074)

---@param knots number[]
---@return boolean
local function are_knots(knots)
  local last = #knots
  for i = 2, last do
    if knots[i] < knots[i - 1] then
      return false
    end
  end
  return last >= 2 and last <= basis_call.MAX_DF + 1 and knots[1] < knots[2] and knots[last - 1] < knots[last]
end

---@param basis varsel.Basis
---@return boolean
local function is_of_one_kind(basis)
  local count = 0
  for _ in pairs(basis) do
    count = count + 1
  end
  if basis.degree or basis.knots then
    return count == 1
  end
  return count == 4 and #basis.shifts >= 1 and #basis.shifts <= basis_call.MAX_DEGREE
    and #basis.norms == #basis.shifts + 1
end

return shape.where(fields.basis.shape {
  degree = optional(shape.integer(1, basis_call.MAX_DEGREE)),
  centre = optional(NUMBER),
  spread = optional(POSITIVE),
  shifts = optional(shape.list(NUMBER)),
  norms = optional(shape.list(POSITIVE)),
  knots = optional(shape.where(shape.list(NUMBER), "rising from one boundary to the other", are_knots)),
}, "powers, orthogonal polynomials or a spline", is_of_one_kind)
