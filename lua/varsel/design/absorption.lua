-- Fixed effects. In a linear fit, up to two factors of `always` may be absorbed: they get no columns, and are
-- projected out of all the others instead (csrc/data/absorb/absorb.h).

local check = require "varsel.check"
local core = require "varsel.core"
local tables = require "varsel.tables"
local text = require "varsel.text"

local absorption = {}

-- A factor with more levels than this is absorbed, unless the user says otherwise.
absorption.MOST_EXPANDED = 100

-- Beside a factor too large to be expanded at all, the rows are so many that this is the bound for a second.
local HUGE, MOST_EXPANDED_BESIDE_HUGE = 2001, 10

---Of the factors in `recipe.absorbed`, the one with more levels first.
---@class varsel.AbsorbedFactors
---@field codes? varsel.Vector[]
---@field cells? varsel.Matrix in place of the codes, once the rows are gone
---@field dropped_effects varsel.Matrix[] of the blocks of `recipe.dropped`

---What absorbing took from the fixed columns, the candidates and the response.
---@class varsel.Absorbed
---@field rank integer that the factors add to the intercept
---@field effects varsel.Matrix
---@field spread varsel.Vector

---@class varsel.Design
---@field absorbed? varsel.AbsorbedFactors

---@class varsel.Recipe
---@field absorbed? { name: string, variables: integer[] }[]

---@class varsel.Reduction
---@field absorbed? varsel.Absorbed its rank is part of `k0`, but not of `null_factor` or `projection`

---@alias varsel.FactorTerm { name: string, levels: integer, term: varsel.Term }

---@param factors varsel.FactorTerm[] the largest first
---@return varsel.FactorTerm[]
local function choose_by_size(factors)
  local first, second = factors[1], factors[2]
  if not first or first.levels <= absorption.MOST_EXPANDED then
    return {}
  end
  local most = first.levels > HUGE and MOST_EXPANDED_BESIDE_HUGE or absorption.MOST_EXPANDED
  return { first, second and second.levels > most and second or nil }
end

---@param factors varsel.FactorTerm[]
---@param names string[]
---@return varsel.FactorTerm[]
local function choose_by_name(factors, names)
  local is_named = tables.set_of(names)
  local chosen = tables.filter(factors, function(factor)
    return is_named[factor.name]
  end)
  for _, factor in ipairs(chosen) do
    is_named[factor.name] = nil
  end
  for _, name in ipairs(names) do
    if is_named[name] then
      check.fail("absorb names %s, which is not a factor in always", text.show(name))
    end
  end
  if #chosen > 2 then
    check.fail("absorb names %s factors, past the limit of 2; any others in always are expanded", #chosen)
  end
  return chosen
end

---@param design varsel.Design with its family
---@param factors varsel.FactorTerm[] those in `always`, in the order of the formula
---@param wanted any the option `absorb`
---@return varsel.FactorTerm[] absorbed the largest first
function absorption.choose(design, factors, wanted)
  if wanted == false or wanted == nil and design.family then
    return {}
  elseif design.family then
    check.fail('only the gaussian family can absorb a factor, and this one is "%s"', design.family)
  end
  local place_of = {}
  for place, factor in ipairs(factors) do
    place_of[factor] = place
  end
  table.sort(factors, function(a, b)
    return a.levels > b.levels or a.levels == b.levels and place_of[a] < place_of[b]
  end)
  return wanted == nil and choose_by_size(factors) or choose_by_name(factors, check.names(wanted, "absorb"))
end

---@param recipe varsel.Recipe
---@return integer[] counts of each absorbed factor's levels
function absorption.level_counts(recipe)
  local counts = {}
  for i, term in ipairs(recipe.absorbed) do
    counts[i] = #recipe.variables[term.variables[1]].levels
  end
  return counts
end

---@param recipe varsel.Recipe
---@param codes varsel.Vector[]
---@param weights? varsel.Vector
---@return varsel.RowLevels
function absorption.levels(recipe, codes, weights)
  local counts = absorption.level_counts(recipe)
  return {
    rows = core.shape(codes[1]),
    first_levels = counts[1],
    second_levels = counts[2] or 1,
    codes = codes,
    weights = { weights },
  }
end

---Those of the design's rows or, if they are gone, of their cells.
---@param design varsel.Design
---@return varsel.RowLevels
function absorption.own_levels(design)
  local absorbed = design.absorbed --[[@as varsel.AbsorbedFactors]]
  if absorbed.codes then
    return absorption.levels(design.recipe, absorbed.codes, design.weights)
  end
  local cells = absorbed.cells --[[@as varsel.Matrix]]
  return absorption.levels(design.recipe, { core.view(cells, 1), core.view(cells, 2) }, core.view(cells, 3))
end

---@param design varsel.Design that absorbs
---@param blocks varsel.Matrix[]
---@param run? varsel.RunOptions
---@return { within: varsel.Matrix, effects: varsel.Matrix, spread: varsel.Vector, rank: integer }
function absorption.project(design, blocks, run)
  return core.absorb(absorption.own_levels(design), { blocks = blocks }, run)
end

---Shares out the columns of a matrix, from the first on.
---@param matrix varsel.Matrix
---@return fun(blocks: varsel.Matrix[]): varsel.Vector[] take gives as many of them as the blocks have
function absorption.splitter(matrix)
  local taken = 0
  return function(blocks)
    local columns = {}
    for _, block in ipairs(blocks) do
      for _ = 1, select(2, core.shape(block)) do
        taken = taken + 1
        columns[#columns + 1] = core.view(matrix, taken)
      end
    end
    return columns
  end
end

---As `core.reduce`, with any absorbed factors in the null model.
---@generic T: { y: varsel.Vector, fixed: varsel.Matrix[], columns: varsel.Matrix[] }
---@param design varsel.Design
---@param data T on the design's rows
---@param run? varsel.RunOptions
---@return varsel.Reduction
---@return T within the data that are left, to which its factors refer
function absorption.reduce(design, data, run)
  if not design.absorbed then
    return core.reduce(data, run), data
  end
  local within = tables.copy(data)
  local found = absorption.project(design, tables.joined(within.fixed, within.columns, { within.y }), run)
  local take = absorption.splitter(found.within)
  within.fixed = take(within.fixed)
  within.columns = take(within.columns)
  within.y = take({ within.y })[1]
  within.absorbed_spread = found.spread

  local reduction = core.reduce(within, run)
  reduction.absorbed = { rank = found.rank - 1, effects = found.effects, spread = found.spread }
  reduction.k0 = reduction.k0 + reduction.absorbed.rank
  return reduction, within
end

return absorption
