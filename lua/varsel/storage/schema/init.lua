-- Version 2 of the format: every field of a saved fit (docs/file-format.md). Saving and loading both
-- check against it. A record of version 1 is migrated first, by ../version1.lua.

local core = require "varsel.core"
local designs = require "varsel.storage.schema.design"
local fields = require "varsel.storage.fields"
local model_set = require "varsel.storage.schema.model_set"
local priors = require "varsel.storage.schema.priors"
local sampled = require "varsel.storage.schema.sampled"
local shape = require "varsel.storage.shape"
local sources = require "varsel.storage.source"

local having, optional, record = shape.having, shape.optional, shape.record

---The fields that one kind of search adds to the search and to what it found, `inclusion` among them.
---@class varsel.EngineSchema
---@field search fun(search: table): table<string, varsel.Rule>
---@field found fun(d: integer, p: integer, sizes: integer): table<string, varsel.Rule>

---@type table<string, varsel.EngineSchema>
local ENGINES = {
  exact = require "varsel.storage.schema.exact",
  tempered = sampled,
  gibbs = sampled,
  metropolis = sampled,
}

---@param rules table<string, varsel.Rule>
---@param more table<string, varsel.Rule>
---@return table<string, varsel.Rule>
local function joined(rules, more)
  for name, rule in pairs(more) do
    rules[name] = rule
  end
  return rules
end

local METHOD = shape.that("a kind of search", function(method)
  return ENGINES[method]
end)

---@param method string
---@return varsel.Rule
local function search(method)
  local kind = shape.one_of(method, "auto")
  return shape.given(having { kind = kind }, function(saved)
    local own = saved.kind == "auto" and {} or ENGINES[method].search(saved)
    return record(joined({ kind = kind, description = shape.text }, own))
  end)
end

---@param design varsel.Design
---@return varsel.Rule
local function found(design)
  local d, p = #design.terms, #design.column_names
  local basis = {
    method = METHOD,
    keep = shape.integer(1, 1 << 24),
    log_mass = shape.where(shape.logs(), "of a possible length", function(log_mass)
      return core.shape(log_mass) >= 1 and core.shape(log_mass) <= d + 1
    end),
  }
  return shape.given(having(basis), function(saved)
    local sizes = core.shape(saved.log_mass)
    return fields.found.shape(joined({
      method = basis.method,
      keep = basis.keep,
      log_mass = basis.log_mass,
      models = shape.number(0),
      best = model_set(shape.logs(), d, saved.log_cutoff and sizes or d + 1, saved.keep),
    }, ENGINES[saved.method].found(d, p, sizes)))
  end)
end

---Each stage may rely on the fields of those before it.
---@type (fun(saved: table): table<string, varsel.Rule>)[]
local STAGES = {
  function()
    return {
      written_by = shape.text,
      seed = shape.integer(),
      labels = optional(shape.map(shape.text, shape.text)),
      seconds = shape.number(0),
      design = designs.design,
      coef_call = optional(priors.coef_call),
    }
  end,
  function(saved)
    local d = #saved.design.terms
    return {
      source = optional(sources.shape(saved.design)),
      reduction = designs.reduction(saved.design),
      model_prior = priors.model_prior(saved.design),
      first_order = priors.first_order(saved.design, saved.model_prior),
      log_prior = priors.log_masses(d),
      cost = optional(shape.matrix(d, 1, -1000, 1000)),
      found = found(saved.design),
    }
  end,
  function(saved)
    return {
      coef_prior = priors.coef_prior(saved.reduction, not saved.design.cluster and saved.design.family or nil),
      search = search(saved.found.method),
    }
  end,
}

---What is wrong with a saved fit, if anything.
---@param saved any
---@return string? fault such as "fit.seed is missing"
return function(saved)
  local known = {}
  for _, stage in ipairs(STAGES) do
    local rules = stage(saved)
    local fault = having(rules)(saved)
    if fault then
      return "fit" .. fault
    end
    for name in pairs(rules) do
      known[name] = function() end
    end
  end
  local fault = record(known)(saved)
  return fault and "fit" .. fault
end
