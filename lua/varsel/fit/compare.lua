-- The same data under other settings.

local build = require "varsel.fit.build"
local check = require "varsel.check"
local core = require "varsel.core"
local fits = require "varsel.fit.class"
local frames = require "varsel.frame.class"
local model_prior = require "varsel.model_prior"
local model_priors = require "varsel.model_prior.prior"
local text = require "varsel.text"

---@class varsel.Fit
local Fit = fits.Fit

---The fit under other settings. A new model prior only reweights the totals, wherever that is as
---accurate as a new search.
---@param options varsel.SelectOptions
---@return varsel.Fit
function Fit:with(options)
  return fits.class.seal(build.fit(options, self))
end

local SETTINGS = {
  model_prior = model_priors.class,
  coef_prior = require("varsel.coef_prior.prior").class,
  search = require("varsel.search.class").class,
}

---@param item any a prior, a search, a fit or a table of options
---@param name string
---@return table options or the fit
---@return string? label
local function as_options(item, name)
  for option, class in pairs(SETTINGS) do
    local fields = class.test(item)
    if fields then
      return { [option] = item }, fields.label or fields.description
    end
  end
  if fits.class.test(item) then
    return item, "fit"
  elseif type(item) ~= "table" then
    check.reject(item, name, "a prior, a search, a fit or a table of options")
  end
  return item
end

---Listed items in their order, and then labelled ones in byte order.
---@param items any
---@return string[] labels
---@return table[] options
local function columns_of(items)
  if type(items) ~= "table" or next(items) == nil then
    check.reject(items, "settings", "a list of priors, or a table such as { label = { coef_prior = ... } }")
  end
  local listed, labelled = {}, {}
  for key, item in next, items do
    (type(key) == "string" and labelled or listed)[key] = item
  end
  local labels, options, taken = {}, {}, { term = true }
  local function add(label, settings)
    local unique, copies = label, 1
    while taken[unique] do
      copies = copies + 1
      unique = ("%s (%d)"):format(label, copies)
    end
    labels[#labels + 1], options[#options + 1], taken[unique] = unique, settings, true
  end
  for i, item in ipairs(check.sequence(listed, "settings")) do
    local settings, label = as_options(item, "settings[" .. i .. "]")
    add(label or ("settings " .. i), settings)
  end
  for _, label in ipairs(text.sorted_keys(labelled)) do
    add(label, (as_options(labelled[label], label)))
  end
  return labels, options
end

local STATISTICS = {
  "(mean size)", "(median size)", "(sd of size)", "(lower size)", "(upper size)",
  "(best model size)", "(median model size)", "(best model probability)",
}

---@param fit varsel.Fit
---@return number[]
local function statistics_of(fit)
  local size, best = fit:size(), fit:best()
  return {
    size.mean, size.median, size.sd, size.lower, size.upper,
    #best.terms, #fit:median_model().terms, best.probability,
  }
end

---Settings side by side, a column for each: every term's inclusion probability, and then the size
---of the model. A term that is no candidate under some settings is missing there.
---@param settings table priors, searches, fits or tables of options for `with`; listed, or keyed by label
---@return varsel.Frame
function Fit:compare(settings)
  local labels, options = columns_of(settings)
  local rows, known, inclusions, statistics, formats = {}, {}, {}, {}, {}
  for i, label in ipairs(labels) do
    local fit = fits.class.test(options[i]) or build.fit(options[i], self)
    for _, term in ipairs(fit.design.terms) do
      rows[#rows + 1], known[term] = not known[term] and term or nil, true
    end
    inclusions[i], statistics[i], formats[label] = fit:inclusion(), statistics_of(fit), 3
  end
  local columns, terms = { rows }, #rows
  for i in ipairs(labels) do
    local column = table.move(statistics[i], 1, #STATISTICS, terms + 1, {})
    for row = 1, terms do
      column[row] = inclusions[i][rows[row]] or (0 / 0)
    end
    columns[i + 1] = column
  end
  table.move(STATISTICS, 1, #STATISTICS, terms + 1, rows)
  return frames.from_columns(table.move(labels, 1, #labels, 2, { "term" }), columns, { formats = formats })
end

local GRID_STEPS = 20

-- The default grid starts where the prior expects this many terms. Lower, a search of many
-- candidates would be slow, and its prior one that nobody holds.
local MOST_EXPECTED = 12

---@param given any
---@param d integer
---@return number[]
local function values_of_c(given, d)
  if given == nil then
    local grid, largest = {}, math.max(4, math.ceil(2 * math.log(math.max(d, 1))))
    local least = math.ceil(math.log(math.max(d / MOST_EXPECTED - 1, 1)))
    for step = 0, GRID_STEPS do
      grid[step + 1] = least + (largest - least) * step / GRID_STEPS
    end
    return grid
  end
  local values = check.sequence(given, "c")
  for i = 1, math.max(#values, 1) do
    check.number(values[i], "c[" .. i .. "]", { at_least = 0 })
  end
  return values
end

---Inclusion under the loss-based prior as a function of its c: a row for each value, with `c`,
---`mean_size` and then a column for each term. Should a term have one of those two names, the
---column that is no term is written in parentheses. In a fit by order, the loss is that of `first`.
---@param options? { c?: number[] } by default, 21 values up to about 2 log d
---@return varsel.Frame
function Fit:sensitivity(options)
  local terms = self.design.terms
  local first_order = self.problem.first_order
  local values = values_of_c(check.options(options, { "c" }).c, first_order and core.shape(first_order) - 1 or #terms)
  local inclusion = self:inclusion()
  local names = { inclusion.c and "(c)" or "c", inclusion.mean_size and "(mean_size)" or "mean_size" }
  local columns, formats = { values, {} }, { [names[2]] = 3 }
  for index, term in ipairs(terms) do
    names[index + 2], columns[index + 2], formats[term] = term, {}, 3
  end
  -- Each fit starts from the last, whose search serves a nearby c best.
  local fit = self
  for row, c in ipairs(values) do
    local loss = model_prior.loss { c = c }
    fit = build.fit({ model_prior = first_order and model_prior.by_order { first = loss } or loss }, fit)
    columns[2][row] = fit:size().mean
    for index, probability in ipairs(core.values(fit.posterior.inclusion)) do
      columns[index + 2][row] = probability
    end
  end
  return frames.from_columns(names, columns, { formats = formats })
end

return Fit
