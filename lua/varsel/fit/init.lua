-- `varsel.select`, and the files that hold each method of its result.

local build = require "varsel.fit.build"
local fits = require "varsel.fit.class"

-- A family of methods is loaded when one of them is first used.
local FAMILIES = {
  answers = { "terms", "inclusion", "inclusion_error", "size", "size_table", "diagnostics" },
  models = { "best", "median_model", "model", "top" },
  prior = { "prior" },
  coef = { "coef", "density", "draws" },
  predict = { "predict", "residuals" },
  score = { "score", "cross_validate" },
  jointness = { "jointness" },
  compare = { "with", "compare", "sensitivity" },
  figures = { "plot", "report" },
  save = { "save", "to_bytes" },
  summary = { "__tostring" },
}

for family, methods in pairs(FAMILIES) do
  for _, method in ipairs(methods) do
    fits.Fit[method] = function(...)
      require("varsel.fit." .. family)
      return fits.Fit[method](...)
    end
  end
end

---@class varsel.SelectOptions
---@field data? varsel.Frame
---@field formula? string in R's notation, such as "y ~ ."
---@field x? varsel.Matrix|number[][] instead of data and formula
---@field y? varsel.Matrix|number[]
---@field names? string[] of the columns of x; x1, x2, ... by default
---@field model_prior? varsel.ModelPrior generalised_beta():hedged() by default, or by_order() under heredity
---@field coef_prior? varsel.CoefPrior robust() by default
---@field search? varsel.Search auto() by default
---@field always? string|string[] terms in every model
---@field weights? string|number[]|varsel.Matrix precisions: a column's name, or values
---@field heredity? "strong"|"weak"|"none"
---@field missing? "drop"|"error"
---@field seed? integer
---@field threads? integer all processors by default; never changes the answer
---@field progress? boolean|fun(share: number) by default, a bar for long work on a terminal
---@field instruction_set? varsel.InstructionSet the widest that runs here, by default

---Finds the posterior over the models that can be made from the candidate terms.
---@param options varsel.SelectOptions
---@return varsel.Fit
return function(options)
  return fits.class.seal(build.fit(options))
end
