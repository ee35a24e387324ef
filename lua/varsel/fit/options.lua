-- The options of `varsel.select` and `fit:with`.
--
-- One that says what the data are is in design.OPTIONS, and source.lua hands it from fit to fit. One that says
-- how to analyse them is a setting, below, and becomes the fit's field of the same name.

local check = require "varsel.check"
local coef_prior = require "varsel.coef_prior"
local coef_priors = require "varsel.coef_prior.prior"
local designs = require "varsel.design"
local labels = require "varsel.fit.labels"
local model_priors = require "varsel.model_prior.prior"
local runs = require "varsel.search.run"
local search = require "varsel.search"
local searches = require "varsel.search.class"
local tables = require "varsel.tables"

local options = {}

---@class varsel.SelectOptions
---@field data? varsel.Frame
---@field formula? string in R's notation, such as "y ~ ."
---@field x? varsel.Matrix|number[][] instead of data and formula
---@field y? varsel.Matrix|number[]
---@field names? string[] of the columns of x; x1, x2, ... by default
---@field family? varsel.Family by default, the one that the response suggests
---@field summary? varsel.Summary instead of any rows
---@field model_prior? varsel.ModelPrior generalised_beta():hedged() by default, or by_order() under heredity
---@field coef_prior? varsel.CoefPrior robust() by default
---@field search? varsel.Search auto() by default
---@field always? string|string[] terms in every model
---@field absorb? string|string[]|false the factors of `always` that get no columns; by default, large ones
---@field weights? string|number[]|varsel.Matrix precisions, or frequencies: a column's name, or values
---@field cluster? string|(number|string)[]|varsel.Matrix|false a column's name, or values; false for none
---@field heredity? "strong"|"weak"|"none"
---@field missing? "drop"|"error"
---@field labels? table<string, string> words to show for terms, in print, plots and the report
---@field seed? integer
---@field threads? integer all processors by default; never changes the answer
---@field progress? boolean|fun(share: number) by default, a bar for long work on a terminal
---@field instruction_set? varsel.InstructionSet the widest that runs here, by default

---@type { name: string, check: fun(value: any, name: string): any }[]
local SETTINGS = {
  { name = "model_prior", check = model_priors.class.open },
  { name = "coef_prior", check = coef_priors.class.open },
  { name = "search", check = searches.class.open },
  { name = "seed", check = check.integer },
  { name = "labels", check = labels.check },
}

---The settings of those who name none. The default model prior depends on the design, so it is chosen later.
local DEFAULTS = {
  coef_prior = coef_priors.class.test(coef_prior.robust()),
  search = searches.class.test(search.auto()),
  seed = 1,
  run = { progress = true },
}

local NAMES = {}
for i, setting in ipairs(SETTINGS) do
  NAMES[i] = setting.name
end
tables.extend(NAMES, runs.OPTIONS)
tables.extend(NAMES, designs.OPTIONS)

---@param written any as users write them
---@return table<string, any> given
function options.check_names(written)
  return check.options(written, NAMES)
end

---The first fields of a new fit: each setting as given, or else as the old fit has it.
---@param given table<string, any>
---@param old? varsel.Fit
---@return table
function options.settings(given, old)
  local inherited = old or DEFAULTS
  local fields = {}
  for _, setting in ipairs(SETTINGS) do
    local name = setting.name
    if given[name] == nil then
      fields[name] = inherited[name]
    else
      fields[name] = setting.check(given[name], name)
    end
  end
  fields.run = runs.updated(given, inherited.run)
  return fields
end

return options
