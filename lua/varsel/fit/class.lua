-- What a fit holds. Each other file of this folder adds a family of methods.

local check = require "varsel.check"
local frames = require "varsel.frame.class"
local object = require "varsel.object"

---The posterior over models that `varsel.select` found.
---@class varsel.Fit
---@field design varsel.Design
---@field problem varsel.Problem
---@field model_prior varsel.ModelPrior
---@field search varsel.Search
---@field seed integer
---@field found varsel.Found
---@field posterior? varsel.Posterior nil in one shard of many
---@field seconds number
---@field run varsel.RunOptions not saved
---@field coef_prior? varsel.CoefPrior nil after loading one that a user wrote
---@field source? table<string, any> the options that built the design from a frame
---@field cache table<string, any> what methods have worked out; not saved
local Fit = {}

---The CSV file that the fit's data were read from.
---@param self varsel.Fit
---@return string?
local function data_file(self)
  local data = self.source and frames.class.test(self.source.data)
  return data and data.file
end

---Every frame that a method returns carries the fit's doubts, and spares the file of its data.
---@param self varsel.Fit
---@param result any
local function finish(self, result)
  local frame = frames.class.test(result)
  if frame then
    frame.spared_file = data_file(self)
    require("varsel.fit.doubts").attach(self, result)
  end
end

local fit = { Fit = Fit, class = object.class("fit", Fit, "a fit", finish), data_file = data_file }

---The posterior, which one shard of many does not have.
---@param self varsel.Fit
---@return varsel.Posterior
function fit.posterior(self)
  return self.posterior
    or check.fail("this fit is only shard %s of %s; join all of them with varsel.merge first",
      self.search.shard, self.search.shards)
end

---False after saving with `data = false`. The design then has no `y`, `fixed`, `columns` or
---`row_numbers`, its `weights` are empty, and the source has no `data`.
---@param self varsel.Fit
---@return boolean
function fit.has_rows(self)
  return self.design.y ~= nil
end

---@param self varsel.Fit
---@param purpose string what needs them
function fit.require_rows(self, purpose)
  if not fit.has_rows(self) then
    check.fail("%s needs the rows, but this fit was saved with data = false; give them again, as in "
      .. "fit:with{ data = ... }", purpose)
  end
end

---How the fit's later work runs. A `progress` function was given for the search, and has finished.
---@param self varsel.Fit
---@return varsel.RunOptions
function fit.later_run(self)
  local run = self.run
  return { threads = run.threads, instruction_set = run.instruction_set, progress = run.progress == true }
end

---The indices of named terms, ascending. `always` terms are in every model, and are passed over.
---@param self { design: varsel.Design, cache: table }
---@param names string[]
---@return integer[]
function fit.term_indices(self, names)
  local design, places = self.design, self.cache.places
  if not places then
    places = {}
    for _, name in ipairs(design.always) do
      places[name] = false
    end
    for index, name in ipairs(design.terms) do
      places[name] = index
    end
    self.cache.places = places
  end
  local indices, seen = {}, {}
  for _, name in ipairs(names) do
    local index = places[name]
    if index == nil then
      check.fail('there is no term "%s"; %s', name, check.suggest(name, design.terms))
    elseif index and not seen[index] then
      indices[#indices + 1], seen[index] = index, true
    end
  end
  table.sort(indices)
  return indices
end

---Values in the order of the terms, keyed by their names.
---@param self varsel.Fit
---@param values number[]
---@return table<string, number>
function fit.by_term(self, values)
  local named = {}
  for index, name in ipairs(self.design.terms) do
    named[name] = values[index]
  end
  return named
end

return fit
