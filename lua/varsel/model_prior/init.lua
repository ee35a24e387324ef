-- varsel.model_prior: the priors on which terms a model holds.

local check = require "varsel.check"
local object = require "varsel.object"
local seal = require("varsel.model_prior.prior").seal

---@class varsel.model_prior
local model_prior = {}

---What is believed of the number of terms in the model.
---@class varsel.SizeOptions
---@field mean? number
---@field variance? number
---@field sd? number

---@class varsel.GeneralisedBetaOptions: varsel.SizeOptions
---@field p? number
---@field q? number

---@class varsel.BetaBinomialOptions: varsel.SizeOptions
---@field a? number
---@field b? number
---@field match? varsel.ModelPrior
---@field variance_tolerance? number

---Villa and Lee's loss-based prior; c = "log_d" by default.
---@param options? { c?: number|"max_loss"|"log_d"|(fun(d: integer): number), mean?: number }
---@return varsel.ModelPrior
function model_prior.loss(options)
  return seal(require("varsel.model_prior.loss").new(options))
end

---The hierarchical loss-based prior; p = q = 1 by default.
---@param options? varsel.GeneralisedBetaOptions
---@return varsel.ModelPrior
function model_prior.generalised_beta(options)
  return seal(require("varsel.model_prior.generalised_beta").new(options))
end

model_prior.generalized_beta = model_prior.generalised_beta

---The loss-based prior with a Gamma hyperprior on c, or any other, known up to a constant.
---@param options { shape: number, rate: number }|{ log_density: fun(c: number): number }
---@return varsel.ModelPrior
function model_prior.hierarchical(options)
  return seal(require("varsel.model_prior.hierarchical").new(options))
end

---@param options? varsel.BetaBinomialOptions
---@return varsel.ModelPrior
function model_prior.beta_binomial(options)
  return seal(require("varsel.model_prior.beta_binomial").new(options))
end

---@param options { omega: number }
---@return varsel.ModelPrior
function model_prior.bernoulli(options)
  return seal(require("varsel.model_prior.bernoulli").new(options))
end

---A member of a family that has a name of its own, and no options.
---@param name string
---@param options any
---@param family_name string
---@param given table<string, number>
---@return varsel.ModelPrior
local function classical(name, options, family_name, given)
  check.no_options(options, "this prior has no options; to set any, use " .. family_name .. "{ ... }")
  return seal { family = family_name, given = given, description = name .. "()", label = name }
end

---Every size is equally likely.
---@param options? table must be empty
---@return varsel.ModelPrior
function model_prior.scott_berger(options)
  require "varsel.model_prior.beta_binomial"
  return classical("scott_berger", options, "beta_binomial", { a = 1, b = 1 })
end

---Every model is equally likely.
---@param options? table must be empty
---@return varsel.ModelPrior
function model_prior.uniform(options)
  require "varsel.model_prior.bernoulli"
  return classical("uniform", options, "bernoulli", { omega = 0.5 })
end

---Any distribution of the size, known up to a constant.
---@param options { log_weight: fun(k: integer, d: integer): number }
---@return varsel.ModelPrior
function model_prior.by_size(options)
  return seal(require("varsel.model_prior.by_size").new(options))
end

---A prior on the terms without parents, and then on each order of interactions given those before.
---@param options? { first?: varsel.ModelPrior } generalised_beta():hedged() by default
---@return varsel.ModelPrior
function model_prior.by_order(options)
  return seal(require("varsel.model_prior.by_order").new(options))
end

---@param parts ([number, varsel.ModelPrior]|{ weight: number, prior: varsel.ModelPrior })[]
---@return varsel.ModelPrior
function model_prior.mixture(parts)
  return seal(require("varsel.model_prior.mixture").new(parts))
end

return object.publish("varsel.model_prior", model_prior)
