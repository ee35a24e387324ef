-- A fit's probabilities of terms and sizes, and how they were found.

local core = require "varsel.core"
local fits = require "varsel.fit.class"
local frames = require "varsel.frame.class"
local searches = require "varsel.search.class"
local sizes = require "varsel.fit.sizes"
local tables = require "varsel.tables"

---@class varsel.Fit
local Fit = fits.Fit

---The candidate terms, in order.
---@return string[]
function Fit:terms()
  return tables.copy_list(self.design.terms)
end

---Each term's posterior probability of being in the model.
---@return table<string, number>
function Fit:inclusion()
  return fits.by_term(self, core.values(fits.posterior(self).inclusion))
end

---The Monte Carlo standard error of each inclusion probability; zeros after an exact search.
---@return table<string, number>
function Fit:inclusion_error()
  local errors = fits.posterior(self).inclusion_error
  local values = errors and core.values(errors) or {}
  for index = #values + 1, #self.design.terms do
    values[index] = 0.0
  end
  return fits.by_term(self, values)
end

---The posterior of the number of terms, with an equal-tailed interval.
---@param options? { level?: number } 0.95 by default
---@return varsel.Size
function Fit:size(options)
  return sizes.summarise(fits.posterior(self).size_pmf, #self.design.terms, sizes.level(options))
end

---A row for each size: `size`, its posterior `probability`, `cumulative` and `prior`.
---@return varsel.Frame
function Fit:size_table()
  local pmf = self:size().pmf
  local prior_pmf = self:prior().size.pmf
  local size, probability, cumulative, prior = {}, {}, {}, {}
  for k = 0, #self.design.terms do
    size[k + 1] = k
    probability[k + 1] = pmf[k]
    cumulative[k + 1] = math.min((cumulative[k] or 0) + pmf[k], 1)
    prior[k + 1] = prior_pmf[k]
  end
  return frames.from_columns({ "size", "probability", "cumulative", "prior" }, { size, probability, cumulative, prior },
    { formats = { size = 0, probability = 4, cumulative = 4, prior = 4 } })
end

---@class varsel.Diagnostics
---@field method string the search that ran
---@field models number how many it scored
---@field seconds number
---@field converged boolean
---@field error_bound? number after an exact search, no probability is further off than this
---@field shard? { index: integer, count: integer }
---@field rows_used integer
---@field rows_dropped integer for missing values
---@field seed integer
---@field doubts string[] reasons not to trust the answers as they stand
---@field notes string[] as the printed fit shows them: the doubts, and then notes on the data

---How the posterior was found, and how far to trust it.
---@return varsel.Diagnostics
function Fit:diagnostics()
  local diagnostics = {
    method = self.found.method,
    models = math.tointeger(self.found.models) or self.found.models,
    seconds = self.seconds,
    converged = false,
    rows_used = self.design.rows_used,
    rows_dropped = self.design.rows_dropped,
    seed = self.seed,
    doubts = require("varsel.fit.doubts").of(self),
    notes = require "varsel.fit.notes"(self),
  }
  searches.engine(self.found.method).diagnose(self, diagnostics)
  return diagnostics
end

return Fit
