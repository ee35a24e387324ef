-- The printed fit.

local fits = require "varsel.fit.class"
local notes_on = require "varsel.fit.notes"
local remarks = require "varsel.remarks"
local searches = require "varsel.search.class"
local summaries = require "varsel.summary.class"
local text = require "varsel.text"
local width = require "varsel.width"

---@class varsel.Fit
local Fit = fits.Fit

local summary = {}

local LINE = 88
local NAME = 40
local BAR = 20
local ALL_TERMS = 45
local SOME_TERMS = 20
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

---What was asked for and how it was answered, as pairs of a heading and a value.
---@param fit varsel.Fit
---@return string[][]
function summary.settings(fit)
  local design = fit.design
  local engine = searches.engine(fit.found.method)
  local rows = {
    { "Data", text.counted(design.rows_used, "row") .. ", " .. text.counted(#design.terms, "candidate term") },
    { "Model prior", tostring(fit.model_prior.description) },
    { "Coefficient prior", fit.problem.coef_prior.label },
    { "Search", engine.describe(fit) .. (fit.search.kind == "auto" and " (chosen by auto)" or "") },
  }
  if next(design.parents) then
    table.insert(rows, 2, { "Heredity", design.heredity })
  end
  if #design.always > 0 then
    table.insert(rows, 2, { "In every model", text.list(design.always) })
  end
  if design.family then
    local success = design.success and ("; a success is %s"):format(text.show(design.success)) or ""
    table.insert(rows, 2, { "Family", design.family:gsub("_", " ") .. success })
  end
  if design.weights then
    rows[1][2] = rows[1][2] .. ", weighted"
  end
  if design.summary_kind then
    rows[1][2] = rows[1][2] .. ", from " .. summaries.WORDS[design.summary_kind]
  end
  return rows
end

---All the terms in their order or, if they are many, the most probable.
---@param terms string[]
---@param inclusion table<string, number>
---@return string[]
local function shown_terms(terms, inclusion)
  if #terms <= ALL_TERMS then
    return terms
  end
  table.sort(terms, function(a, b)
    return inclusion[a] > inclusion[b] or inclusion[a] == inclusion[b] and text.before(a, b)
  end)
  local count = SOME_TERMS
  while count < #terms and inclusion[terms[count + 1]] >= 0.5 do
    count = count + 1
  end
  return table.move(terms, 1, count, 1, {})
end

---@param lines string[]
---@param fit varsel.Fit
local function add_terms(lines, fit)
  local inclusion = fit:inclusion()
  local errors = fit:inclusion_error()
  local terms = fit:terms()
  local shown = shown_terms(terms, inclusion)
  local sampled = fit.posterior.inclusion_error ~= nil
  local rows = { sampled and { "Term", "Inclusion", "MC error" } or { "Term", "Inclusion" } }
  for i, term in ipairs(shown) do
    local row = { width.fit(term, NAME), text.fixed(inclusion[term], 3) }
    if sampled then
      row[#row + 1] = text.fixed(errors[term], 4)
    end
    row[#row + 1] = ("#"):rep(math.floor(BAR * inclusion[term] + 0.5))
    rows[i + 1] = row
  end
  add_table(lines, rows, sampled and "lrrl" or "lrl")
  if #shown < #terms then
    lines[#lines + 1] = ("and %s, none above %s"):format(
      text.counted(#terms - #shown, "more term"), text.fixed(inclusion[terms[#shown + 1]], 3))
  end
end

---@param name string
---@param size varsel.Size
---@return string[]
local function size_row(name, size)
  local interval = size.lower .. " to " .. size.upper
  return { name, text.fixed(size.mean, 2), text.fixed(size.sd, 2), tostring(size.median), interval }
end

---@param model varsel.Model
---@return string
local function formula_of(model)
  local shown, cells = {}, 0
  for _, term in ipairs(model.terms) do
    term = width.fit(term, NAME)
    cells = cells + width.of(term) + 3
    if cells > 2 * LINE then
      shown[#shown + 1] = text.count(#model.terms - #shown) .. " more"
      break
    end
    shown[#shown + 1] = term
  end
  return #shown == 0 and "(no terms)" or table.concat(shown, " + ")
end

---@param name string
---@param model varsel.Model
---@return string[]
local function model_row(name, model)
  local is_tiny = model.probability > 0 and model.probability < 0.001
  local probability = is_tiny and text.number(model.probability, 2) or text.fixed(model.probability, 3)
  return { name, probability, text.fixed(model.log_bf, 2), text.fixed(model.r2, 3), formula_of(model) }
end

---@param lines string[]
---@param fit varsel.Fit
local function add_models(lines, fit)
  local rows = { { "Model", "Probability", "log BF", "R2", "Terms" } }
  for i, model in ipairs(fit:top(MODELS)) do
    rows[#rows + 1] = model_row(i == 1 and "best" or tostring(i), model)
  end
  rows[#rows + 1] = model_row("median", fit:median_model())
  add_table(lines, rows, "lrrrl")
end

---@return string
function Fit:__tostring()
  local lines = { "Bayesian variable selection for " .. width.fit(self.design.response, NAME) }
  local settings = summary.settings(self)
  for _, row in ipairs(settings) do
    row[2] = width.fit(row[2], 2 * LINE)
  end
  add_table(lines, settings, "ll")
  if self.posterior then
    add_terms(lines, self)
    local heading = { "Number of terms", "Mean", "SD", "Median", "95% interval" }
    add_table(lines, { heading, size_row("prior", self:prior().size), size_row("posterior", self:size()) }, "lrrrr")
    add_models(lines, self)
  end
  remarks.append(lines, notes_on(self))
  return table.concat(lines, "\n")
end

return summary
