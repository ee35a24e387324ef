-- What a fit holds. Its methods are in the files that init.lua lists.

local check = require "varsel.check"
local core = require "varsel.core"
local frames = require "varsel.frame.class"
local object = require "varsel.object"
local runs = require "varsel.search.run"
local tables = require "varsel.tables"

---The posterior over models that `varsel.select` found.
---@class varsel.Fit: varsel.Searched
---@field design varsel.Design
---@field model_prior varsel.ModelPrior
---@field seconds number
---@field coef_prior? varsel.CoefPrior nil after loading one that a user wrote
---@field source? table<string, any> the options that built the design from a frame
---@field labels? table<string, string> words to show in place of names
local Fit = {}

local fit = { Fit = Fit, class = object.class("fit", Fit, "a fit") }

---The frame that the fit was made from, if it has one.
---@param self varsel.Fit
---@return varsel.Frame?
function fit.data(self)
  return self.source and frames.class.test(self.source.data)
end

---The CSV file that the fit's data were read from.
---@param self varsel.Fit
---@return string?
function fit.data_file(self)
  local data = fit.data(self)
  return data and data.file
end

---The posterior, which one shard of many does not have.
---@param self varsel.Fit
---@return varsel.Posterior
function fit.posterior(self)
  return self.posterior
    or check.fail("this fit is only shard %s of %s; join all of them with varsel.merge first",
      self.search.shard, self.search.shards)
end

---False for a summary, and after saving with `data = false`. The design then has no `y`, `fixed`,
---`columns` or `row_numbers`, its `weights` are empty, and the source has no `data`.
---@param self varsel.Fit
---@return boolean
function fit.has_rows(self)
  return self.design.y ~= nil
end

---@param self varsel.Fit
---@param purpose string what needs them
function fit.require_rows(self, purpose)
  if self.design.summary_kind then
    check.fail("%s needs the rows, but this fit was made from a summary", purpose)
  elseif not fit.has_rows(self) then
    check.fail("%s needs the rows, but this fit was saved with data = false; give them again, as in "
      .. "fit:with{ data = ... }", purpose)
  end
end

---How the fit's later work runs. A `progress` function was given for the search, and has finished.
---@param self varsel.Fit
---@return varsel.RunOptions
function fit.later_run(self)
  return runs.outside_search(self.run)
end

---What `find` gives for this fit, worked out only once.
---@generic T
---@param self varsel.Fit
---@param key any
---@param find fun(fit: varsel.Fit): T
---@return T
function fit.cached(self, key, find)
  if self.cache[key] == nil then
    self.cache[key] = find(self)
  end
  return self.cache[key]
end

---The prior over models after heredity, costs and truncation, but before any dilution.
---@param self varsel.Fit
---@param rough? boolean a quick estimate will do, where heredity is tangled
---@return varsel.EffectivePrior
function fit.sum_prior(self, rough)
  local undiluted = tables.copy(self.problem)
  undiluted.own_log_determinant = nil
  return core.effective_prior(undiluted, rough)
end

---The same, summed once.
---@param self varsel.Fit
---@return varsel.EffectivePrior
function fit.effective_prior(self)
  self.cache.prior = self.cache.prior or fit.sum_prior(self)
  return self.cache.prior
end

---@param self varsel.Fit
---@return table<string, integer|false> by name; false for an `always` term
local function index_terms(self)
  local index_of = {}
  for _, name in ipairs(self.design.always) do
    index_of[name] = false
  end
  for index, name in ipairs(self.design.terms) do
    index_of[name] = index
  end
  return index_of
end

---The indices of named terms, ascending. `always` terms are in every model, and are passed over.
---@param self varsel.Fit
---@param names string[]
---@return integer[]
function fit.term_indices(self, names)
  local index_of = fit.cached(self, "index_of", index_terms)
  local indices = {}
  for _, name in ipairs(tables.unique(names)) do
    if index_of[name] then
      indices[#indices + 1] = index_of[name]
    elseif index_of[name] == nil then
      check.fail('there is no term "%s"; %s', name, check.suggest(name, self.design.terms))
    end
  end
  table.sort(indices)
  return indices
end

---Every term's index, the most probable first.
---@param self varsel.Fit
---@return integer[] indices
---@return number[] inclusion by index
function fit.ranked_terms(self)
  local inclusion = fit.posterior(self).inclusion
  local indices = core.values(core.order(inclusion, true))
  for rank, index in ipairs(indices) do
    indices[rank] = math.tointeger(index)
  end
  return indices, core.values(inclusion)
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
