-- The migration of a record from version 1 of the format to version 2 (docs/file-format.md). The fit
-- must go on giving the answers that it was saved with.

local shape = require "varsel.storage.shape"

-- The schema checks the record afterwards. This is only what the migration itself relies on.
local READ_HERE = shape.having {
  reduction = shape.table,
  coef_prior = shape.table,
  design = shape.having { notes = shape.list(shape.text) },
}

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
  local notes = saved.design.notes
  for i, note in ipairs(notes) do
    notes[i] = without_empty_levels(note)
  end
end
