-- The migration of a record from version 1 of the format to version 2 (docs/file-format.md). The fit
-- must go on giving the answers that it was saved with.

local core = require "varsel.core"
local shape = require "varsel.storage.shape"

-- The schema checks the record afterwards. This is only what the migration itself relies on.
local READ_HERE = shape.having {
  reduction = shape.table,
  coef_prior = shape.table,
  design = shape.having { notes = shape.list(shape.text) },
  found = shape.having {
    best = shape.list(function(models, place)
      return shape.any_matrix(place)(models)
    end),
    chains = shape.optional(shape.list(shape.having { draws = shape.any_matrix(nil, 1) })),
    average = shape.optional(shape.having { models = shape.list(shape.indices(1 << 24)) }),
  },
}

local POLL_MODELS = 1 << 10

---@param lists { sizes: number[], terms: number[], weights: number[] }
---@return varsel.ModelSet
local function set_of(lists)
  return { sizes = core.vector(lists.sizes), terms = core.vector(lists.terms), weights = core.vector(lists.weights) }
end

---Version 1 had a matrix for each size, and in it a column for each model: its log weight, then its terms.
---@param by_size varsel.Matrix[]
---@return varsel.ModelSet
local function best_as_set(by_size)
  local lists = { sizes = {}, terms = {}, weights = {} }
  for _, models in ipairs(by_size) do
    for j = 1, select(2, core.shape(models)) do
      local column = core.values(core.view(models, j))
      table.insert(lists.weights, column[1])
      table.insert(lists.sizes, #column - 1)
      table.move(column, 2, #column, #lists.terms + 1, lists.terms)
      core.poll()
    end
  end
  return set_of(lists)
end

---Version 1 had one vector, with each draw's log posterior, size and terms in turn.
---@param draws varsel.Vector
---@return varsel.ModelSet? nothing if the vector is not of that form
local function draws_as_set(draws)
  local values = core.values(draws)
  local lists = { sizes = {}, terms = {}, weights = {} }
  local at = 1
  while at <= #values do
    local size = math.tointeger(values[at + 1] or -1)
    if not size or size < 0 or size > #values - at - 1 then
      return nil
    end
    table.insert(lists.weights, values[at])
    table.insert(lists.sizes, size)
    table.move(values, at + 2, at + 1 + size, #lists.terms + 1, lists.terms)
    at = at + 2 + size
    if #lists.sizes % POLL_MODELS == 0 then
      core.poll()
    end
  end
  return set_of(lists)
end

---@param found table
---@return string? fault
local function convert_models(found)
  found.best = best_as_set(found.best)
  local seen = {}
  for i, chain in ipairs(found.chains or {}) do
    local set = not seen[chain.draws] and draws_as_set(chain.draws)
    if not set then
      return ("fit.found.chains[%d].draws is not a run of models of its own"):format(i)
    end
    seen[chain.draws] = true
    chain.draws = set
  end
  local average = found.average
  if average then
    average.sample = core.model_set(average.models)
    average.sample.weights = average.weights
    average.models = nil
    average.weights = nil
  end
end

---Version 1 named the levels that no row had, though their rows may have been removed for privacy.
---Each name is in quotes, so none is left after the last quote.
---@param note string
---@return string
local function without_empty_levels(note)
  local opening = note:match "^Dropped the empty levels? "
  if not opening then
    return note
  end
  local ending = note:reverse():match('^[^"]*'):reverse()
  return opening .. (ending:match " (of .*)" or "of a factor.")
end

---Changes the record in place.
---@param saved any
---@return string? fault
return function(saved)
  local fault = READ_HERE(saved)
  if fault then
    return "fit" .. fault
  end
  -- Its search gave no mass to a model with dependent columns, whatever the model's rank.
  saved.reduction.full_rank_only = true
  -- Under BIC and AIC its estimates gave every model the null model's degrees of freedom.
  if saved.coef_prior.kind == "criterion" then
    saved.coef_prior.degrees_ignore_rank = true
  end
  -- It knew no other family, so a response of 0 and 1 stays linear in a refit. Nor did it absorb a factor.
  if type(saved.source) == "table" then
    saved.source.family = "gaussian"
    saved.source.absorb = false
  end
  local notes = saved.design.notes
  for i, note in ipairs(notes) do
    notes[i] = without_empty_levels(note)
  end
  return convert_models(saved.found)
end
