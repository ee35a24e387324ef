-- Whether the fits of a comparison explain the same response on the same rows.

local core = require "varsel.core"
local designs = require "varsel.design"
local text = require "varsel.text"

---A response on some rows, and the columns of the comparison that were fitted to it.
---@class varsel.DataSet
---@field response string
---@field rows integer
---@field source_rows integer with those dropped for missing values
---@field row_numbers? varsel.Vector
---@field parts? table<string, varsel.Vector> of the response, unless the fit was saved without its rows
---@field means? table<string, number> of those, unless a summary lacks them
---@field labels string[]

local same_rows = {}

local ROUNDING = 1e-12

---@param a varsel.Vector
---@param b varsel.Vector as long
---@return boolean
local function equal(a, b)
  return not core.first_difference { rows = core.shape(a), a = { a }, b = { b }, tolerance = 0 }
end

---@param a number
---@param b number
---@return boolean
local function equal_means(a, b)
  return math.abs(a - b) <= ROUNDING * math.abs(a)
end

---@generic T
---@param a table<string, T> by part of the response
---@param b table<string, T>
---@param agree fun(a: T, b: T): boolean
---@return boolean
local function agree_in_parts(a, b, agree)
  for _, part in ipairs(designs.RESPONSE_PARTS) do
    if (not a[part]) ~= (not b[part]) or a[part] and not agree(a[part], b[part]) then
      return false
    end
  end
  return true
end

---Rows are known by their response, with its trials, times and offset; the family is only a setting.
---One of few values can agree by chance, so of two fits that left rows out of one source, their numbers
---must agree too. Without the rows, the response's means must serve.
---@param a varsel.DataSet
---@param b varsel.DataSet
---@return boolean
local function same(a, b)
  if a.rows ~= b.rows then
    return false
  elseif not a.means or not b.means then
    return true
  elseif not a.parts or not b.parts then
    return agree_in_parts(a.means, b.means, equal_means)
  elseif not agree_in_parts(a.parts, b.parts, equal) then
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
    response = design.response .. (design.offset and " with an offset" or ""),
    rows = design.rows_used,
    source_rows = design.rows_used + design.rows_dropped,
    row_numbers = design.row_numbers,
    labels = {},
  }
  if design.y then
    own.parts = {}
    for _, part in ipairs(designs.RESPONSE_PARTS) do
      own.parts[part] = design[part]
    end
  end
  if not design.lacks_means then
    own.means = designs.response_means(design) or { y = core.get(centres, (core.shape(centres))) }
  end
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
