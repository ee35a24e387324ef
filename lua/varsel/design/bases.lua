-- The columns of poly() and ns(). A basis is learned once, from the rows of a fit, and then gives the
-- same functions of any values.

local check = require "varsel.check"
local core = require "varsel.core"
local tables = require "varsel.tables"
local text = require "varsel.text"

local bases = {}

-- One more at the same place would let a cubic spline jump there.
local MOST_REPEATS = 3

---Raw powers have a `degree`, and a natural spline has `knots`. The other fields are those of
---orthonormal polynomials in t = (x - centre) / spread, which follow the recurrence
---   norms[1] p_0 = 1,   norms[j + 1] p_j = (t - shifts[j]) p_(j-1) - norms[j] p_(j-2).
---@class varsel.Basis
---@field degree? integer
---@field knots? number[] rising, from one boundary to the other
---@field centre? number
---@field spread? number
---@field shifts? number[]
---@field norms? number[]

---@param a varsel.Vector
---@param b varsel.Vector
---@return number
local function dot(a, b)
  return core.get(core.multiply(core.transpose(a), b), 1)
end

---The orthonormal polynomials of degrees 1 and up. Shifts and norms that the basis lacks are set so that
---they are orthonormal on x, which is Stieltjes's procedure.
---@param basis varsel.Basis
---@param x varsel.Vector
---@param degree integer
---@return varsel.Vector[]
local function orthonormal_polynomials(basis, x, degree)
  local shifts = basis.shifts --[[@as number[] ]]
  local norms = basis.norms --[[@as number[] ]]
  local t = core.elementwise("/", core.elementwise("-", x, basis.centre), basis.spread)
  local before = core.zeros(core.shape(x), 1)
  local latest = core.elementwise("+", before, 1 / norms[1])
  local polynomials = {}
  for j = 1, degree do
    shifts[j] = shifts[j] or dot(core.elementwise("*", t, latest), latest)
    local raised = core.elementwise("*", core.elementwise("-", t, shifts[j]), latest)
    local unscaled = core.elementwise("-", raised, core.elementwise("*", before, norms[j]))
    norms[j + 1] = norms[j + 1] or math.sqrt(dot(unscaled, unscaled))
    before = latest
    latest = core.elementwise("/", unscaled, norms[j + 1])
    polynomials[j] = latest
  end
  return polynomials
end

---@param name string
---@param x varsel.Vector
---@param degree integer
---@return varsel.Basis
local function learn_polynomials(name, x, degree)
  local _, distinct = core.extremes((core.factorise(x)))
  if distinct <= degree then
    check.fail("%s needs at least %s different values, but the rows used have %s", name, degree + 1,
      text.count(distinct))
  end
  local least, most = core.extremes(x)
  local basis = {
    centre = least / 2 + most / 2,
    spread = most / 2 - least / 2,
    shifts = {},
    norms = { math.sqrt((core.shape(x))) },
  }
  orthonormal_polynomials(basis, x, degree)
  for _, norm in ipairs(basis.norms) do
    if not (norm > 0 and norm < math.huge) then
      check.fail("%s cannot be computed, since its values are too close together; lower the degree", name)
    end
  end
  return basis
end

---Knots that cut the values between the boundaries into equal shares, as R's default quantiles do.
---@param x varsel.Vector
---@param pieces integer
---@param lower number
---@param upper number
---@return number[]
local function quantile_knots(x, pieces, lower, upper)
  local rows = core.shape(x)
  local below = core.tally(core.compare("<", rows, x, lower), 1)[1]
  local inside = core.tally(core.compare("<=", rows, x, upper), 1)[1] - below
  local sorted = core.take_rows(x, core.order(x))
  local knots = {}
  for k = 1, inside > 0 and pieces - 1 or 0 do
    local place = below + 1 + (inside - 1) * k / pieces
    local left = core.get(sorted, math.floor(place))
    local right = core.get(sorted, math.ceil(place))
    knots[k] = left + (place % 1) * (right - left)
  end
  return knots
end

---@param name string
---@param x varsel.Vector
---@param call varsel.BasisCall
---@param notes string[] added to
---@return varsel.Basis
local function learn_spline(name, x, call, notes)
  local lower, upper = table.unpack(call.boundary or { core.extremes(x) })
  if lower == upper then
    check.fail("%s needs at least 2 different values, but the rows used have 1", name)
  elseif upper - lower == math.huge then
    check.fail("%s spans too wide a range to hold; rescale its variable", name)
  end
  local wanted = call.df or call.knots and #call.knots + 1 or 1
  local knots = { lower }
  for _, knot in ipairs(call.knots or quantile_knots(x, wanted, lower, upper)) do
    local is_inside = knot > lower and knot < upper
    if call.knots and not is_inside then
      check.fail("%s has a knot at %s, which is not between its boundaries, %s and %s; move it, or give "
        .. "Boundary.knots", name, text.show(knot), text.show(lower), text.show(upper))
    elseif is_inside and knots[#knots - MOST_REPEATS + 1] ~= knot then
      knots[#knots + 1] = knot
    end
  end
  if #knots < wanted then
    notes[#notes + 1] = ("%s has %s, since tied values leave no place for more knots."):format(name,
      text.counted(#knots, "column"))
  end
  return { knots = tables.extend(knots, { upper }) }
end

---@param variable varsel.Variable a call of poly() or ns()
---@param x varsel.Vector its argument on the rows of the fit
---@param notes string[] added to
---@return varsel.Basis
function bases.learn(variable, x, notes)
  local call = variable.basis --[[@as varsel.BasisCall]]
  if call.raw then
    return { degree = call.degree }
  elseif call.degree then
    return learn_polynomials(variable.name, x, call.degree)
  end
  return learn_spline(variable.name, x, call, notes)
end

---@param basis varsel.Basis
---@return integer
function bases.width(basis)
  return basis.degree or basis.knots and #basis.knots - 1 or #basis.shifts
end

---The columns of the basis at x, with NaN where x is missing. Without a basis, x is its own column.
---@param basis? varsel.Basis
---@param x varsel.Vector
---@return varsel.Matrix
function bases.columns(basis, x)
  if not basis then
    return x
  elseif basis.knots then
    return core.natural_spline(x, core.vector(basis.knots))
  end
  local rows = core.shape(x)
  local columns = basis.shifts and orthonormal_polynomials(basis, x, #basis.shifts) or {}
  for power = 1, basis.degree or 0 do
    columns[power] = core.transform("^", rows, x, power)
  end
  return core.join_columns { rows = rows, blocks = columns }
end

return bases
