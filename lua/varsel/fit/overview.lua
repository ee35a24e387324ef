-- The estimates and credible sets that a printed fit shows. They are the fit's own, except after a long exact
-- search: passing over its models again would take as long, so a few of them stand for the rest.

local abilities = require "varsel.coef_prior.abilities"
local build = require "varsel.fit.build"
local core = require "varsel.core"
local credible = require "varsel.fit.credible"
local exact = require "varsel.search.exact"
local fits = require "varsel.fit.class"
local kept_models = require "varsel.fit.kept_models"
local labels = require "varsel.fit.labels"
local model_average = require "varsel.fit.average"
local model_scores = require "varsel.fit.model_scores"
local search = require "varsel.search"
local tables = require "varsel.tables"
local text = require "varsel.text"

local overview = {}

-- The models that the search kept stand for all if they have nearly all of the probability or, for want of
-- anything better, most of it.
local NEARLY_ALL, MOST = 0.995, 0.9

-- A short run of a sampler does, if no inclusion probability of its own is further off than this.
local LARGEST_MISS = 0.05

-- The run's length. Where each proposal is a whole fit, the chains make one for every few models of the search.
local MOVES = 4000
local FEWEST_PROPOSALS, MOST_PROPOSALS, MODELS_A_PROPOSAL = 1000, 20000, 64

---@param fit varsel.Fit
---@return varsel.Average? average of the best models
---@return number mass that they have
local function average_of_best(fit)
  local lists, probabilities, mass = kept_models(fit)
  if mass < MOST then
    return nil, mass
  end
  local sample = core.model_set(lists)
  sample.weights = core.elementwise("/", core.vector(probabilities), mass)
  return { sample = sample }, mass
end

---@param fit varsel.Fit
---@return varsel.Search? sampler that takes much less time than the search did
local function short_run(fit)
  if not fit.design.family and abilities(fit.problem.coef_prior).is_quick then
    return search.tempered { iterations = MOVES }
  end
  local proposals = math.floor(math.min(fit.found.models / MODELS_A_PROPOSAL, MOST_PROPOSALS))
  return proposals >= FEWEST_PROPOSALS and search.metropolis { iterations = proposals } or nil
end

---@param fit varsel.Fit
---@return varsel.Average?
local function quick_average(fit)
  local of_best, mass = average_of_best(fit)
  local sampler = mass < NEARLY_ALL and short_run(fit)
  if not sampler then
    return of_best
  end
  local sampled = build.fit({ search = sampler, progress = false }, fit)
  local low, high = core.extremes(core.elementwise("-", sampled.posterior.inclusion, fit.posterior.inclusion))
  return math.max(-low, high) <= LARGEST_MISS and model_average(sampled) or of_best
end

---@class varsel.Overview
---@field coefficients? varsel.Frame as from `fit:coef()`
---@field sets varsel.CredibleSet[]
---@field note? string on how they were found, if they are not the fit's own

---@param fit varsel.Fit
---@return varsel.Overview
local function find(fit)
  if model_scores.lacks_rows(fit.problem) then
    return { sets = credible.sets(fit), note = "Estimates need the rows, which this fit was saved without." }
  elseif fit.found.method ~= "exact" or not exact.is_slow_to_average(fit) then
    return { coefficients = fit:coef(), sets = credible.sets(fit) }
  end
  local average = quick_average(fit)
  if not average then
    return {
      sets = {},
      note = "For estimates and credible sets, fit:coef() and fit:credible_sets() go over this long search again.",
    }
  end
  local stand_in = fits.class.new(tables.copy(fit))
  stand_in.cache = { average = average }
  return {
    coefficients = stand_in:coef(),
    sets = credible.find(fit, average.sample, credible.COVERAGE, credible.PURITY),
    note = "Inclusion is exact; the rest is from a sample of the models. For exact means, use fit:coef().",
  }
end

---@param fit varsel.Fit
---@return varsel.Overview
function overview.of(fit)
  return fits.cached(fit, "overview", find)
end

local DIGITS = 3

-- A factor that is less probable than this does not get a row for each level.
local NEGLIGIBLE = 0.01

---@param value number
---@return string
local function rounded(value)
  return value ~= value and "NA" or text.rounded(value, DIGITS)
end

---@param row table<string, any> of `fit:coef()`
---@return string sign the likelier one and its probability, given that the term is in the model
local function sign_of(row)
  local spread = row.conditional_sd
  if spread ~= spread or spread == 0 or row.inclusion == 0 then
    return ""
  end
  local positive = math.min(row.p_positive / row.inclusion, 1)
  return (positive >= 0.5 and "+ " or "- ") .. text.fixed(math.max(positive, 1 - positive), 3)
end

---@param coefficients varsel.Frame
---@return table<string, integer[]> rows by term
local function rows_by_term(coefficients)
  local rows_of = {}
  for row, term in ipairs(coefficients:column "term") do
    rows_of[term] = rows_of[term] or {}
    table.insert(rows_of[term], row)
  end
  return rows_of
end

---@param fit varsel.Fit
---@return string[] headings of the cells that end each of `overview.rows`
function overview.headings(fit)
  return overview.of(fit).coefficients and { "Mean", "95% interval", "Sign if in" } or {}
end

---@param row table<string, any> of `fit:coef()`
---@return string[]
local function effect_cells(row)
  return { rounded(row.mean), rounded(row.lower) .. " to " .. rounded(row.upper), sign_of(row) }
end

---@param count integer
---@return string[]
local function blanks(count)
  local cells = {}
  for j = 1, count do
    cells[j] = ""
  end
  return cells
end

---A row of cells for a candidate or an `always` term and, unless it is one plain column, a row for each column.
---@param fit varsel.Fit
---@param term string
---@param middle string[] the cells between its label and its effect
---@param most_columns integer
---@return string[][]
function overview.rows(fit, term, middle, most_columns)
  local start = tables.joined({ labels.of(fit, term) }, middle)
  local coefficients = overview.of(fit).coefficients
  if not coefficients then
    return { start }
  end
  local own = fits.cached(fit, "coefficients by term", function()
    return rows_by_term(coefficients)
  end)[term] or {}
  local effect_width = #overview.headings(fit)
  local rows = { tables.joined(start, blanks(effect_width)) }
  for place = 1, math.min(#own, most_columns) do
    local row = coefficients:row(own[place]) --[[@as table<string, any>]]
    if row.column == term then
      return { tables.joined(start, effect_cells(row)) }
    elseif row.inclusion < NEGLIGIBLE and #own > 1 and fits.term_indices(fit, { term })[1] then
      return rows
    end
    rows[#rows + 1] = tables.joined({ labels.of(fit, row.column) }, blanks(#middle), effect_cells(row))
  end
  if #own > most_columns then
    local rest = "and " .. text.counted(#own - most_columns, "more column")
    rows[#rows + 1] = tables.joined({ rest }, blanks(#middle + effect_width))
  end
  return rows
end

return overview
