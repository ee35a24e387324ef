-- What Lua's `table` library lacks.

local tables = {}

---@generic T: table
---@param source T
---@return T
function tables.copy(source)
  local copy = {}
  for key, value in pairs(source) do
    copy[key] = value
  end
  return copy
end

---@generic T
---@param source T
---@return T
function tables.deep_copy(source)
  if type(source) ~= "table" then
    return source
  end
  local copy = {}
  for key, value in pairs(source) do
    copy[key] = tables.deep_copy(value)
  end
  return copy
end

---Adds the items to the end of the list.
---@generic T
---@param list T[]
---@param items T[]
---@return T[] list
function tables.extend(list, items)
  return table.move(items, 1, #items, #list + 1, list)
end

---@generic T
---@param list T[]
---@return T[]
function tables.copy_list(list)
  return table.move(list, 1, #list, 1, {})
end

---One new list of the items of all these.
---@generic T
---@param ... T[]
---@return T[]
function tables.joined(...)
  local all = {}
  for _, list in ipairs { ... } do
    tables.extend(all, list)
  end
  return all
end

---@generic T
---@param list T[]
---@return table<T, boolean>
function tables.set_of(list)
  local set = {}
  for _, item in ipairs(list) do
    set[item] = true
  end
  return set
end

---The values of those keys, in that order.
---@generic K, V
---@param source table<K, V>
---@param keys K[]
---@return V[]
function tables.pick(source, keys)
  local picked = {}
  for i, key in ipairs(keys) do
    picked[i] = source[key]
  end
  return picked
end

---@generic T
---@param list T[]
---@param keep fun(item: T): any
---@return T[]
function tables.filter(list, keep)
  local kept = {}
  for _, item in ipairs(list) do
    if keep(item) then
      kept[#kept + 1] = item
    end
  end
  return kept
end

---The list without its repeats, each item where it first stood.
---@generic T
---@param list T[]
---@return T[]
function tables.unique(list)
  local unique, seen = {}, {}
  for _, item in ipairs(list) do
    if not seen[item] then
      seen[item] = true
      unique[#unique + 1] = item
    end
  end
  return unique
end

return tables
