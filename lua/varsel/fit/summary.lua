-- The printed fit.

local credible = require "varsel.fit.credible"
local fits = require "varsel.fit.class"
local labels = require "varsel.fit.labels"
local notes_on = require "varsel.fit.notes"
local overview = require "varsel.fit.overview"
local remarks = require "varsel.remarks"
local searches = require "varsel.search.class"
local summaries = require "varsel.summary.class"
local tables = require "varsel.tables"
local text = require "varsel.text"
local width = require "varsel.width"
local wording = require "varsel.fit.wording"

---@class varsel.Fit
local Fit = fits.Fit

local summary = {}

local LINE = 88
local NAME = 40
local MEMBERS = 48
local BAR = 10
local UNSORTED_TERMS = 10
local ALL_TERMS = 45
local SOME_TERMS = 20
local COLUMNS_OF_A_TERM = 8
local ALWAYS_COLUMNS = 20
local SETS = 20
local MODELS = 5

---Appends rows of cells as a table. `sides` has an "l" or an "r" for each column.
---@param lines string[]
---@param rows string[][]
---@param sides string
local function add_table(lines, rows, sides)
  local widths = {}
  for _, row in ipairs(rows) do
    for j, cell in ipairs(row) do
      widths[j] = math.max(widths[j] or 0, width.of(cell))
    end
  end
  lines[#lines + 1] = ""
  for _, row in ipairs(rows) do
    for j, cell in ipairs(row) do
      row[j] = width.pad(cell, widths[j], sides:sub(j, j) == "r" and "right" or "left")
    end
    lines[#lines + 1] = table.concat(row, "  "):match "^.*[^ ]"
  end
end

---What was asked for and how it was answered, as a heading and a value each, and sometimes the code for it.
---@param fit varsel.Fit
---@return string[][]
function summary.settings(fit)
  local design = fit.design
  local engine = searches.engine(fit.found.method)
  local rows = {
    { "Data", text.counted(design.rows_used, "row") .. ", " .. text.counted(#design.terms, "candidate term") },
    { "Model prior", wording.model_prior(fit), tostring(fit.model_prior.description) },
    { "Coefficient prior", wording.coef_prior(fit), fit.problem.coef_prior.label },
    { "Search", engine.describe(fit) .. (fit.search.kind == "auto" and " (chosen by auto)" or "") },
  }
  if next(design.parents) then
    table.insert(rows, 2, { "Heredity", design.heredity })
  end
  if #design.always > 0 then
    table.insert(rows, 2, { "In every model", text.list(labels.of_each(fit, design.always)) })
  end
  if design.recipe.offsets then
    table.insert(rows, 2, { "Offset", wording.variables(design.recipe.offsets, " + ") })
  end
  if design.family then
    table.insert(rows, 2, { "Family", wording.family(fit) })
  end
  if design.weights then
    rows[1][2] = rows[1][2] .. ", weighted"
  end
  local clustering = fit.problem.reduction.clustering
  if clustering then
    local name = design.recipe.cluster
    table.insert(rows, 2, { "Clusters", text.count(clustering.count) .. (name and ", by " .. name or "") })
  end
  if design.summary_kind then
    rows[1][2] = rows[1][2] .. ", from " .. summaries.WORDS[design.summary_kind]
  end
  table.insert(rows, 1, { "Model", wording.model(fit), design.formula })
  return rows
end

---@param lines string[]
---@param fit varsel.Fit
local function add_settings(lines, fit)
  local rows = {}
  for _, setting in ipairs(summary.settings(fit)) do
    rows[#rows + 1] = { setting[1], width.fit(setting[2], 2 * LINE) }
    if setting[3] then
      rows[#rows + 1] = { "", width.fit(setting[3], 2 * LINE) }
    end
  end
  add_table(lines, rows, "ll")
end

---A few terms keep their order. More are sorted, and of many only the most probable are shown.
---@param terms string[] sorted in place
---@param inclusion table<string, number>
---@return string[]
local function shown_terms(terms, inclusion)
  if #terms > UNSORTED_TERMS then
    table.sort(terms, function(a, b)
      return inclusion[a] > inclusion[b] or inclusion[a] == inclusion[b] and text.before(a, b)
    end)
  end
  if #terms <= ALL_TERMS then
    return terms
  end
  local count = SOME_TERMS
  while count < #terms and inclusion[terms[count + 1]] >= 0.5 do
    count = count + 1
  end
  return table.move(terms, 1, count, 1, {})
end

---A column's name, cut short within its term's part of it, since the end is what tells it from the term's others.
---@param name string
---@param term string as it is shown
---@param room integer
---@return string
local function fit_column(name, term, room)
  if width.of(width.clean(name)) <= room or name:sub(1, #term) ~= term then
    return width.fit(name, room)
  end
  local ending = width.fit(name:sub(#term + 1), math.max(room // 2, room - width.of(width.clean(term))))
  return width.fit(term, room - width.of(ending)) .. ending
end

---@param rows string[][] added to
---@param fit varsel.Fit
---@param term string
---@param middle string[] the cells between its name and its effect
local function add_term(rows, fit, term, middle)
  for i, row in ipairs(overview.rows(fit, term, middle, COLUMNS_OF_A_TERM)) do
    row[1] = i == 1 and width.fit(row[1], NAME) or "  " .. fit_column(row[1], labels.of(fit, term), NAME - 2)
    rows[#rows + 1] = row
  end
end

---@param lines string[]
---@param fit varsel.Fit
local function add_terms(lines, fit)
  local inclusion = fit:inclusion()
  local errors = fit.posterior.inclusion_error and fit:inclusion_error()
  local terms = fit:terms()
  local shown = shown_terms(terms, inclusion)
  local found = overview.of(fit)
  local headings = errors and { "Term", "Inclusion", "MC error", "" } or { "Term", "Inclusion", "" }
  local rows = { tables.joined(headings, overview.headings(fit)) }
  for _, term in ipairs(shown) do
    local cells = { text.fixed(inclusion[term], 3) }
    if errors then
      cells[#cells + 1] = text.fixed(errors[term], 4)
    end
    cells[#cells + 1] = ("#"):rep(math.floor(BAR * inclusion[term] + 0.5))
    add_term(rows, fit, term, cells)
  end
  if found.coefficients and #fit.design.fixed_names <= ALWAYS_COLUMNS then
    for _, term in ipairs(fit.design.always) do
      add_term(rows, fit, term, errors and { "always", "", "" } or { "always", "" })
    end
  end
  if #rows > 1 then
    add_table(lines, rows, errors and "lrrlrrr" or "lrlrrr")
  end
  if #shown < #terms then
    lines[#lines + 1] = ("and %s, none above %s"):format(
      text.counted(#terms - #shown, "more term"), text.fixed(inclusion[terms[#shown + 1]], 3))
  end
  lines[#lines + 1] = found.note
end

---Terms side by side, as many as there is room for.
---@param fit varsel.Fit
---@param terms string[]
---@param separator string
---@param room integer
---@return string
local function joined_terms(fit, terms, separator, room)
  local shown = {}
  local cells = 0
  for _, term in ipairs(terms) do
    local label = width.fit(labels.of(fit, term), NAME)
    cells = cells + width.of(label) + #separator
    if cells > room then
      shown[#shown + 1] = text.count(#terms - #shown) .. " more"
      break
    end
    shown[#shown + 1] = label
  end
  return table.concat(shown, separator)
end

---@param lines string[]
---@param fit varsel.Fit
local function add_sets(lines, fit)
  local sets = overview.of(fit).sets
  if not credible.has_stand_ins(sets) then
    return
  end
  local rows = { { "Credible set", "Coverage", "Purity", "At least one of" } }
  local hidden = 0
  for number, set in ipairs(sets) do
    if #sets <= SETS or (#set.terms > 1 and #rows <= SETS) then
      local terms = tables.pick(fit.design.terms, set.terms)
      local members = joined_terms(fit, terms, labels.separator(labels.of_each(fit, terms)), MEMBERS)
      rows[#rows + 1] = { tostring(number), text.fixed(set.coverage, 3), text.fixed(set.purity, 3), members }
    else
      hidden = hidden + 1
    end
  end
  add_table(lines, rows, "lrrl")
  if hidden > 0 then
    lines[#lines + 1] = "and " .. text.counted(hidden, "more set")
  end
end

---@param name string
---@param size varsel.Size
---@return string[]
local function size_row(name, size)
  local interval = size.lower .. " to " .. size.upper
  return { name, text.fixed(size.mean, 2), text.fixed(size.sd, 2), tostring(size.median), interval }
end

---@param fit varsel.Fit
---@param name string
---@param model varsel.Model
---@return string[]
local function model_row(fit, name, model)
  local is_tiny = model.probability > 0 and model.probability < 0.001
  local probability = is_tiny and text.number(model.probability, 2) or text.fixed(model.probability, 3)
  local terms = #model.terms == 0 and "(no terms)" or joined_terms(fit, model.terms, " + ", 2 * LINE)
  if model.log_bf ~= model.log_bf then -- it needs rows that were not saved
    return { name, "NA", "NA", "NA", terms }
  end
  return { name, probability, text.fixed(model.log_bf, 2), text.fixed(model.r2, 3), terms }
end

---@param lines string[]
---@param fit varsel.Fit
local function add_models(lines, fit)
  local rows = { { "Model", "Probability", "log BF", "R2", "Terms" } }
  for i, model in ipairs(fit:top(MODELS)) do
    rows[#rows + 1] = model_row(fit, i == 1 and "best" or tostring(i), model)
  end
  rows[#rows + 1] = model_row(fit, "median", fit:median_model())
  add_table(lines, rows, "lrrrl")
end

---@return string
function Fit:__tostring()
  local lines = { "Bayesian variable selection for " .. width.fit(labels.of(self, self.design.response), NAME) }
  add_settings(lines, self)
  if self.posterior then
    add_terms(lines, self)
    add_sets(lines, self)
    local heading = { "Number of terms", "Mean", "SD", "Median", "95% interval" }
    add_table(lines, { heading, size_row("prior", self:prior().size), size_row("posterior", self:size()) }, "lrrrr")
    add_models(lines, self)
  end
  remarks.append(lines, notes_on(self))
  return table.concat(lines, "\n")
end

return summary
