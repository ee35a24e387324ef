-- Whether the fits of a comparison explain the same response on the same rows.

local core = require "varsel.core"
local text = require "varsel.text"

---A response on some rows, and the columns of the comparison that were fitted to it.
---@class varsel.DataSet
---@field response string
---@field rows integer
---@field source_rows integer with those dropped for missing values
---@field row_numbers? varsel.Vector
---@field y? varsel.Vector unless the fit was saved without its rows
---@field mean? number of the response, unless a summary lacks it
---@field labels string[]

local same_rows = {}

local ROUNDING = 1e-12

---@param a varsel.Vector
---@param b varsel.Vector as long
---@return boolean
local function equal(a, b)
  return not core.first_difference { rows = core.shape(a), a = { a }, b = { b }, tolerance = 0 }
end

---Rows are known by their response. One of few values can agree by chance, so of two fits that left rows
---out of one source, their numbers must agree too. Without the rows, the response's mean must serve.
---@param a varsel.DataSet
---@param b varsel.DataSet
---@return boolean
local function same(a, b)
  if a.rows ~= b.rows then
    return false
  elseif not a.mean or not b.mean then
    return true
  elseif not a.y or not b.y then
    return math.abs(a.mean - b.mean) <= ROUNDING * math.abs(a.mean)
  elseif not equal(a.y, b.y) then
    return false
  elseif a.row_numbers and b.row_numbers and a.source_rows == b.source_rows then
    return equal(a.row_numbers, b.row_numbers)
  end
  return true
end

---The place of a fit's data among those seen so far, to which they are added if they are new.
---@param seen varsel.DataSet[]
---@param fit varsel.Fit
---@param label? string of its column, if it has one
---@return integer
function same_rows.place(seen, fit, label)
  local design, centres = fit.design, fit.problem.reduction.centre
  local own = {
    response = design.response,
    rows = design.rows_used,
    source_rows = design.rows_used + design.rows_dropped,
    row_numbers = design.row_numbers,
    y = design.y,
    mean = not design.lacks_means and core.get(centres, (core.shape(centres))) or nil,
    labels = {},
  }
  local place = 1
  while seen[place] and not same(seen[place], own) do
    place = place + 1
  end
  seen[place] = seen[place] or own
  local labels = seen[place].labels
  labels[#labels + 1] = label
  return place
end

---@param seen varsel.DataSet[] more than one; the first is that of the original fit
---@return string
function same_rows.doubt(seen)
  local parts = {}
  for place, data in ipairs(seen) do
    local users = #data.labels > 0 and text.list(data.labels) or "the original fit"
    parts[place] = ("data set %d, %s on %s, for %s"):format(place, data.response, text.counted(data.rows, "row"), users)
  end
  return ("These fits are to different rows or responses, so they differ in more than their settings: %s. "
    .. "To compare settings alone, give all the same complete rows, in the same order."):format(
    table.concat(parts, "; "))
end

return same_rows
