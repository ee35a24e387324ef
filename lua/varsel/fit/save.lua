-- A fit as a file, or as a string of the same bytes.

local check = require "varsel.check"
local fits = require "varsel.fit.class"
local storage = require "varsel.storage"

---@class varsel.Fit
local Fit = fits.Fit

---Writes the fit for `varsel.load`. An old file stays whole until the new one is.
---@param path string
function Fit:save(path)
  require("varsel.frame.csv").protect_data(self, check.path(path))
  storage.write(self, path)
end

---What `save` would write, for `varsel.load_bytes`.
---@return string
function Fit:to_bytes()
  return storage.write(self)
end

return Fit
