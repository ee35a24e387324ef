-- The median model: the terms with a probability of at least 1/2, where equivalent terms count as one,
-- and whatever else heredity then needs. Of a total and its parts it holds no more than span them all.

local core = require "varsel.core"
local dependent_sets = require "varsel.fit.dependent_sets"
local equivalence = require "varsel.fit.equivalence"
local fits = require "varsel.fit.class"
local model_scores = require "varsel.fit.model_scores"
local tables = require "varsel.tables"
local text = require "varsel.text"

local median = {}

-- Probabilities that are equal but for rounding must lead to the same model.
local HALF = 0.5 - 1e-12
local PROBABILITY_STEPS = 1e6

---A term, or the list of a group of equivalent ones. The model holds at most one term of each.
---@alias varsel.Slot integer|integer[]

---@class varsel.MedianChoice
---@field design varsel.Design
---@field cost number[] by term; empty without costs
---@field children table<integer, integer> how many terms each is a parent of
---@field depth table<integer, integer> by term, as far as known
---@field groups varsel.Groups
---@field probability table<varsel.Slot, number>
---@field holder table<varsel.Slot, integer> the term that fills each slot so far
---@field chosen integer[] those terms, in the order of their choosing

---@param self varsel.MedianChoice
---@param term integer
---@return varsel.Slot
local function slot_of(self, term)
  return self.groups[term] or term
end

