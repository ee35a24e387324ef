-- What is wrong with a summary, in words. The core finds it (csrc/data/summary).

local check = require "varsel.check"
local core = require "varsel.core"
local text = require "varsel.text"

local faults = {}

---@class varsel.FaultContext: varsel.Matched
---@field kind varsel.SummaryKind
---@field matrix_name string
---@field n integer
---@field panel? integer

---@param context varsel.FaultContext
---@param i integer
---@param j integer
---@return number
local function entry(context, i, j)
  return core.get(context.matrix[j], i)
end

---@param context varsel.FaultContext
---@param i integer
---@param j integer
---@return string such as `0.5 for "a" and "b"`
local function describe_entry(context, i, j)
  local names = context.names
  local place = i == j and "on its diagonal for " .. text.show(names[i])
    or ("for %s and %s"):format(text.show(names[i]), text.show(names[j]))
  return text.show(entry(context, i, j)) .. " " .. place
end

---The variable that is most correlated with the suspect, which may be the one at fault.
---@param context varsel.FaultContext
---@param suspect integer
---@return string
local function describe_partner(context, suspect)
  local partner = suspect == 1 and 2 or 1
  for i = 1, #context.names do
    if i ~= suspect and math.abs(entry(context, i, suspect)) > math.abs(entry(context, partner, suspect)) then
      partner = i
    end
  end
  return ("%s, with a correlation of %s, has %s"):format(text.show(context.names[partner]),
    text.number(entry(context, partner, suspect), 3), text.number(core.get(context.values, partner), 3))
end

---@param context varsel.FaultContext
---@param suspect varsel.Suspect
---@return string
local function describe_suspect(context, suspect)
  local variable = suspect.variable
  return ("%s has z = %s where the others predict %s (%s)"):format(text.show(context.names[variable]),
    text.number(core.get(context.values, variable), 3), text.number(suspect.predicted, 3),
    describe_partner(context, variable))
end

---The other cause of z-scores that do not suit their correlations.
---@param context varsel.FaultContext
---@return string
local function advise_on_panel(context)
  if context.panel then
    return "The panel must be of the same population, and every z-score from the same rows"
  end
  return "If the correlations are from a reference panel, give its size as panel"
end

---@type table<string, fun(context: varsel.FaultContext, found: varsel.Root): string>
local MESSAGES = {}

function MESSAGES.not_finite(context, found)
  local i, j = found.row, found.column
  if math.abs(entry(context, i, j)) < math.huge then
    i, j = j, i
  end
  return ("%s has %s, but every entry must be finite; give both triangles, and leave out a variable that is constant")
    :format(context.matrix_name, describe_entry(context, i, j))
end

function MESSAGES.asymmetric(context, found)
  return ("%s is not symmetric: it has %s, but %s"):format(context.matrix_name,
    describe_entry(context, found.row, found.column), describe_entry(context, found.column, found.row))
end

function MESSAGES.too_large(context, found)
  return ("%s is not positive semidefinite: it has %s, which is %s"):format(context.matrix_name,
    describe_entry(context, found.row, found.column),
    found.row == found.column and "a negative variance" or "a correlation beyond 1")
end

function MESSAGES.indefinite(context, found)
  return ("%s is not positive semidefinite, by more than rounding explains: no data could relate %s to the others as "
    .. "it says; compute every entry from the same rows"):format(context.matrix_name,
    text.show(context.names[found.column]))
end

function MESSAGES.singular(context, found)
  return ("covariance is singular: the estimate of %s is constant, or a combination of the others; leave it out, or "
    .. "give more digits"):format(text.show(context.names[found.column]))
end

function MESSAGES.high_rank(context)
  if context.panel then
    return "with this panel the z-scores are worth too few rows for so many distinct variables; take a smaller region"
  end
  return ("%s has a rank above %s, so it cannot come from n = %s rows%s"):format(context.matrix_name,
    text.count(context.n - 1), text.count(context.n),
    context.kind == "z_scores" and ". " .. advise_on_panel(context) or "")
end

function MESSAGES.flipped(context, found)
  local suspects = found.suspects --[[@as varsel.Suspect[] ]]
  if context.kind == "cross_products" then
    return MESSAGES.contradicts(context, found)
  end
  local described = {}
  for i, suspect in ipairs(suspects) do
    described[i] = describe_suspect(context, suspect)
  end
  return ("z contradicts the correlations, as after a flipped sign: %s. Code each variable the same way in both, or "
    .. "leave it out; if both surely come from the same rows, pass trust_signs = true. %s")
    :format(table.concat(described, "; "), advise_on_panel(context))
end

function MESSAGES.strained(context, found)
  return ("z does not suit the correlations: beyond its clear signals, it varies more than they allow. Most of all, "
    .. "%s. %s. If both surely come from the same rows, pass trust_signs = true")
    :format(describe_suspect(context, found.suspects[1]), advise_on_panel(context))
end

function MESSAGES.contradicts(context, found)
  local suspect = found.suspects[1]
  if context.kind == "cross_products" then
    return ("xty contradicts xtx and yty, most of all for %s: no rows could give all three. Each must be centred, "
      .. "and come from the same rows"):format(text.show(context.names[suspect.variable]))
  end
  return ("z contradicts the correlations: no %s could give both. Most of all, %s. Check its sign, n, and that the "
    .. "correlations are signed. %s"):format(text.counted(context.n, "row"),
    describe_suspect(context, suspect), advise_on_panel(context))
end

---Raises if the core found a fault.
---@param context varsel.FaultContext
---@param found varsel.Root
function faults.refuse(context, found)
  if found.fault then
    check.fail("%s", MESSAGES[found.fault](context, found))
  end
end

return faults
