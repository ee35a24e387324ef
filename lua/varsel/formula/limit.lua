-- The most terms that a fit may have, whichever way its data come in.

local check = require "varsel.check"
local text = require "varsel.text"

local limit = { TERMS = 1000000 }

---@param count integer
---@param source string what the terms come from, for the error
function limit.check_terms(count, source)
  if count > limit.TERMS then
    check.fail("%s gives %s terms, which is past the limit of %s terms", source, text.count(count),
      text.count(limit.TERMS))
  end
end

return limit