---A term's name with its variables in byte order, since `b:a` is `a:b` with the columns swapped.
---@param name string
---@return string
local function sorted_name(name)
  local variables = {}
  for variable in name:gmatch "[^:]+" do
    variables[#variables + 1] = variable
  end
  table.sort(variables, text.before)
  return table.concat(variables, "\0") .. "\0\0" .. name
end

---The terms in rising order of their first criterion, then of their second and so on, and last of their names.
---@param self varsel.MedianChoice
---@param terms integer[]
---@param criteria_of fun(self: varsel.MedianChoice, term: integer): number[]
---@return integer[]
local function ranked(self, terms, criteria_of)
  if #terms < 2 then
    return terms
  end
  local criteria, names = {}, {}
  for _, term in ipairs(terms) do
    criteria[term] = criteria_of(self, term)
    names[term] = sorted_name(self.design.terms[term])
    core.poll()
  end
  local sorted = tables.copy_list(terms)
  table.sort(sorted, function(a, b)
    for i, value in ipairs(criteria[a]) do
      if value ~= criteria[b][i] then
        return value < criteria[b][i]
      end
    end
    return text.before(names[a], names[b])
  end)
  return sorted
end

---Which member stands for its group. Their own probabilities are no guide: those of copies differ only
---by rounding, or by Monte Carlo error.
---@param self varsel.MedianChoice
---@param term integer
---@return number[]
local function member_criteria(self, term)
  local parents = self.design.parents[term] or {}
  local improbable_parents = 0
  local cost = self.cost[term] or 0
  for _, parent in ipairs(parents) do
    cost = cost + (self.cost[parent] or 0)
    if self.probability[slot_of(self, parent)] < HALF then
      improbable_parents = improbable_parents + 1
    end
  end
  return { improbable_parents, cost, #parents, -(self.children[term] or 0), self.design.widths[term] }
end

---@param probability number
---@return integer
local function likeliest_first(probability)
  return -math.floor(probability * PROBABILITY_STEPS + 0.5)
end

---Under weak heredity: a parent that belongs in the model anyway, or else the most probable one.
---@param self varsel.MedianChoice
---@param term integer
---@return number[]
local function parent_criteria(self, term)
  local slot = slot_of(self, term)
  local probability = self.holder[slot] == term and 1 or math.min(self.probability[slot], 0.5)
  return { likeliest_first(probability) }
end

---@param self varsel.MedianChoice
---@param term integer
---@return integer generations of terms above it
local function depth_of(self, term)
  if not self.depth[term] then
    local depth = 0
    for _, parent in ipairs(self.design.parents[term] or {}) do
      depth = math.max(depth, depth_of(self, parent) + 1)
    end
    self.depth[term] = depth
  end
  return self.depth[term]
end

---Terms choose before their parents do, since they may need one member of a group and no other.
---@param self varsel.MedianChoice
---@param term integer
---@return number[]
local function turn_criteria(self, term)
  return { -depth_of(self, term) }
end

local choose

---@param self varsel.MedianChoice
---@param terms integer[]
---@return boolean chosen
local function choose_first_possible(self, terms)
  for _, term in ipairs(terms) do
    if choose(self, term) then
      return true
    end
  end
  return false
end

---@param self varsel.MedianChoice
---@param parents integer[]
---@return boolean chosen
local function choose_parents(self, parents)
  if self.design.heredity == "weak" then
    return choose_first_possible(self, ranked(self, parents, parent_criteria))
  end
  for _, parent in ipairs(parents) do
    if not choose(self, parent) then
      return false
    end
  end
  return true
end

---Puts a term in the model with the parents that it needs, unless an equivalent has taken one's place.
---@param self varsel.MedianChoice
---@param term integer
---@return boolean chosen
function choose(self, term)
  local slot = slot_of(self, term)
  if self.holder[slot] then
    return self.holder[slot] == term
  end
  local before = #self.chosen
  self.holder[slot] = term
  self.chosen[before + 1] = term
  local parents = self.design.parents[term]
  if not parents or choose_parents(self, parents) then
    return true
  end
  while #self.chosen > before do
    self.holder[slot_of(self, table.remove(self.chosen))] = nil
  end
  return false
end

---Children go before their parents do, and the less probable before the more.
---@param self varsel.MedianChoice
---@param term integer
---@return number[]
local function keeping_criteria(self, term)
  return { depth_of(self, term), likeliest_first(self.probability[slot_of(self, term)]) }
end

---@param terms integer[]
---@param dropped integer
---@return integer[]
local function without(terms, dropped)
  return tables.filter(terms, function(term)
    return term ~= dropped
  end)
end

---@param self varsel.MedianChoice
---@param term integer
---@return boolean
local function has_chosen_child(self, term)
  for _, child in ipairs(self.chosen) do
    for _, parent in ipairs(self.design.parents[child] or {}) do
      if parent == term then
        return true
      end
    end
  end
  return false
end

---Drops terms that add no rank until the model has mass. Its span stays, and so do its fitted values.
---@param self varsel.MedianChoice
---@param problem varsel.Problem
local function drop_redundant(self, problem)
  local function rank_of(terms)
    return core.fit_additions(problem, terms, {}).rank
  end

  local function has_mass(terms)
    return model_scores.has_mass(problem, terms)
  end

  local kept = dependent_sets.suspects(problem, self.chosen)
  if #kept < 2 or has_mass(kept) then
    return
  end
  local rank = rank_of(kept)
  if rank > problem.coef_prior.max_columns then
    return
  end
  local turns = ranked(self, kept, keeping_criteria)
  for turn = #turns, 1, -1 do
    local term = turns[turn]
    local rest = without(kept, term)
    if not has_chosen_child(self, term) and rank_of(rest) == rank then
      kept = rest
      self.chosen = without(self.chosen, term)
      if has_mass(kept) then
        return
      end
    end
  end
end

---@param fit varsel.Fit
---@return varsel.MedianChoice
local function start_choice(fit)
  local inclusion = core.values(fits.posterior(fit).inclusion)
  local self = {
    design = fit.design,
    cost = fit.problem.cost and core.values(fit.problem.cost) or {},
    children = {},
    depth = {},
    groups = equivalence.groups(fit.problem),
    probability = inclusion,
    holder = {},
    chosen = {},
  }
  for _, parents in pairs(fit.design.parents) do
    for _, parent in ipairs(parents) do
      self.children[parent] = (self.children[parent] or 0) + 1
    end
  end
  for _, members in pairs(self.groups) do
    self.probability[members] = self.probability[members] or equivalence.probability(fit, members, inclusion)
  end
  return self
end

---@class varsel.Median
---@field terms integer[] ascending
---@field groups varsel.Groups

---@param fit varsel.Fit
---@return varsel.Median
local function find(fit)
  local self = start_choice(fit)
  local is_spanned = dependent_sets.probably_spanned(fit.problem, self.probability, HALF)
  local favourites, members_of = {}, {}
  for term = 1, #fit.design.terms do
    local group = self.groups[term]
    local is_first = not group or group[1] == term
    if is_first and (is_spanned[term] or self.probability[group or term] >= HALF) then
      local members = ranked(self, group or { term }, member_criteria)
      favourites[#favourites + 1] = members[1]
      members_of[members[1]] = members
    end
  end
  for _, favourite in ipairs(ranked(self, favourites, turn_criteria)) do
    choose_first_possible(self, members_of[favourite])
  end
  table.sort(self.chosen)
  drop_redundant(self, fit.problem)
  return { terms = self.chosen, groups = self.groups }
end

---A fit saved in format 1 keeps the median model that it was saved with, where each term counts alone.
---@param fit varsel.Fit
---@return varsel.Median
local function find_term_by_term(fit)
  local terms = {}
  for term, probability in ipairs(core.values(fits.posterior(fit).inclusion)) do
    if probability >= 0.5 then
      terms[#terms + 1] = term
    end
  end
  return { terms = terms, groups = {} }
end

---@param fit varsel.Fit
---@return varsel.Median
function median.of(fit)
  local is_of_format_1 = fit.problem.reduction.full_rank_only
  return fits.cached(fit, "median", is_of_format_1 and find_term_by_term or find)
end

local MOST_NOTES, MOST_NAMES = 4, 6

---Sentences on the terms of the median model that stand for others too.
---@param fit varsel.Fit
---@return string[]
function median.notes(fit)
  local found = median.of(fit)
  local names = fit.design.terms
  local notes, count = {}, 0
  for _, term in ipairs(found.terms) do
    local group = found.groups[term]
    count = count + (group and 1 or 0)
    if group and count <= MOST_NOTES then
      table.sort(group)
      notes[count] = ("%s are equivalent, and share their probability; %s stands for them in the median model."):format(
        text.list(tables.pick(names, group), "and", MOST_NAMES), names[term])
    end
  end
  if count > MOST_NOTES then
    notes[#notes + 1] = ("The same goes for %s of the median model."):format(
      text.counted(count - MOST_NOTES, "more term"))
  end
  return notes
end

return median
