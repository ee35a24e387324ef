-- How two fits differ in their data or settings, in words that end "parts[2] and parts[1] differ in ...".

local core = require "varsel.core"
local designs = require "varsel.design"
local fits = require "varsel.fit.class"
local text = require "varsel.text"

-- Tables of priors and summaries of data are computed, so their last bits may differ between machines.
-- The rows themselves may not.
local ROUNDING = 1e-9

---@param a any plain data
---@param b any
---@param tolerance number
---@return boolean
local function same(a, b, tolerance)
  if rawequal(a, b) or type(a) ~= type(b) then
    return rawequal(a, b)
  elseif type(a) == "number" then
    return math.abs(a - b) / (1 + math.abs(a)) <= tolerance
  elseif type(a) == "userdata" then
    local rows, columns = core.shape(a)
    return rows == core.shape(b) and columns == select(2, core.shape(b))
      and not core.first_difference { rows = rows, a = { a }, b = { b }, tolerance = tolerance }
  elseif type(a) ~= "table" then
    return false
  end
  for key, item in next, a do
    if not same(item, rawget(b, key), tolerance) then
      return false
    end
  end
  for key in next, b do
    if rawget(a, key) == nil then
      return false
    end
  end
  return true
end

---@param what string
---@param a string
---@param b string
---@return string
local function versus(what, a, b)
  return a == b and ("%s (both are called %s)"):format(what, a) or ("%s (%s against %s)"):format(what, a, b)
end

---@param what string
---@param a string[]
---@param b string[]
---@return string?
local function in_names(what, a, b)
  for i = 1, math.max(#a, #b) do
    if a[i] ~= b[i] then
      return versus(what, a[i] and text.show(a[i]) or "no more", b[i] and text.show(b[i]) or "no more")
    end
  end
end

---@param a varsel.Design
---@param b varsel.Design
---@return string?
local function in_layout(a, b)
  if a.rows_used ~= b.rows_used then
    return versus("their data", text.counted(a.rows_used, "row"), text.count(b.rows_used))
  end
  return in_names("the response", { a.response }, { b.response })
    or in_names("their family", { a.family or "gaussian" }, { b.family or "gaussian" })
    or in_names("the level that is a success", { a.success }, { b.success })
    or in_names("`always`", a.always, b.always)
    or not same(a.recipe.absorbed, b.recipe.absorbed, 0) and "the factors that they absorb"
    or in_names("their terms", a.terms, b.terms)
    or in_names("the columns of `always`", a.fixed_names, b.fixed_names)
    or in_names("their columns", a.column_names, b.column_names)
    or not same(a.widths, b.widths, 0) and "the columns of their terms"
    or (not a.weights) ~= (not b.weights) and "their weights (only one has any)"
    or (not a.offset) ~= (not b.offset) and "their offsets (only one has any)"
    or (not a.stratum) ~= (not b.stratum) and "their strata (only one has any)"
    or ((not a.trials) ~= (not b.trials) or (not a.time) ~= (not b.time)) and "the form of the response"
    or (not a.cluster) ~= (not b.cluster) and "their clusters (only one has any)"
    or (next(a.parents) or next(b.parents)) and (a.heredity ~= b.heredity or not same(a.parents, b.parents, 0))
      and versus("heredity", a.heredity, b.heredity)
    or nil
end

---@param a varsel.Design
---@param b varsel.Design of the same layout
---@return string?
local function in_values(a, b)
  local absorbed_names = {}
  for i, term in ipairs(a.recipe.absorbed or {}) do
    absorbed_names[i] = term.name
  end
  for _, group in ipairs {
    { { a.y }, { b.y }, { a.response } },
    { { a.weights }, { b.weights }, { "weights" } },
    { { a.trials }, { b.trials }, { "trials" } },
    { { a.time }, { b.time }, { "time" } },
    { { a.stratum }, { b.stratum }, { "strata" } },
    { { a.offset }, { b.offset }, { "offset" } },
    { { a.cluster }, { b.cluster }, { "cluster" } },
    { a.absorbed and a.absorbed.codes or {}, b.absorbed and b.absorbed.codes or {}, absorbed_names },
    { a.fixed, b.fixed, a.fixed_names },
    { a.columns, b.columns, a.column_names },
  } do
    local column, row = core.first_difference { rows = a.rows_used, a = group[1], b = group[2], tolerance = 0 }
    if column then
      return ("their data (%s, in row %s)"):format(text.show(group[3][column]),
        text.count(a.row_numbers and core.get(a.row_numbers, row) or row))
    end
  end
end

---What a reduction says of its data, whichever way its rows were rotated. The cross products would be
---too many to list, so they are multiplied by a vector that shares no pattern with any data.
---@param reduction varsel.Reduction
---@return varsel.Matrix[]
local function summaries(reduction)
  local z = reduction.z
  local probe = {}
  for j = 1, select(2, core.shape(z)) do
    probe[j] = math.sin(j * j)
  end
  local combination = core.transpose(core.multiply(z, core.vector(probe)))
  return { reduction.centre, reduction.length, core.multiply(combination, z) }
end

---@param a varsel.Fit
---@param b varsel.Fit of the same layout
---@return string?
local function in_data(a, b)
  if fits.has_rows(a) and fits.has_rows(b) then
    return in_values(a.design, b.design)
  elseif not same(summaries(a.problem.reduction), summaries(b.problem.reduction), ROUNDING)
    or not same(designs.response_means(a.design), designs.response_means(b.design), ROUNDING) then
    return "their data (the means or the cross products)"
  end
end

---@param fields table
---@param ... string
---@return table copy without those keys
local function without(fields, ...)
  local copy = {}
  for key, value in next, fields do
    copy[key] = value
  end
  for _, key in ipairs { ... } do
    copy[key] = nil
  end
  return copy
end

---@param a varsel.Fit
---@param b varsel.Fit
---@return string?
local function in_settings(a, b)
  local first, second = a.problem, b.problem
  if not same(first.log_prior, second.log_prior, ROUNDING) or not same(first.cost, second.cost, 0)
    or not same(first.first_order, second.first_order, ROUNDING) or first.dilution ~= second.dilution then
    return versus("the model prior", a.model_prior.description, b.model_prior.description)
  elseif first.coef_prior.kind == second.coef_prior.kind
    and first.coef_prior.degrees_ignore_rank ~= second.coef_prior.degrees_ignore_rank then
    return "the degrees of freedom under BIC or AIC (only one comes from a file of format 1)"
  elseif not same(without(first.coef_prior, "label"), without(second.coef_prior, "label"), ROUNDING) then
    return versus("the coefficient prior", first.coef_prior.label, second.coef_prior.label)
  elseif not same(without(a.search, "shard", "description"), without(b.search, "shard", "description"), 0) then
    return versus("the search", a.search.description, b.search.description)
  elseif first.reduction.full_rank_only ~= second.reduction.full_rank_only
    and #a.design.column_names > #a.design.terms then -- the two rules agree on terms of one column
    return "the rule for terms that overlap (only one comes from a file of format 1)"
  elseif a.found.method ~= b.found.method then
    return versus("the search that ran", a.found.method, b.found.method)
  end
end

---@param a varsel.Fit
---@param b varsel.Fit
---@return string? nil if they can be merged
return function(a, b)
  return in_layout(a.design, b.design) or in_data(a, b) or in_settings(a, b)
end
