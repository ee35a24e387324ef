-- The doubt that a model has proved a sampler's run wrong.

local evidence = require "varsel.search.evidence"
local tables = require "varsel.tables"
local text = require "varsel.text"

local MOST_NAMES = 8

---@param fit varsel.Fit
---@return string?
return function(fit)
  local witness = fit.found.method ~= "exact" and evidence.witness(fit)
  if not witness then
    return nil
  end
  local names = tables.pick(fit.design.terms, witness)
  local model = #names > 0 and "model of " .. text.list(names, "and", MOST_NAMES) or "null model"
  return ("The sampler's estimates are wrong: the %s has more mass than they leave room for, so the chains "
    .. "missed a mode. Give search.%s that model as its start."):format(model, fit.found.method)
end
