-- Searches as values, and what each kind of search must offer.

local object = require "varsel.object"

---How the space of models is explored. Its fields are plain data.
---@class varsel.Search
---@field kind "auto"|"exact"|"tempered"|"gibbs"|"metropolis"
---@field description string
---@field [string] any the kind's settings
local Search = {}

---@class varsel.SearchContext
---@field seed integer
---@field keep integer best models of each size
---@field start? integer[] the terms that search.start names
---@field run varsel.RunOptions

---All that an engine knows of a fit.
---@class varsel.Searched
---@field problem varsel.Problem
---@field search varsel.Search
---@field seed integer
---@field found varsel.Found
---@field posterior? varsel.Posterior nil in one shard of many
---@field run varsel.RunOptions not saved
---@field cache table what has been worked out; not saved

---@class varsel.Engine
---@field run fun(search: varsel.Search, problem: varsel.Problem, context: varsel.SearchContext): varsel.Found
---@field reweight fun(search: varsel.Search, found: varsel.Found, problem: varsel.Problem): varsel.Posterior, boolean
---@field average fun(fit: varsel.Searched, draws: integer): varsel.Average
---@field diagnose fun(fit: varsel.Searched, diagnostics: varsel.Diagnostics) adds the engine's own fields
---@field describe fun(fit: varsel.Searched): string a line for the printed fit
---@field doubt fun(fit: varsel.Searched): string? why the search may have fallen short, and the remedy

local ENGINES = {
  auto = "varsel.search.auto",
  exact = "varsel.search.exact",
  tempered = "varsel.search.sampler",
  gibbs = "varsel.search.sampler",
  metropolis = "varsel.search.sampler",
}

local search = { class = object.class("search", Search, "a search, such as varsel.search.exact()") }

---@return string
function Search:__tostring()
  return self.description
end

---A search runs on the engine of its kind. What it found is read by the engine of found.method,
---whose `reweight` gives the posterior under the problem's prior on size, and whether that is as
---accurate as a new search would be.
---@param name string
---@return varsel.Engine
function search.engine(name)
  return (require(ENGINES[name]))
end

return search
