-- What a summary holds. Its constructors are in init.lua.

local object = require "varsel.object"
local remarks = require "varsel.remarks"
local text = require "varsel.text"

---@alias varsel.SummaryKind "z_scores"|"cross_products"|"estimates"

---Stands in for the rows in `varsel.select`.
---@class varsel.Summary
---@field kind varsel.SummaryKind
---@field variables string[]
---@field n integer
---@field root varsel.Matrix a column for each variable and the response, with their centred cross products
---@field rank integer of the variables
---@field is_rounded boolean
---@field rounding number the squared error of arithmetic in a column of length 1
---@field q_floor number
---@field means? number[] of the variables and the response
---@field notes string[]
local Summary = {}

local summaries = { class = object.class("summary", Summary, "a summary, such as varsel.summary.z_scores{ ... }") }

---@type table<varsel.SummaryKind, string>
summaries.WORDS = { z_scores = "z-scores", cross_products = "cross products", estimates = "estimates" }

---The variables, in the order that a fit's terms will have.
---@return string[]
function Summary:names()
  return table.move(self.variables, 1, #self.variables, 1, {})
end

---@return string
function Summary:__tostring()
  local lines = {
    ("Summary of %s as %s: %s, of rank %s"):format(text.counted(self.n, "row"), summaries.WORDS[self.kind],
      text.counted(#self.variables, "variable"), text.count(self.rank)),
  }
  remarks.append(lines, self.notes)
  return table.concat(lines, "\n")
end

return summaries
