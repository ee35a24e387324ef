-- Wrote the files of this folder, and the answers that the fits gave before they were saved:
--
--   LUA_CPATH='build/?.so' lua5.4 spec/storage/version1/write.lua
--
-- Once a format is released its files must not be written again. They are the proof that later
-- releases still read it.

local varsel = require "varsel"

local FOLDER = "spec/storage/version1/"

local fits, names = {}, {}
for name, options in pairs(dofile(FOLDER .. "fits.lua")) do
  fits[name] = varsel.select(options)
  fits[name]:save(FOLDER .. name .. ".varsel")
  names[#names + 1] = not fits[name]:diagnostics().shard and name or nil
end
table.sort(names)

local columns = { fit = {}, term = {}, inclusion = {} }
for _, name in ipairs(names) do
  for _, term in ipairs(fits[name]:terms()) do
    table.insert(columns.fit, name)
    table.insert(columns.term, term)
    table.insert(columns.inclusion, fits[name]:inclusion()[term])
  end
end
varsel.frame(columns, { names = { "fit", "term", "inclusion" } }):write_csv(FOLDER .. "inclusion.csv")
