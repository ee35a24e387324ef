-- Checks the order of the folders that docs/architecture.md gives: lua5.4 layers.lua SOURCE...

local page = require "spec.docs.page"

-- Lowest first. The loose files of lua/varsel are "base", unless they are named here.
local LUA_ORDER = {
  "core", "base", "frame", "formula", "summary", "design", "model_prior", "coef_prior", "search", "fit", "storage",
  "plot", "report", "simulate", "init",
}
local C_ORDER = { "base", "math", "data", "model", "prior", "family", "search", "posterior", "binding" }

-- These folders know a likelihood only through the headers that lie loose in csrc/family.
local ABOVE_THE_SEAM = { search = true, posterior = true }

-- Every other folder in csrc/family is one likelihood.
local SHARED_BY_FAMILIES = { stubs = true }

local function ranks_in(order)
  local ranks = {}
  for rank, folder in ipairs(order) do
    ranks[folder] = rank
  end
  return ranks
end

local LUA_RANK = ranks_in(LUA_ORDER)
local C_RANK = ranks_in(C_ORDER)

local faults = {}

local function fault(place, message, ...)
  faults[#faults + 1] = place .. ": " .. message:format(...)
end

local function each_line(path, visit)
  local number = 0
  for line in io.lines(path) do
    number = number + 1
    visit(line, path .. ":" .. number)
  end
end

local function lua_layer(path)
  local folder = path:match "^lua/varsel/([%w_]+)/"
  local file = path:match "^lua/varsel/([%w_]+)%.lua$"
  return folder or LUA_RANK[file] and file or "base"
end

-- Any string that names a module counts as requiring it, so lazy calls and tables of names are seen too.
local function check_lua_file(path, path_of_module)
  local layer = lua_layer(path)
  local required = {}
  if not LUA_RANK[layer] then
    fault(path, "the folder %s has no place in LUA_ORDER of spec/docs/layers.lua", layer)
    return required
  end
  each_line(path, function(line, place)
    if line:find "^%s*%-%-" then
      return
    elseif line:find 'require%s*%(%s*"[^"]*"%s*%.%.' then
      fault(place, "write each module's name in full, so that its place can be checked")
    end
    for module in line:gmatch "[\"'](varsel%.[%w_.]+)[\"']" do
      local other = path_of_module[module]
      if other and (LUA_RANK[lua_layer(other)] or 0) > LUA_RANK[layer] then
        fault(place, "%s requires %s, which is above it", layer, module)
      elseif other and other ~= path then
        required[#required + 1] = other
      end
    end
  end)
  return required
end

-- A depth-first search: a file that is met again while it is on the trail closes a cycle.
local function check_cycles(paths, required_by)
  local trail, place_on_trail, is_done = {}, {}, {}
  local function visit(path)
    if place_on_trail[path] then
      fault(path, "a cycle: %s -> %s", table.concat(trail, " -> ", place_on_trail[path]), path)
    elseif not is_done[path] then
      trail[#trail + 1] = path
      place_on_trail[path] = #trail
      for _, other in ipairs(required_by[path]) do
        visit(other)
      end
      trail[#trail] = nil
      place_on_trail[path] = nil
      is_done[path] = true
    end
  end
  for _, path in ipairs(paths) do
    visit(path)
  end
end

local function check_lua(paths)
  local path_of_module, required_by = {}, {}
  for _, path in ipairs(paths) do
    local module = path:gsub("^lua/", ""):gsub("%.lua$", ""):gsub("/init$", ""):gsub("/", ".")
    path_of_module[module] = path
  end
  for _, path in ipairs(paths) do
    required_by[path] = check_lua_file(path, path_of_module)
  end
  check_cycles(paths, required_by)
end

-- A name counts inside an identifier such as vs_fbf_start, but not inside a longer word.
local function check_seam(line, place, families)
  for word in line:lower():gmatch "%a+" do
    if families[word] then
      fault(place, "this names the family %s, but must know it only through family/family.h", word)
    end
  end
end

local function check_c_file(path, families)
  local folder = path:match "^csrc/([%w_]+)/"
  if not C_RANK[folder] then
    fault(path, "the folder %s has no place in C_ORDER of spec/docs/layers.lua", folder)
    return
  end
  each_line(path, function(line, place)
    local included = line:match '^%s*#%s*include%s*"([%w_.]+)/'
    if included and (C_RANK[included] or math.huge) > C_RANK[folder] then
      fault(place, "%s includes a header of %s, which is not below it", folder, included)
    end
    if ABOVE_THE_SEAM[folder] then
      check_seam(line, place, families)
    end
  end)
end

local function check_c(paths)
  local families = {}
  for _, path in ipairs(paths) do
    local family = path:match "^csrc/family/(%a+)/"
    if family and not SHARED_BY_FAMILIES[family] then
      families[family] = true
    end
  end
  for _, path in ipairs(paths) do
    check_c_file(path, families)
  end
end

local lua_paths, c_paths = {}, {}
for _, path in ipairs(arg) do
  table.insert(path:find "%.lua$" and lua_paths or c_paths, path)
end
check_lua(lua_paths)
check_c(c_paths)
page.finish(faults, ("%d Lua modules and %d C files keep their order"):format(#lua_paths, #c_paths))
