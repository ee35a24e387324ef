-- Reasons not to trust a fit's answers as they stand. Everything that shows a doubt gets it from here.

local fits = require "varsel.fit.class"
local frames = require "varsel.frame.class"
local searches = require "varsel.search.class"
local tables = require "varsel.tables"
local text = require "varsel.text"

local doubts = {}

---One kind of doubt. To add a kind, add its check to CHECKS.
---@class varsel.DoubtCheck
---@field find fun(fit: varsel.Fit): string? what is wrong, and the remedy
---@field of_search? boolean it is about the search rather than the model. It is asked each time, and of shards
---too, so it must be quick, and may change its mind. The other checks are asked once for each fit.

---@type varsel.DoubtCheck[]
local CHECKS = {
  {
    of_search = true,
    find = function(fit)
      return searches.engine(fit.found.method).doubt(fit)
    end,
  },
  { of_search = true, find = require "varsel.fit.missed_mode" },
  { find = require("varsel.fit.adequacy").dispersion_doubt },
  { find = require "varsel.fit.prior_conflict" },
  { find = require "varsel.fit.inflated_g" },
}

---@param fit varsel.Fit
---@param check varsel.DoubtCheck
---@return string?
local function ask(fit, check)
  if check.of_search then
    return check.find(fit)
  elseif not fit.posterior then
    return nil
  end
  return fits.cached(fit, check, function()
    return check.find(fit) or false
  end) or nil
end

---@param fit varsel.Fit
---@return string[] sentences in a new list
function doubts.of(fit)
  local sentences = {}
  for _, check in ipairs(CHECKS) do
    sentences[#sentences + 1] = ask(fit, check)
  end
  return sentences
end

---Gives a frame that a method of the fit returns the fit's doubts, unless the method gave it some list itself.
---@param fit varsel.Fit
---@param result any
function doubts.attach(fit, result)
  local frame = frames.class.test(result)
  if frame and not frame.doubt_list then
    frame.doubt_list = doubts.of(fit)
  end
end

---@param frame varsel.Frame sealed, and not yet in a user's hands
---@param sentences string[]
---@return varsel.Frame
function doubts.attach_list(frame, sentences)
  frames.class.test(frame).doubt_list = tables.copy_list(sentences)
  return frame
end

---@class varsel.RefitOptions
---@field phrase string what the refits are, with a %s for a list of their labels
---@field alike? boolean they differ little, so the first one's sentence speaks for all with that kind of doubt
---@field search_only? boolean

---The doubts about the fits behind one result, gathered so that none of those fits need be kept.
---@class varsel.RefitDoubts
---@field options varsel.RefitOptions
---@field entries { sentence: string, labels: string[] }[]
---@field entry_of table<any, { sentence: string, labels: string[] }>
local Refits = {}
Refits.__index = Refits

---@param options varsel.RefitOptions
---@return varsel.RefitDoubts
function doubts.of_refits(options)
  return setmetatable({ options = options, entries = {}, entry_of = {} }, Refits)
end

---@param refit varsel.Fit
---@param label string
function Refits:add(refit, label)
  for _, check in ipairs(CHECKS) do
    local sentence = (check.of_search or not self.options.search_only) and ask(refit, check)
    if sentence then
      local key = self.options.alike and check or sentence
      if not self.entry_of[key] then
        self.entry_of[key] = { sentence = sentence, labels = {} }
        table.insert(self.entries, self.entry_of[key])
      end
      table.insert(self.entry_of[key].labels, label)
    end
  end
end

local MOST_LABELS = 6

---The doubts about the fit that the refits were made from, and then those about them.
---@param original varsel.Fit
---@return string[]
function Refits:sentences(original)
  local sentences = {}
  for _, sentence in ipairs(doubts.of(original)) do
    if not self.entry_of[sentence] then
      sentences[#sentences + 1] = "In the original fit: " .. sentence
    end
  end
  for _, entry in ipairs(self.entries) do
    local which = self.options.phrase:format(text.list(entry.labels, "and", MOST_LABELS))
    local whose = self.options.alike and #entry.labels > 1 and " (the figures are the first one's)" or ""
    sentences[#sentences + 1] = ("%s%s: %s"):format(which, whose, entry.sentence)
  end
  return sentences
end

return doubts
