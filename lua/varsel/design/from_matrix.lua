-- The design of `{ x, y, names }`. It shows the user's matrix, and copies it only to drop rows.

local check = require "varsel.check"
local cluster = require "varsel.design.cluster"
local core = require "varsel.core"
local limit = require "varsel.formula.limit"
local matrix = require "varsel.matrix"
local response = require "varsel.design.response"
local rows = require "varsel.design.rows"
local tables = require "varsel.tables"
local text = require "varsel.text"

---@param given any
---@param count integer
---@return string[] names
---@return table<string, integer> position
local function column_names(given, count)
  local names = given ~= nil and check.names(given, "names") or {}
  local position = {}
  if given ~= nil and #names ~= count then
    check.fail("names has %s, but x has %s", text.counted(#names, "name"), text.counted(count, "column"))
  end
  for j = 1, count do
    local name = names[j] or ("x" .. j)
    if position[name] or name == "" then
      check.reject(name, "names[" .. j .. "]", "a name that no other column has")
    end
    names[j], position[name] = name, j
  end
  return names, position
end

---Gives each column of x its place among the fixed columns or the candidates.
---@param design varsel.Design
---@param x varsel.Matrix
---@param names string[]
---@param fixed table<string, any>
local function place_columns(design, x, names, fixed)
  local whole = next(fixed) == nil
  for j, name in ipairs(names) do
    local terms, blocks = design.terms, design.columns
    if fixed[name] then
      terms, blocks = design.always, design.fixed
    else
      design.widths[#terms + 1] = 1
    end
    terms[#terms + 1] = name
    if not whole then
      blocks[#blocks + 1] = core.view(x, j)
    elseif j == 1 then
      blocks[#blocks + 1] = x
    end
  end
  design.column_names, design.fixed_names, design.fixed_terms = design.terms, design.always, design.always
  design.recipe.names, design.recipe.fixed, design.recipe.candidates = names, design.always, design.terms
end

---@param design varsel.Design empty but for `heredity`
---@param options table<string, any>
---@param always? string[]
---@return varsel.KeptRows
local function from_matrix(design, options, always)
  local x = core.view(matrix.from(options.x, "x"))
  local count, width = core.shape(x)
  limit.check_terms(width, "x")
  local y = rows.vector(options.y, "y", count, "x")
  local weights = options.weights ~= nil and rows.vector(options.weights, "weights", count, "x") or nil
  local names, position = column_names(options.names, width)
  local fixed = {}
  for _, name in ipairs(always or {}) do
    fixed[name] = position[name]
      or check.fail("always names %s, but x has no such column; %s", text.show(name), check.suggest(name, names))
  end
  local function describe(block, j)
    return block == 1 and ("x (column %d, %s)"):format(j, text.show(names[j])) or block == 2 and "y" or "weights"
  end
  local inputs = { count = count, blocks = { x, y, weights }, weights = weights, describe = describe }
  local clusters = cluster.read(options.cluster, count)
  cluster.add_input(inputs, clusters)
  local kept = rows.keep(inputs, options.missing or "error", design.notes)
  rows.require_enough(kept, #tables.unique(always or {}), design.notes)
  design.rows_used = kept.count
  design.recipe.response = { name = "y" }
  design.weights = weights and rows.take(weights, kept)
  design.cluster = clusters and rows.take(clusters, kept)
  response.read(design, { name = "y", kept = kept, { name = "y", values = rows.take(y, kept) } }, options.family)
  place_columns(design, rows.take(x, kept), names, fixed)
  return kept
end

return from_matrix
