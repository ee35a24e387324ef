-- A fit as one page of HTML: what was asked, what was found, and how to repeat it.

local abilities = require "varsel.coef_prior.abilities"
local bidi = require "varsel.bidi"
local check = require "varsel.check"
local core = require "varsel.core"
local credible = require "varsel.fit.credible"
local factors_of = require "varsel.fit.factors"
local fits = require "varsel.fit.class"
local html = require "varsel.report.html"
local kinds = require "varsel.plot.fit"
local labels = require "varsel.fit.labels"
local lists = require "varsel.tables"
local model_scores = require "varsel.fit.model_scores"
local notes_on = require "varsel.fit.notes"
local overview = require "varsel.fit.overview"
local sets_plot = require "varsel.plot.fit.credible_sets"
local summary = require "varsel.fit.summary"
local tables = require "varsel.report.tables"
local text = require "varsel.text"

---@class varsel.Fit
local Fit = fits.Fit

-- Each kind of plot makes a section, and one more has only a table.
local NAMES = lists.joined(kinds.NAMES, { "factors" })

-- A heading and an introduction for each.
local SECTIONS = {
  inclusion = { "Terms", "Each term's probability of being in the model. Those of 1/2 or more make the median model." },
  credible_sets = { "Terms that stand in for each other", "Terms that are much alike share their probability, so that "
    .. "each can look weak. Coverage is the probability that the model holds at least one term of a set, and purity "
    .. "the least correlation of two of them." },
  factors = { "Factors", "A factor's coefficients compare each level with its reference level." },
  size = { "Number of terms", "What the model prior expected, and what the data made of it." },
  models = { "Models", "In the map each column is a model, as wide as it is probable, with the best on the left. "
    .. "BF is the Bayes factor against the model with no candidate terms." },
  coef = { "Coefficients", "Averages over the models, in which a coefficient is 0 wherever its term is left out. "
    .. "The plot is standardised, and the table is in the data's own units." },
  jointness = { "Pairs of terms", "Complements tend to enter a model together; substitutes take each other's place." },
  sensitivity = { "Sensitivity to the model prior", "The same data under the loss-based prior. A larger c asks more "
    .. "evidence of each term." },
  residuals = { "Residuals", "From the model average. A pattern, a funnel or a bent line casts doubt on every model." },
  convergence = { "Convergence", "Chains that have converged overlap, and show no trend." },
}

-- Work is judged by counts, not by the clock, so that a fit always gives the same page. A second pass
-- over more models than these takes many seconds, and so may new searches with more columns.
local QUICK_PRIOR_LIMITS = { models = 2 ^ 30, columns = 24 }
local SLOW_PRIOR_LIMITS = { models = 2 ^ 23, columns = 18 }

-- After an exact search; jointness searches once for each term.
local PASSES = { coef = 1, residuals = 1, jointness = 16 }

-- These fit models, which outside the gaussian family takes the rows.
local NEEDING_FITS = { "coef", "jointness", "sensitivity" }

