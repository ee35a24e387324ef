-- A design's family, and its response as that family reads it.

local check = require "varsel.check"
local column = require "varsel.frame.column"
local core = require "varsel.core"
local rows = require "varsel.design.rows"
local text = require "varsel.text"

local response = {}

---@alias varsel.Family "gaussian"|"binomial"|"poisson"|"negative_binomial"|"cox"

local FAMILIES = { "gaussian", "binomial", "poisson", "negative_binomial", "cox" }
local FAMILY_OF_PAIR = { cbind = "binomial", Surv = "cox" }

-- Doubles hold every whole number up to a little above this.
local LARGEST_COUNT = 1e15

local NEVER_VARIES = "it is the same in every other row, so there is nothing to explain"

---One column of a response, on the kept rows.
---@class varsel.ResponsePart: varsel.Column
---@field name string

---@class varsel.Response
---@field name string
---@field pair? "cbind"|"Surv" the call that joins two parts
---@field kept varsel.KeptRows
---@field [integer] varsel.ResponsePart

---@param values varsel.Vector
---@param least number
---@param most number
---@return integer? row the first that holds anything but a whole number in that range
local function find_outside(values, least, most)
  local first = math.huge
  for _, test in ipairs {
    { values, "fractional" },
    { core.elementwise("-", values, least), "negative" },
    { core.elementwise("-", most, values), "negative" },
  } do
    local found, row = core.find_value({ test[1] }, test[2])
    first = found and math.min(first, row) or first
  end
  return math.tointeger(first)
end

---@param given varsel.Response
---@param part varsel.ResponsePart
---@param row integer among those kept
---@param rule string
local function refuse_cell(given, part, row, rule)
  check.fail("%s is %s in row %s, but %s", text.show(part.name), text.show(column.cell(part, row)),
    rows.number(given.kept, row), rule)
end

---@param given varsel.Response
---@param part varsel.ResponsePart
---@param what string
---@return varsel.Vector
local function numbers(given, part, what)
  if part.levels then
    refuse_cell(given, part, 1, what .. " must be a number, and this column is categorical")
  end
  return part.values
end

---@param given varsel.Response
---@param part varsel.ResponsePart
---@return varsel.Vector
local function counts(given, part)
  local row = find_outside(numbers(given, part, "a count"), 0, LARGEST_COUNT)
  if row then
    refuse_cell(given, part, row, "a count must be a whole number from 0 to " .. text.number(LARGEST_COUNT))
  end
  return part.values
end

---@param values varsel.Vector
---@return boolean
local function is_all_zero(values)
  return select(2, core.extremes(values)) == 0
end

