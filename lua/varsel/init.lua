-- varsel: Bayesian variable selection and model averaging for linear regression.

local core = require "varsel.core"
local object = require "varsel.object"

---@class varsel
local varsel = {}

varsel.version = require "varsel.version"

varsel.matrix = require("varsel.matrix").new
varsel.matrix_from_bytes = require("varsel.matrix").from_bytes
varsel.frame = require("varsel.frame").new
varsel.read_csv = require("varsel.frame.csv").read
varsel.parse_csv = require("varsel.frame.csv").parse

varsel.coef_prior = object.publish("varsel.coef_prior", require "varsel.coef_prior")

varsel.summary = object.publish("varsel.summary", require "varsel.summary")
varsel.select = require "varsel.fit"
varsel.search = object.publish("varsel.search", require "varsel.search")
varsel.model_prior = require "varsel.model_prior"
varsel.special = require "varsel.special"
varsel.rng = require("varsel.rng").new

-- The methods that a higher folder adds to the values of a lower one.
object.load_on_use(require("varsel.model_prior.prior").Prior, { ["varsel.plot.prior"] = { "plot" } })
object.load_on_use(require("varsel.fit.class").Fit, {
  ["varsel.storage.save"] = { "save", "to_bytes" },
  ["varsel.plot.fit.method"] = { "plot" },
  ["varsel.report"] = { "report" },
})

---Regression data with a known truth.
---@param options varsel.SimulateOptions
---@return varsel.Simulation
function varsel.simulate(options)
  return require "varsel.simulate"(options)
end

---A chart of the columns of a frame.
---@param options varsel.PlotOptions
---@return varsel.Figure
function varsel.plot(options)
  return require "varsel.plot"(options)
end

---A fit that `fit:save` wrote.
---@param path string
---@return varsel.Fit
function varsel.load(path)
  return require("varsel.storage").load(path)
end

---A fit from the string that `fit:to_bytes` gave.
---@param bytes string
---@return varsel.Fit
function varsel.load_bytes(bytes)
  return require("varsel.storage").load_bytes(bytes)
end

---One fit from all the shards of an exact search, or from samplers run with different seeds.
---@param parts (varsel.Fit|string)[] fits, or the paths of saved ones
---@return varsel.Fit
function varsel.merge(parts)
  return require "varsel.storage.merge"(parts)
end

varsel.limits = require "varsel.limits"
varsel.clock = core.now
varsel.instruction_sets = core.instruction_sets

return object.publish("varsel", varsel)
