-- The option `cluster`, as a number for each row. Rows of one cluster have the same, and NaN is missing.

local check = require "varsel.check"
local column = require "varsel.frame.column"
local frames = require "varsel.frame.class"
local matrix = require "varsel.matrix"
local rows = require "varsel.design.rows"
local text = require "varsel.text"

local cluster = {}

---@param listed any numbers or names, in a list or a matrix
---@return varsel.Vector
function cluster.numbers(listed)
  if matrix.is_matrix(listed) then
    return listed
  elseif type(listed) ~= "table" then
    check.reject(listed, "cluster", "the name of a column, or a list with a value for each row")
  end
  return column.new(listed, "cluster", true).values
end

---@param given any
---@param count integer of rows
---@param frame? varsel.Frame
---@return varsel.Vector?
function cluster.read(given, count, frame)
  if given == nil then
    return nil
  elseif type(given) ~= "string" then
    local values = rows.vector(cluster.numbers(given), "cluster", count, frame and "data" or "x")
    column.refuse_rounded_labels(values, "cluster")
    return values
  elseif not frame then
    return check.reject(given, "cluster", "a value for each row, since x has no other columns")
  end
  local source = frames.find(frame, given)
  column.refuse_unsaved(source, given)
  local values = source.strays and column.categorical(source).values or source.values
  column.refuse_rounded_labels(values, given)
  return values
end

---Makes a row without a cluster count as one with a missing value.
---@param inputs varsel.Inputs changed in place
---@param values? varsel.Vector
---@param name? string of their column
function cluster.add_input(inputs, values, name)
  local own = #inputs.blocks + 1
  local describe = inputs.describe
  inputs.blocks[own] = values
  inputs.describe = function(block, j)
    if block ~= own then
      return describe(block, j)
    end
    return name and "column " .. text.show(name) or "cluster"
  end
end

return cluster
