-- A fit as a file, or as a string of the same bytes.

local check = require "varsel.check"
local fits = require "varsel.fit.class"
local storage = require "varsel.storage"

---@class varsel.Fit
local Fit = fits.Fit

---@class varsel.SaveOptions
---@field data? boolean false leaves the rows out

---@param self varsel.Fit
---@param options any
---@return boolean
local function saves_rows(self, options)
  local data = check.options(options, { "data" }).data
  if data == nil then
    return fits.has_rows(self)
  elseif check.type(data, "data", "boolean") then
    fits.require_rows(self, "data = true")
  end
  return data
end

---Writes the fit for `varsel.load`. An old file stays whole until the new one is.
---@param path string
---@param options? varsel.SaveOptions
function Fit:save(path, options)
  check.spares_data(check.path(path), fits.data_file(self))
  storage.write(self, saves_rows(self, options), path)
end

---What `save` would write, for `varsel.load_bytes`.
---@param options? varsel.SaveOptions
---@return string
function Fit:to_bytes(options)
  return storage.write(self, saves_rows(self, options))
end

return Fit