---The first row of the rarest level, which is the likeliest to be a slip.
---@param part varsel.ResponsePart categorical
---@return integer
local function row_of_rarest(part)
  local tally = core.tally(part.values, #part.levels)
  local rarest = 1
  for level, count in ipairs(tally) do
    if count <= tally[rarest] then
      rarest = level
    end
  end
  return (select(2, core.find_value({ core.elementwise("-", part.values, rarest) }, "zero")))
end

---@param design varsel.Design
---@param given varsel.Response
local function read_binary(design, given)
  local part = given[1]
  local least, most = core.extremes(part.values)
  if least == most then
    refuse_cell(given, part, 1, NEVER_VARIES)
  elseif part.levels and #part.levels > 2 then
    refuse_cell(given, part, row_of_rarest(part), ("a categorical response must have two levels, and this has %s: %s")
      :format(text.count(#part.levels), text.list(part.levels, "and", 6)))
  elseif part.levels then
    design.y = core.elementwise("-", part.values, 1)
    design.success = part.levels[2]
    return
  end
  local row = find_outside(part.values, 0, 1)
  if row then
    refuse_cell(given, part, row,
      "a binomial response must be 0 or 1, have two levels, or be cbind(successes, failures)")
  end
  design.y = part.values
end

---@type table<varsel.Family, fun(design: varsel.Design, given: varsel.Response)>
local READERS = {}

function READERS.gaussian(design, given)
  design.y = numbers(given, given[1], "the response of a linear model")
end

function READERS.binomial(design, given)
  if not given.pair then
    return read_binary(design, given)
  end
  design.y = counts(given, given[1])
  local failures = counts(given, given[2])
  design.trials = core.elementwise("+", design.y, failures)
  local lacking = is_all_zero(design.y) and given[1] or is_all_zero(failures) and given[2]
  if lacking then
    refuse_cell(given, lacking, 1, NEVER_VARIES)
  end
end

function READERS.poisson(design, given)
  design.y = counts(given, given[1])
  local least, most = core.extremes(design.y)
  if most == 0 or least == most and not design.offset then
    refuse_cell(given, given[1], 1, NEVER_VARIES)
  end
end

READERS.negative_binomial = READERS.poisson

---@param given varsel.Response
---@return varsel.Vector events 1 or 0
---@return integer? censored the status of a censored time, if that is a number
local function read_status(given)
  local part = given[2]
  local rule = "a status must be 0 or 1, 1 or 2, or false or true, where the second is an event"
  if part.levels then
    local is_event = {}
    for code, level in ipairs(part.levels) do
      local logical = column.LOGICALS[level]
      is_event[code] = logical == nil and -1 or logical and 1 or 0
    end
    local events = core.take_rows(core.vector(is_event), part.values)
    local found, row = core.find_value({ events }, "negative")
    return found and refuse_cell(given, part, row, rule) or events
  end
  local censored = not core.find_value({ part.values }, "zero")
    and core.find_value({ core.elementwise("-", part.values, 2) }, "zero") and 1 or 0
  local row = find_outside(part.values, censored, censored + 1)
  return row and refuse_cell(given, part, row, rule) or core.elementwise("-", part.values, censored), censored
end

function READERS.cox(design, given)
  design.time = numbers(given, given[1], "a time")
  design.y, design.recipe.censored = read_status(given)
  if is_all_zero(design.y) then
    refuse_cell(given, given[2], 1, "it is the same in every other row, so there is no event to explain")
  end
end

---@param given varsel.Response
---@return varsel.Family
local function usual_family(given)
  local part = given[1]
  if given.pair then
    return FAMILY_OF_PAIR[given.pair]
  elseif part.levels then
    return "binomial"
  end
  local least, most = core.extremes(part.values)
  local is_binary = least == 0 and most == 1 and not core.find_value({ part.values }, "fractional")
  return is_binary and "binomial" or "gaussian"
end

---@param design varsel.Design
---@param family varsel.Family
---@param given varsel.Response
local function refuse_mismatch(design, family, given)
  if given.pair and FAMILY_OF_PAIR[given.pair] ~= family then
    check.fail('the response %s is for family = "%s", not "%s"', given.name, FAMILY_OF_PAIR[given.pair], family)
  elseif family == "cox" and not given.pair then
    check.fail 'family = "cox" needs a formula with a response such as "Surv(time, status) ~ ."'
  elseif design.stratum and family ~= "cox" then
    check.fail('strata() is for Cox models, and this family is "%s"; name the factor in always instead', family)
  end
end

---@param design varsel.Design
---@param given varsel.Response
local function require_frequencies(design, given)
  local row = find_outside(design.weights, 1, LARGEST_COUNT)
  if row then
    check.fail('the weight of row %s is %s, but in the %s family a weight says how many times its row occurs, so it '
      .. 'must be a whole number; only family = "gaussian" takes precisions', rows.number(given.kept, row),
      core.get(design.weights, row), design.family)
  end
end

---Sets the design's `response`, `family` and `y`, and what else the family has of `trials`, `success` and `time`.
---@param design varsel.Design with its weights and strata
---@param given varsel.Response
---@param named any the option `family`
function response.read(design, given, named)
  local family = named == nil and usual_family(given) or check.choice(named, "family", FAMILIES)
  refuse_mismatch(design, family, given)
  design.response = given.name
  design.family = family ~= "gaussian" and family or nil
  READERS[family](design, given)
  if design.family and design.weights then
    require_frequencies(design, given)
  end
end

return response
