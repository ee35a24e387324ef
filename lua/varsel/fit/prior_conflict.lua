-- The doubt that the data ask for a number of terms which the model prior all but rules out.

local core = require "varsel.core"
local fits = require "varsel.fit.class"
local text = require "varsel.text"

-- A tail that holds less of the prior than this is far.
local FAR_TAIL = 0.005

-- A rough estimate of a tail is trusted if it is this many times larger or smaller than that.
local MARGIN = 4

---The prior's smaller tail from a size, which it includes.
---@param prior varsel.EffectivePrior
---@param size integer
---@return number probability
---@return string side
local function tail_of(prior, size)
  local below, above = 0, 0
  for place, probability in ipairs(core.values(prior.size_pmf)) do
    below = below + (place - 1 <= size and probability or 0)
    above = above + (place - 1 >= size and probability or 0)
  end
  return math.min(below, above), above < below and "more" or "fewer"
end

---@param fit varsel.Fit
---@return string?
return function(fit)
  local median = fit:size().median
  -- Where heredity is tangled, the whole prior can take far longer than the table that this goes with.
  local prior = fits.sum_prior(fit, true)
  local tail, side = tail_of(prior, median)
  local is_clear = tail > FAR_TAIL * MARGIN or tail > 0 and tail < FAR_TAIL / MARGIN
  if not prior.exact and not is_clear then
    prior = fits.effective_prior(fit)
    tail, side = tail_of(prior, median)
  end
  if tail >= FAR_TAIL then
    return nil
  end
  return ("The data sit in the far tail of the model prior, which gives %s or %s a probability of only %s. "
    .. "Compare with another prior, such as scott_berger()."):format(
    text.counted(median, "term"), side, prior.exact and text.number(tail, 2) or "about " .. text.number(tail, 1))
end
