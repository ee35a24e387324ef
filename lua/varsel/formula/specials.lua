-- The calls in a formula that make no term: a response of two columns, offsets and strata.

local arguments = require "varsel.formula.arguments"
local parser = require "varsel.formula.parser"
local tables = require "varsel.tables"

local specials = {}

local PAIRS = { cbind = "cbind(successes, failures)", Surv = "Surv(time, status)" }
local IS_ADDED = { offset = true, strata = true }
local SURV_ARGUMENTS = { "time", "event" }

specials.IS_BASIS = { poly = true, ns = true, ["splines::ns"] = true }

---Why a call cannot stand where it was found, if it is one of these.
---@param name string
---@return string?
function specials.misplaced(name)
  if PAIRS[name] then
    return PAIRS[name] .. " can only be the whole response"
  elseif specials.IS_BASIS[name] then
    return name .. "() makes several columns, so it can only be a term or part of an interaction"
  elseif name == "c" then
    return 'c() can only list knots, or the values after "%in%"'
  end
  return IS_ADDED[name] and name .. '() is no term, and can only be added to the formula with "+"' or nil
end

---@param left varsel.FormulaNode
---@param source varsel.FormulaSource
---@return varsel.FormulaNode[] parts
---@return "cbind"|"Surv"|nil pair the call that joins them, if there are two
function specials.response_parts(left, source)
  if left.kind ~= "call" or not PAIRS[left.name] then
    return { left }
  elseif #left ~= 2 then
    parser.fail(source, left.at, "this takes two arguments, as in " .. PAIRS[left.name])
  end
  local parts = { left[1], left[2] }
  if left.name == "Surv" then
    parts = tables.pick(arguments.match(left, SURV_ARGUMENTS, source), SURV_ARGUMENTS)
  end
  return parts, left.name
end

---Takes the offsets and strata out of the right side of a formula. Each leaves a 1, which is no term.
---@param tree varsel.FormulaNode changed in place
---@param source varsel.FormulaSource
---@param found? { offset: varsel.FormulaNode[], strata: varsel.FormulaNode[] } so far
---@return { offset: varsel.FormulaNode[], strata: varsel.FormulaNode[] } arguments
function specials.extract(tree, source, found)
  found = found or { offset = {}, strata = {} }
  if tree.kind == "call" and IS_ADDED[tree.name] then
    if tree.name == "offset" and #tree > 1 then
      parser.fail(source, tree[2].at, "offset() takes one argument")
    end
    tables.extend(found[tree.name], tree)
    tree.kind = "number"
    tree.value = 1
  elseif tree.kind == "run" and tree.operators[2]:find "[-+]" then
    for i, operand in ipairs(tree) do
      if tree.operators[i] ~= "-" then
        specials.extract(operand, source, found)
      end
    end
  end
  return found
end

return specials
