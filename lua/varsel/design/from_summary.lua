-- The design of `{ summary }`. It has no rows; the summary's root stands in for them.

local check = require "varsel.check"
local core = require "varsel.core"
local summaries = require "varsel.summary.class"
local tables = require "varsel.tables"
local text = require "varsel.text"

-- Listing the dependencies of more variables than this would cost more than the search.
local MOST_LISTED = 256

---@param summary varsel.Summary
---@return "full"|"listed"|"unlisted"
local function rank_rule(summary)
  local d = #summary.variables
  if summary.rank == d then
    return "full"
  end
  return not summary.is_rounded and d <= MOST_LISTED and d + 2 <= summary.n and "listed" or "unlisted"
end

---@param summary varsel.Summary
---@param fixed integer[] places among its variables
---@param candidates integer[]
---@return varsel.RootData
local function split_root(summary, fixed, candidates)
  local function views(places)
    local columns = {}
    for j, place in ipairs(places) do
      columns[j] = core.view(summary.root, place)
    end
    return columns
  end

  local response = #summary.variables + 1
  local order = tables.joined(fixed, candidates, { response })
  return {
    fixed = views(fixed),
    columns = views(candidates),
    y = core.view(summary.root, response),
    n = summary.n,
    centre = summary.means and core.vector(tables.pick(summary.means, order)) or core.zeros(response, 1),
    rounding = summary.rounding,
    q_floor = summary.q_floor,
    rank = rank_rule(summary),
  }
end

---@param names string[]
---@param always string[]
---@return integer[] fixed
---@return integer[] candidates
local function split_places(names, always)
  local is_known = tables.set_of(names)
  for _, name in ipairs(always) do
    if not is_known[name] then
      check.fail("always names %s, but the summary has no such variable; %s", text.show(name),
        check.suggest(name, names))
    end
  end
  local is_fixed = tables.set_of(always)
  local fixed, candidates = {}, {}
  for place, name in ipairs(names) do
    table.insert(is_fixed[name] and fixed or candidates, place)
  end
  return fixed, candidates
end

---@param design varsel.Design empty but for `heredity`
---@param options table<string, any>
---@param always? string[]
---@return varsel.KeptRows
local function from_summary(design, options, always)
  local summary = summaries.class.open(options.summary, "summary") --[[@as varsel.Summary]]
  local names = summary.variables
  local fixed, candidates = split_places(names, always or {})
  design.response = "y"
  design.rows_used = summary.n
  design.always = tables.pick(names, fixed)
  design.fixed_names = design.always
  design.fixed_terms = design.always
  design.terms = tables.pick(names, candidates)
  design.column_names = design.terms
  for term in ipairs(design.terms) do
    design.widths[term] = 1
  end
  design.notes = tables.copy_list(summary.notes)
  design.recipe.response = { name = "y" }
  design.recipe.names = names
  design.recipe.fixed = design.always
  design.recipe.candidates = design.terms

  design.fixed = nil
  design.columns = nil
  design.summary_kind = summary.kind
  design.lacks_means = summary.means == nil or nil
  design.summary = options.summary
  design.root = split_root(summary, fixed, candidates)
  return { count = summary.n, dropped = 0 }
end

return from_summary
