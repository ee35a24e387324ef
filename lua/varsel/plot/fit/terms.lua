-- Which terms a figure or a table has room for.

local check = require "varsel.check"
local fits = require "varsel.fit.class"
local text = require "varsel.text"

local terms = { MOST = 2000 }

-- Up to ALL terms are all shown. Of more, SOME are, and then any in the median model up to MEDIAN.
local ALL, SOME, MEDIAN = 45, 30, 100

---The indices of named candidates, in the order given.
---@param fit varsel.Fit
---@param given any
---@return integer[]
function terms.named(fit, given)
  local indices, seen = {}, {}
  for _, name in ipairs(check.names(given, "terms")) do
    local index = fits.term_indices(fit, { name })[1]
      or check.fail("terms holds %s, which is in every model; name candidate terms", text.show(name))
    if not seen[index] then
      seen[index] = true
      indices[#indices + 1] = index
    end
  end
  if #indices == 0 or #indices > terms.MOST then
    check.fail("terms must name from 1 to %s terms, but it names %s", terms.MOST, #indices)
  end
  return indices
end

---The options' `terms`, or else the `count` most probable ones.
---@param fit varsel.Fit
---@param options { terms?: any, count?: any }
---@param usual? integer the count by default
---@return integer[] indices
---@return string? caption on those left out
function terms.choose(fit, options, usual)
  if options.terms ~= nil and options.count ~= nil then
    check.fail "give terms or count, but not both"
  elseif options.terms ~= nil then
    return terms.named(fit, options.terms)
  end
  local ranked, inclusion = fits.ranked_terms(fit)
  local count = options.count ~= nil and check.integer(options.count, "count", 1, terms.MOST) or usual
  if not count then
    count = #ranked <= ALL and ALL or SOME
    while count < math.min(#ranked, MEDIAN) and inclusion[ranked[count + 1]] >= 0.5 do
      count = count + 1
    end
  end
  if count >= #ranked then
    return ranked
  end
  return table.move(ranked, 1, count, 1, {}), ("Not shown: %s, with inclusion probability %s or less."):format(
    text.counted(#ranked - count, "term"), text.fixed(math.ceil(inclusion[ranked[count + 1]] * 1000) / 1000, 3))
end

---@param fit varsel.Fit
---@param indices integer[]
---@return string[]
function terms.names(fit, indices)
  local names = {}
  for i, index in ipairs(indices) do
    names[i] = fit.design.terms[index]
  end
  return names
end

return terms
