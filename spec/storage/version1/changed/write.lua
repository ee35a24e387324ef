-- Wrote the files of this folder, with a build of release 0.1.0. They must not be written again.

local varsel = require "varsel"

local FOLDER = "spec/storage/version1/changed/"

local fits = dofile(FOLDER .. "fits.lua")
for name, options in pairs(fits.options) do
  local fit = varsel.select(options)
  assert(("<i8"):unpack(fit:to_bytes(), 9) == 1, "this build writes a later format")
  fit:save(FOLDER .. name .. ".varsel")
  local columns = { question = {}, answer = {} }
  for question, answer in pairs(fits.answers(fit)) do
    table.insert(columns.question, question)
    table.insert(columns.answer, answer)
  end
  varsel.frame(columns, { names = { "question", "answer" } }):sort("question"):write_csv(FOLDER .. name .. ".csv")
end
