-- Which terms stand under which: a and b are the parents of a:b, and x is the parent of I(x^2).
--
-- A term's ancestors are the formula's terms that divide it, once all are multiplied out. These are
-- the terms that a shift of a variable's zero mixes into it.

local algebra = require "varsel.formula.algebra"
local core = require "varsel.core"
local formulas = require "varsel.formula"
local products = require "varsel.formula.products"
local text = require "varsel.text"

local heredity = {}

---@class varsel.Ancestors
---@field all varsel.Term[]
---@field nearest varsel.Term[] those that divide no other

---Of two terms with one product, such as a:b and I(a * b), only one can be a parent: no model holds both.
---@param term varsel.Term
---@param rival varsel.Term
---@param formula varsel.Formula
---@return boolean whether it should be `term`
local function outranks(term, rival, formula)
  local variables = formula.variables
  if formula.always[term.key] ~= formula.always[rival.key] then
    return formula.always[term.key] == true
  elseif products.is_plain(term, variables) ~= products.is_plain(rival, variables) then
    return products.is_plain(term, variables)
  end
  return text.before(formulas.name(term, variables), formulas.name(rival, variables))
end

---@param own varsel.Product[] of a term
---@param term_of table<integer|string, varsel.Term> by the key of its product
---@return varsel.Ancestors
local function ancestors_of(own, term_of)
  local met, is_covered = {}, {}

  -- A divisor is covered if it divides an ancestor. It is visited again only on learning that.
  local function visit_divisors(product, covered)
    for position = #product, 1, -1 do
      if product[position] ~= product[position + 1] then
        local part = algebra.without(product, position)
        local was_covered = is_covered[part.key]
        if was_covered == nil then
          met[#met + 1] = part.key
        end
        if was_covered == nil or covered and not was_covered then
          is_covered[part.key] = covered
          visit_divisors(part, covered or term_of[part.key] ~= nil)
        end
      end
    end
    core.poll()
  end

  for _, product in ipairs(own) do
    visit_divisors(product, false)
  end
  local all, nearest = {}, {}
  for _, key in ipairs(met) do
    all[#all + 1] = term_of[key]
    if not is_covered[key] then
      nearest[#nearest + 1] = term_of[key]
    end
  end
  return { all = all, nearest = nearest }
end

---@param formula varsel.Formula
---@return table<integer|string, varsel.Ancestors> by key, for the terms that have any
function heredity.ancestors(formula)
  local variables = formula.variables
  local multiplier = products.multiplier(variables)
  local products_of, term_of = {}, {}
  for _, term in ipairs(formula.terms) do
    local key = term.key
    if not products.is_plain(term, variables) then
      products_of[term] = products.of_term(multiplier, term, formulas.name(term, variables))
      key = products_of[term][1].key
    elseif #term > 1 then
      products_of[term] = { term }
    end
    if not term_of[key] or outranks(term, term_of[key], formula) then
      term_of[key] = term
    end
  end

  local ancestors = {}
  for _, term in ipairs(formula.terms) do
    local found = products_of[term] and ancestors_of(products_of[term], term_of)
    if found and found.all[1] then
      ancestors[term.key] = found
    end
  end
  return ancestors
end

---Puts the ancestors of the `always` terms in `always` too, as strong heredity demands.
---@param formula varsel.Formula
---@param ancestors table<integer|string, varsel.Ancestors>
---@return string? note
function heredity.extend_always(formula, ancestors)
  local brought = {}

  local function bring_ancestors(term)
    for _, ancestor in ipairs(ancestors[term.key] and ancestors[term.key].all or {}) do
      if not formula.always[ancestor.key] then
        formula.always[ancestor.key] = true
        brought[ancestor] = true
        bring_ancestors(ancestor)
      end
    end
  end

  for _, term in ipairs(formula.terms) do
    if formula.always[term.key] then
      bring_ancestors(term)
    end
  end
  if next(brought) == nil then
    return nil
  end
  local names = {}
  for _, term in ipairs(formula.terms) do
    if brought[term] then
      names[#names + 1] = formulas.name(term, formula.variables)
    end
  end
  return ("In every model too, as parents of `always` terms under strong heredity: %s."):format(text.list(names))
end

---The candidates that a term needs: all of them if heredity is strong, or one if it is weak.
---@param kind "strong"|"weak"|"none"
---@param ancestors varsel.Ancestors
---@param index_of table<integer|string, integer> by key, of the candidates that can enter; the rest count as present
---@return integer[]?
function heredity.parents(kind, ancestors, index_of)
  local parents = {}
  for _, parent in ipairs(kind == "strong" and ancestors.all or kind == "weak" and ancestors.nearest or {}) do
    if kind == "weak" and not index_of[parent.key] then
      return nil
    end
    parents[#parents + 1] = index_of[parent.key]
  end
  table.sort(parents)
  return parents[1] and parents
end

return heredity
