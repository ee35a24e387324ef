-- A fit's source: the options that its design was built from, and what a new fit inherits of them.

local check = require "varsel.check"
local core = require "varsel.core"
local designs = require "varsel.design"
local frame = require "varsel.frame"
local frames = require "varsel.frame.class"
local tables = require "varsel.tables"

local source = {}

-- The options whose value may be a list or a vector, which its owner can change later.
local LISTS = { "always", "absorb", "weights", "cluster" }

---What new options take over from a fit that was made from a frame: all of its source.
---@param given table<string, any>
---@param old_source table<string, any>
---@return table<string, any>
local function inherit_source(given, old_source)
  local has_listed_weights = old_source.weights ~= nil and type(old_source.weights) ~= "string"
  local has_new_rows = given.data ~= nil and not rawequal(given.data, old_source.data)
  if has_listed_weights and has_new_rows and given.weights == nil then
    check.fail("this fit's weights are a list that belongs to its old rows, so give weights for the new data too")
  end
  local has_listed_clusters = old_source.cluster ~= nil and type(old_source.cluster) ~= "string"
  if has_listed_clusters and has_new_rows and given.cluster == nil then
    check.fail("this fit's clusters are a list that belongs to its old rows, so give cluster for the new data too")
  end
  return old_source
end

---Without a source, the design still knows its names and `always` terms, but its weights belong to rows
---that may be gone.
---@param given table<string, any>
---@param design varsel.Design
---@return table<string, any>
local function inherit_from_design(given, design)
  if given.x == nil and given.data == nil then
    return {}
  elseif design.weights and given.weights == nil then
    check.fail("this fit has weights, so give weights for the new data too")
  elseif design.cluster and given.cluster == nil then
    check.fail("this fit has clusters, so give cluster for the new data too")
  end
  local inherited = { family = design.family or "gaussian" }
  if #design.always > 0 then
    inherited.always = design.always
  end
  if given.x ~= nil then
    inherited.names = design.recipe.names
  end
  return inherited
end

---@param given table<string, any>
---@param old? varsel.Fit
---@return table<string, any>
local function inheritance(given, old)
  if not old then
    return {}
  elseif given.summary ~= nil or old.design.summary and given.x == nil and given.data == nil then
    return { summary = old.design.summary, always = old.design.always }
  elseif old.source and given.x == nil then
    return inherit_source(given, old.source)
  end
  return inherit_from_design(given, old.design)
end

---Whether a fit that was made from x and y is asked for in another family, for which its design has all it needs.
---@param given table<string, any>
---@param old varsel.Fit
---@return boolean
function source.changes_only_family(given, old)
  for _, name in ipairs(designs.OPTIONS) do
    if (given[name] ~= nil) ~= (name == "family") then
      return false
    end
  end
  return old.design.y ~= nil and not old.design.formula
end

---The options for a new design, or nil if the old one serves.
---@param given table<string, any>
---@param old? varsel.Fit
---@return table<string, any>?
function source.design_options(given, old)
  local inherited = inheritance(given, old)
  local options = {}
  local is_changed = not old
  for _, name in ipairs(designs.OPTIONS) do
    if given[name] == nil then
      options[name] = inherited[name]
    else
      options[name] = given[name]
      is_changed = true
    end
  end
  options.cluster = options.cluster or nil
  if not is_changed then
    return nil
  elseif old and options.data == nil and options.x == nil and options.summary == nil then
    check.fail("to change the terms or rows of a loaded fit, or of one made from x and y, give its %s again",
      old.design.summary_kind and "summary" or "data")
  end
  if type(options.data) == "table" then -- which its owner may change later, unlike a frame
    options.data = frames.class.seal(frame.open(options.data, "data"))
  end
  return options
end

---What a fit keeps of the options that built its design. Frames never change, so a design made from one
---can be made again; lists are copied to match.
---@param options table<string, any>
---@return table<string, any>? source only if the data were a frame
function source.keep(options)
  if options.data == nil then
    return nil
  end
  for _, name in ipairs(LISTS) do
    local value = options[name]
    if type(value) == "table" then
      options[name] = tables.copy_list(value)
    elseif type(value) == "userdata" then
      options[name] = core.view(value --[[@as varsel.Matrix]])
    end
  end
  return options
end

return source
