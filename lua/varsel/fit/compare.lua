-- The same data under other settings.

local build = require "varsel.fit.build"
local check = require "varsel.check"
local core = require "varsel.core"
local doubts = require "varsel.fit.doubts"
local fits = require "varsel.fit.class"
local frames = require "varsel.frame.class"
local model_prior = require "varsel.model_prior"
local model_priors = require "varsel.model_prior.prior"
local same_rows = require "varsel.fit.same_rows"
local tables = require "varsel.tables"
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
    local group = type(key) == "string" and labelled or listed
    group[key] = item
  end
  local labels, options, taken = {}, {}, { term = true }
  local function add(label, settings)
    local unique, copies = label, 1
    while taken[unique] do
      copies = copies + 1
      unique = ("%s (%d)"):format(label, copies)
    end
    taken[unique] = true
    labels[#labels + 1] = unique
    options[#options + 1] = settings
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

-- These follow only where the fits differ in their data. Unlike a doubt, they reach a CSV file.
local DATA_STATISTICS = { "(data set)", "(rows used)" }

---@param fit varsel.Fit
---@param data_set integer
---@return number[] values of STATISTICS, and then of DATA_STATISTICS
local function statistics_of(fit, data_set)
  local size, best = fit:size(), fit:best()
  return {
    size.mean, size.median, size.sd, size.lower, size.upper,
    #best.terms, #fit:median_model().terms, best.probability,
    data_set, fit.design.rows_used,
  }
end

---What a comparison keeps of one fit.
---@class varsel.Compared
---@field terms string[]
---@field inclusion table<string, number>
---@field statistics number[]

---@param labels string[]
---@param compared varsel.Compared[]
---@param data_differ boolean
---@return varsel.Frame
local function comparison_table(labels, compared, data_differ)
  local terms = {}
  for _, item in ipairs(compared) do
    tables.extend(terms, item.terms)
  end
  terms = tables.unique(terms)
  local rows = tables.joined(terms, STATISTICS, data_differ and DATA_STATISTICS or {})
  local names, columns, formats = { "term" }, { rows }, {}
  for i, item in ipairs(compared) do
    local column = {}
    for row, term in ipairs(terms) do
      column[row] = item.inclusion[term] or (0 / 0)
    end
    names[i + 1] = labels[i]
    columns[i + 1] = table.move(item.statistics, 1, #rows - #terms, #terms + 1, column)
    formats[labels[i]] = 3
  end
  return frames.from_columns(names, columns, { formats = formats })
end

---Settings side by side, a column for each: every term's inclusion probability, and then the size
---of the model. A term that is no candidate under some settings is missing there.
---@param settings table priors, searches, fits or tables of options for `with`; listed, or keyed by label
---@return varsel.Frame
function Fit:compare(settings)
  local labels, options = columns_of(settings)
  local refits = doubts.of_refits { phrase = "Under %s" }
  local compared, data_sets = {}, {}
  same_rows.place(data_sets, self)
  for i, label in ipairs(labels) do
    local fit = fits.class.test(options[i]) or build.fit(options[i], self)
    local quoted = text.show(label)
    local data_set = same_rows.place(data_sets, fit, quoted)
    compared[i] = { terms = fit.design.terms, inclusion = fit:inclusion(), statistics = statistics_of(fit, data_set) }
    refits:add(fit, quoted)
  end
  local sentences = refits:sentences(self)
  local data_differ = #data_sets > 1
  if data_differ then
    table.insert(sentences, 1, same_rows.doubt(data_sets))
  end
  return doubts.attach_list(comparison_table(labels, compared, data_differ), sentences)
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
    local grid = {}
    local largest = math.max(4, math.ceil(2 * math.log(math.max(d, 1))))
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
  local d = first_order and core.shape(first_order) - 1 or #terms
  local values = values_of_c(check.options(options, { "c" }).c, d)
  local inclusion = self:inclusion()
  local names = { inclusion.c and "(c)" or "c", inclusion.mean_size and "(mean_size)" or "mean_size" }
  local columns = { values, {} }
  local formats = { [names[2]] = 3 }
  for index, term in ipairs(terms) do
    names[index + 2] = term
    columns[index + 2] = {}
    formats[term] = 3
  end
  -- The curve is meant to reach priors that the data contradict, so only its searches can be in doubt.
  local refits = doubts.of_refits { phrase = "At c = %s", alike = true, search_only = true }
  -- Each fit starts from the last, whose search serves a nearby c best.
  local fit = self
  for row, c in ipairs(values) do
    local loss = model_prior.loss { c = c }
    fit = build.fit({ model_prior = first_order and model_prior.by_order { first = loss } or loss }, fit)
    refits:add(fit, text.number(c, 4))
    columns[2][row] = fit:size().mean
    for index, probability in ipairs(core.values(fit.posterior.inclusion)) do
      columns[index + 2][row] = probability
    end
  end
  return doubts.attach_list(frames.from_columns(names, columns, { formats = formats }), refits:sentences(self))
end

return Fit
