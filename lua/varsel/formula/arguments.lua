-- The arguments of a call in a formula, matched to its parameters as R does: by name, then by place.

local check = require "varsel.check"
local parser = require "varsel.formula.parser"
local text = require "varsel.text"

local arguments = {}

---@param call varsel.FormulaNode
---@param parameters string[]
---@param source varsel.FormulaSource
---@param by_place? integer how many of the parameters need no name; all by default
---@return table<string, varsel.FormulaNode>
function arguments.match(call, parameters, source, by_place)
  local is_open = {}
  for _, name in ipairs(parameters) do
    is_open[name] = true
  end
  local matched, unnamed = {}, {}
  for _, argument in ipairs(call) do
    local name = argument.name --[[@as string]]
    if argument.kind ~= "=" then
      unnamed[#unnamed + 1] = argument
    elseif matched[name] then
      parser.fail(source, argument.at, name .. " is given twice")
    elseif not is_open[name] then
      parser.fail(source, argument.at,
        ("%s() has no argument %s; %s"):format(call.name, text.show(name), check.suggest(name, parameters)))
    else
      matched[name] = argument[1]
    end
  end
  for place = 1, by_place or #parameters do
    matched[parameters[place]] = matched[parameters[place]] or table.remove(unnamed, 1)
  end
  if unnamed[1] then
    parser.fail(source, unnamed[1].at, ("this is one argument too many for %s(), which takes %s"):format(call.name,
      text.list(parameters)))
  end
  return matched
end

---The items of c(...), or else the one value.
---@param node varsel.FormulaNode
---@return varsel.FormulaNode[]
function arguments.items(node)
  return node.kind == "call" and node.name == "c" and node or { node }
end

return arguments
