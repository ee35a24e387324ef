-- The calls in a formula that make no term: a response of two columns, offsets and strata.

local parser = require "varsel.formula.parser"

local specials = {}

local PAIRS = { cbind = "cbind(successes, failures)", Surv = "Surv(time, status)" }
local IS_ADDED = { offset = true, strata = true }

---Why a call cannot stand where it was found, if it is one of these.
---@param name string
---@return string?
function specials.misplaced(name)
  if PAIRS[name] then
    return PAIRS[name] .. " can only be the whole response"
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
  return { left[1], left[2] }, left.name
end

---Takes the offsets and strata out of the right side of a formula. Each leaves a 1, which is no term.
---@param tree varsel.FormulaNode changed in place
---@param found? { offset: varsel.FormulaNode[], strata: varsel.FormulaNode[] } so far
---@return { offset: varsel.FormulaNode[], strata: varsel.FormulaNode[] } arguments
function specials.extract(tree, found)
  found = found or { offset = {}, strata = {} }
  if tree.kind == "call" and IS_ADDED[tree.name] then
    local arguments = found[tree.name]
    table.move(tree, 1, #tree, #arguments + 1, arguments)
    tree.kind = "number"
    tree.value = 1
  elseif tree.kind == "run" and tree.operators[2]:find "[-+]" then
    for i, operand in ipairs(tree) do
      if tree.operators[i] ~= "-" then
        specials.extract(operand, found)
      end
    end
  end
  return found
end

return specials
