-- `varsel.merge`: checks that the parts belong together, and has their engine join them.

local check = require "varsel.check"
local designs = require "varsel.design"
local difference = require "varsel.storage.difference"
local fits = require "varsel.fit.class"
local likelihood = require "varsel.storage.likelihood"
local searches = require "varsel.search.class"
local searching = require "varsel.fit.searching"
local storage = require "varsel.storage"
local tables = require "varsel.tables"
local text = require "varsel.text"

---@class varsel.Engine
---@field merge fun(parts: varsel.Fit[]): varsel.Found joins parts that share their data and settings

---@class varsel.Found
---@field seeds? integer[] of the samplers' runs that were merged

---@param item any
---@param place integer
---@return varsel.Fit
---@return string name for errors
local function open(item, place)
  if type(item) == "string" then
    return storage.read(check.path(item), true), '"' .. item .. '"'
  end
  local name = "parts[" .. place .. "]"
  return fits.class.test(item) or check.reject(item, name, "a fit, or the path of a saved one"), name
end

---A fit that holds the other's data in place of its own equal copy, which can then be collected.
---@param fit varsel.Fit
---@param other varsel.Fit
---@return varsel.Fit
local function sharing(fit, other)
  local copy = {}
  for name, value in next, fit do
    copy[name] = value
  end
  copy.design, copy.source, copy.cache = other.design, other.source, {}
  if other.problem.reduction.rows then
    copy.problem = tables.copy(fit.problem)
    copy.problem.reduction = other.problem.reduction
  end
  return fits.class.new(copy)
end

---@param items any[]
---@return varsel.Fit[]
---@return string[] names
---@return varsel.Fit holder the first part with rows or, if none has any, the first part
local function open_all(items)
  local parts, names = {}, {}
  local holder, holder_name
  for place, item in ipairs(items) do
    local fit, name = open(item, place)
    local differs = holder and difference(fit, holder)
    if differs then
      check.fail("%s and %s differ in %s; only parts with the same data and settings can be merged", name,
        holder_name, differs)
    end
    if not holder or fits.has_rows(fit) and not fits.has_rows(holder) then
      holder, holder_name = fit, name
    end
    parts[place], names[place] = sharing(fit, holder), name
  end
  return parts, names, holder
end

---"2, 5 to 9 and 12".
---@param present table<integer, any>
---@param count integer
---@return string[] runs of the indices that are not present
---@return integer how many those are
local function absent_runs(present, count)
  local runs, absent, first = {}, 0, nil
  for index = 1, count + 1 do
    if index <= count and not present[index] then
      first, absent = first or index, absent + 1
    elseif first and index - first > 2 then
      runs[#runs + 1], first = first .. " to " .. index - 1, nil
    elseif first then
      for single = first, index - 1 do
        runs[#runs + 1] = tostring(single)
      end
      first = nil
    end
  end
  return runs, absent
end

---Every shard once, in order: so the order in which they were given changes nothing.
---@param parts varsel.Fit[]
---@param names string[]
---@return varsel.Fit[]
local function order_shards(parts, names)
  local count, ordered, name_of = parts[1].search.shards or 1, {}, {}
  for place, part in ipairs(parts) do
    local index = part.search.shard or 1
    if ordered[index] then
      check.fail("%s and %s are duplicates: both are %s", name_of[index], names[place],
        count > 1 and ("shard %d of %d"):format(index, count) or "the whole exact search, which needs no merging")
    end
    ordered[index], name_of[index] = part, names[place]
  end
  local runs, absent = absent_runs(ordered, count)
  if absent > 0 then
    check.fail(absent == 1 and "shard %s of %s is missing" or "shards %s of %s are missing", text.list(runs, "and", 40),
      count)
  end
  for index, part in ipairs(ordered) do
    if part.found.plan ~= ordered[1].found.plan then
      check.fail("%s and %s cut the search into shards differently, so they would not add up; run every shard with "
        .. "the same build of varsel and instruction_set", name_of[index], name_of[1])
    end
  end
  return ordered
end

---Each seed once, in order.
---@param parts varsel.Fit[]
---@param names string[]
---@return varsel.Fit[]
---@return integer[] seeds
local function order_chains(parts, names)
  local name_of, seeds = {}, {}
  for place, part in ipairs(parts) do
    for _, seed in ipairs(part.found.seeds or { part.seed }) do
      if name_of[seed] then
        check.fail("%s and %s are duplicates: both hold the chains of seed = %s; give each part its own seed",
          name_of[seed], names[place], seed)
      end
      name_of[seed], seeds[#seeds + 1] = names[place], seed
    end
  end
  table.sort(parts, function(a, b)
    return a.seed < b.seed
  end)
  table.sort(seeds)
  return parts, seeds
end

---@param items any
---@return varsel.Fit
return function(items)
  items = check.sequence(items, "parts")
  if #items == 0 then
    check.fail "parts is empty, but it must list fits, or the paths of saved ones"
  end
  local given, names, holder = open_all(items)
  local method = given[1].found.method
  local parts, seeds = (method == "exact" and order_shards or order_chains)(given, names)
  local merged = sharing(parts[1], holder)
  if #parts == 1 then
    return fits.class.seal(merged)
  end
  for place = 2, #parts do
    merged.seconds = merged.seconds + parts[place].seconds
  end
  local search = merged.search
  if search.shards then
    local whole = require("varsel.search").exact { tolerance = search.tolerance, average = search.average }
    merged.search = searches.class.test(whole)
  end
  local found = searches.engine(method).merge(parts)
  found.seeds = seeds
  if designs.scores_on_rows(merged.design) and not fits.has_rows(merged) then
    merged.problem = likelihood.merged_problem(parts, found)
  end
  searching.adopt(merged, found)
  return fits.class.seal(merged)
end
