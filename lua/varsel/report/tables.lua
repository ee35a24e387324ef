-- The tables of a report, by section. Each function gives markup.

local factors_of = require "varsel.fit.factors"
local html = require "varsel.report.html"
local labels = require "varsel.fit.labels"
local lists = require "varsel.tables"
local overview = require "varsel.fit.overview"
local scale = require "varsel.plot.scale"
local terms = require "varsel.plot.fit.terms"
local text = require "varsel.text"

local tables = {}

local MODELS = 10
local TERMS_OF_A_CELL = 60
local COLUMNS_OF_A_TERM = 12
local SETS = 100
local FACTORS = 50
local LEVELS = 30

---@param x number
---@return string
local function number(x)
  local whole = math.abs(x) >= 1000 and math.abs(x) < 1e7
  return x ~= x and "NA" or scale.signed(whole and text.fixed(x, 0) or text.number(x, 4))
end

---@param fit varsel.Fit
---@param names string[]
---@return string[]
local function first_labels(fit, names)
  local shown = labels.of_each(fit, table.move(names, 1, math.min(#names, TERMS_OF_A_CELL), 1, {}))
  if #shown < #names then
    shown[#shown + 1] = text.count(#names - #shown) .. " more"
  end
  return shown
end

---@param count integer
---@param noun string
---@return string markup
local function not_shown(count, noun)
  return count > 0 and html.paragraph(("Not shown: %s."):format(text.counted(count, noun)), "note") or ""
end

---@param cell string
---@return string
local function with_minus_signs(cell)
  return (cell:gsub("%-", "−"))
end

---@param fit varsel.Fit
---@return string
function tables.inclusion(fit)
  local indices, hidden = terms.choose(fit, {})
  if #indices == 0 then
    return ""
  end
  local posterior, prior = fit:inclusion(), fit:prior().inclusion
  local errors = fit.found.method ~= "exact" and fit:inclusion_error() or nil
  local headings = { "Prior", "Posterior", errors and "Monte Carlo error" }
  local rows = { lists.joined({ "Term" }, headings, overview.headings(fit)) }
  for _, name in ipairs(terms.names(fit, indices)) do
    local probabilities = {
      text.fixed(prior[name], 3), text.fixed(posterior[name], 3), errors and text.fixed(errors[name], 4),
    }
    for i, row in ipairs(overview.rows(fit, name, probabilities, COLUMNS_OF_A_TERM)) do
      local cells = { i == 1 and row[1] or { part = row[1] } }
      for j = 2, #row do
        cells[j] = with_minus_signs(row[j])
      end
      rows[#rows + 1] = cells
    end
  end
  local found = overview.of(fit)
  local notes = {}
  if found.coefficients then
    notes[1] = "Means and intervals average over all the models, and count 0 where the term is left out. The last "
      .. "column is the likelier sign, and its probability if the term is in."
  end
  notes[#notes + 1] = found.note
  notes[#notes + 1] = hidden
  return html.table(rows, { "text" }) .. html.paragraph(table.concat(notes, " "), "note")
end

---@param fit varsel.Fit
---@return string
function tables.credible_sets(fit)
  local sets = overview.of(fit).sets
  local rows = { { "Set", "At least one of", "Coverage", "Purity" } }
  for i = 1, math.min(#sets, SETS) do
    local members = first_labels(fit, lists.pick(fit.design.terms, sets[i].terms)) --[[@as table]]
    members.separator = labels.separator(members)
    rows[i + 1] = { tostring(i), members, text.fixed(sets[i].coverage, 3), text.fixed(sets[i].purity, 3) }
  end
  return #sets == 0 and "" or html.table(rows, { [2] = "text" }) .. not_shown(#sets - SETS, "more set")
end

---@param rows varsel.ReportCell[][] added to
---@param name string
---@param factor varsel.Factor
local function add_levels(rows, name, factor)
  local shown = math.min(#factor.levels, LEVELS)
  for i = 1, shown do
    local count = factor.counts and text.count(factor.counts[i])
    rows[#rows + 1] = { i == 1 and name or "", factor.levels[i] .. (i == 1 and " (reference)" or ""), count }
  end
  if shown < #factor.levels then
    rows[#rows + 1] = { "", "and " .. text.counted(#factor.levels - shown, "more level"), factor.counts and "" }
  end
end

---@param fit varsel.Fit
---@return string
function tables.factors(fit)
  local factors = factors_of(fit)
  if #factors == 0 then
    return html.paragraph "There are none."
  end
  local rows = { { "Factor", "Level", factors[1].counts and "Rows" } }
  for i = 1, math.min(#factors, FACTORS) do
    add_levels(rows, labels.of(fit, factors[i].name), factors[i])
  end
  return html.table(rows, { "text", "text" }) .. not_shown(#factors - FACTORS, "more factor")
end

---@param fit varsel.Fit
---@return string
function tables.size(fit)
  local rows = { { "Distribution", "Mean", "SD", "Median", "95% interval" } }
  for i, size in ipairs { fit:prior().size, fit:size() } do
    rows[i + 1] = {
      i == 1 and "Prior" or "Posterior", text.fixed(size.mean, 2), text.fixed(size.sd, 2), text.count(size.median),
      text.count(size.lower) .. " to " .. text.count(size.upper),
    }
  end
  return html.table(rows, { "text" })
end

---@param fit varsel.Fit
---@return string
function tables.models(fit)
  local rows, models = { { "Model", "Terms", "Probability", "log\u{A0}BF", "R²" } }, fit:top(MODELS)
  models[#models + 1] = fit:median_model()
  for i, model in ipairs(models) do
    local shown = first_labels(fit, model.terms)
    rows[i + 1] = {
      i == #models and "Median" or tostring(i), #shown > 0 and shown or "(no terms)",
      model.probability < 0.001 and scale.signed(text.number(model.probability, 2)) or text.fixed(model.probability, 3),
      scale.signed(text.fixed(model.log_bf, 2)), text.fixed(model.r2, 3),
    }
  end
  return html.table(rows, { [2] = "text" })
end

---@param fit varsel.Fit
---@return string
function tables.coef(fit)
  local coefficients = fit:coef()
  local chosen, hidden = require("varsel.plot.fit.coef").choose_rows(fit, coefficients, {})
  local rows = { { "Column", "Inclusion", "Mean", "SD", "2.5%", "97.5%", "P(> 0)" } }
  if coefficients:rows() > #fit.design.fixed_names + #fit.design.column_names then
    table.insert(chosen, 1, 1) -- the intercept
  end
  for i, index in ipairs(chosen) do
    local row = coefficients:row(index) --[[@as table<string, any>]]
    rows[i + 1] = {
      labels.of(fit, row.column), text.fixed(row.inclusion, 3), number(row.mean), number(row.sd),
      number(row.lower), number(row.upper), text.fixed(row.p_positive, 3),
    }
  end
  return html.table(rows, { "text" }) .. (hidden and html.paragraph(hidden, "note") or "")
end

return tables