---Why a section is too slow to be made unasked, if it is.
---@param fit varsel.Fit
---@param name string
---@return string?
local function obstacle(fit, name)
  local is_exact = fit.found.method == "exact"
  local most = abilities(fit.problem.coef_prior).is_quick and QUICK_PRIOR_LIMITS or SLOW_PRIOR_LIMITS
  if name == "sensitivity" and not (is_exact and #fit.design.column_names <= most.columns) then
    return "it may need new searches"
  elseif is_exact and (PASSES[name] or 0) * fit.found.models > most.models then
    return "it would go over the search's " .. text.counted(fit.found.models, "model") .. " again"
  end
  return nil
end

---The sections that have something to show, and notes on those that would be slow.
---@param fit varsel.Fit
---@return string[] names
---@return string[] notes
local function usual_sections(fit)
  local d, names, notes = #fit.design.terms, {}, {}
  local empty = {
    inclusion = d == 0, size = d == 0, models = d == 0, sensitivity = d == 0, jointness = d < 2,
    convergence = fit.found.method == "exact",
    residuals = not fits.has_rows(fit) or fit.design.family == "cox",
    credible_sets = not credible.has_stand_ins(overview.of(fit).sets), factors = #factors_of(fit) == 0,
  }
  for _, name in ipairs(model_scores.lacks_rows(fit.problem) and NEEDING_FITS or {}) do
    empty[name] = true
  end
  for _, name in ipairs(NAMES) do
    local reason = not empty[name] and obstacle(fit, name)
    if reason then
      notes[#notes + 1] = ('%s: %s. To have it, name "%s" in the option sections.'):format(
        SECTIONS[name][1], reason, name)
    elseif not empty[name] then
      names[#names + 1] = name
    end
  end
  return names, notes
end

---@param fit varsel.Fit
---@param name string
---@param with_rows boolean whether a plot may show single rows
---@return string markup
local function section_of(fit, name, with_rows)
  local figure = ""
  if name == "credible_sets" then
    figure = html.figure(sets_plot.draw_sets(fit, overview.of(fit).sets))
  elseif name ~= "factors" and not (name == "models" and model_scores.lacks_rows(fit.problem)) then
    figure = html.figure(kinds.get(name).prepare(fit, { data = with_rows }))
  end
  return html.section(SECTIONS[name][1], {
    html.paragraph(SECTIONS[name][2]),
    figure,
    tables[name] and tables[name](fit) or nil,
  })
end

---@param fit varsel.Fit
---@return string
local function findings(fit)
  local best, median, size = fit:best(), fit:median_model(), fit:size()
  local terms = labels.of_each(fit, median.terms)
  return ("The median model has %s%s. The best model has %s and probability %s. With probability at least 0.95, "
    .. "the number of terms is from %d to %d."):format(
    text.counted(#median.terms, "term"), #median.terms > 0 and ": " .. text.list(terms) or "",
    text.counted(#best.terms, "term"), text.number(best.probability, 2), size.lower, size.upper)
end

---@param fit varsel.Fit
---@return string sentence with a space before it, or nothing
local function stand_ins(fit)
  local shared = lists.filter(overview.of(fit).sets, function(set)
    return #set.terms > 1
  end)
  if #shared == 0 then
    return ""
  end
  return (" In %s of similar terms, at least one very probably belongs, but the data do not say which."):format(
    text.counted(#shared, "set"))
end

---@param fit varsel.Fit
---@return string markup
local function provenance(fit)
  local design = fit.design
  return html.section("To repeat this analysis", {
    html.definitions {
      design.formula and { "Formula", design.formula } or { "Response", design.response },
      { "Rows", ("%s used, %s dropped for missing values"):format(text.count(design.rows_used),
        text.count(design.rows_dropped)) },
      { "Search", fit.search.description },
      { "Seed", tostring(fit.seed) },
      { "Version", "varsel " .. require "varsel.version" },
    },
  })
end

---@param fit varsel.Fit
---@param given any
---@return string[] names
---@return string[] notes
local function sections_of(fit, given)
  if given == nil then
    if not fit.posterior then
      return {}, {}
    end
    return usual_sections(fit)
  end
  local names = check.names(given, "sections")
  for i, name in ipairs(names) do
    check.choice(name, "sections[" .. i .. "]", NAMES)
    fits.posterior(fit)
  end
  return names, {}
end

---@param fit varsel.Fit
---@param options? varsel.ReportOptions
---@return string
local function page_of(fit, options)
  local given = check.options(options, { "title", "sections", "data" })
  local with_rows = given.data ~= nil and check.type(given.data, "data", "boolean")
  if with_rows then
    fits.require_rows(fit, "data = true")
  end
  local response = bidi.isolate(labels.of(fit, fit.design.response))
  local title = given.title == nil and "Bayesian variable selection for " .. response
    or check.type(given.title, "title", "string")
  local names, notes = sections_of(fit, given.sections)
  local parts = {
    fit.posterior and #fit.design.terms > 0 and html.paragraph(findings(fit) .. stand_ins(fit)) or "",
    html.definitions(summary.settings(fit)),
    html.remarks(notes_on(fit)),
  }
  for _, name in ipairs(names) do
    parts[#parts + 1] = section_of(fit, name, with_rows)
  end
  if given.sections == nil and fit.posterior and not fits.has_rows(fit) then
    local reason = fit.design.summary_kind and "This fit was made from a summary, and has no rows."
      or "This fit was saved without its rows."
    parts[#parts + 1] = html.section(SECTIONS.residuals[1], { html.paragraph(reason) })
  end
  for i, note in ipairs(notes) do
    notes[i] = html.paragraph(note)
  end
  if #notes > 0 then
    parts[#parts + 1] = html.section("Left out as slow", notes)
  end
  parts[#parts + 1] = provenance(fit)
  return html.page(title, parts)
end

---@class varsel.ReportOptions
---@field title? string
---@field sections? (varsel.PlotName|"factors")[] by default, all that are quick
---@field data? boolean true plots each row's residual; by default the page holds no single row's values

---One self-contained HTML page. It is written to the path or, without one, returned.
---@param path? string
---@param options? varsel.ReportOptions
---@return string?
---@overload fun(self: varsel.Fit, options: varsel.ReportOptions): string
function Fit:report(path, options)
  if type(path) == "table" and options == nil then
    return page_of(self, path)
  elseif path == nil then
    return page_of(self, options)
  end
  check.markup_path(path, "the name of an HTML file; a browser prints that as a PDF")
  check.spares_data(path, fits.data_file(self))
  core.write_file(path, page_of(self, options))
end

return Fit
