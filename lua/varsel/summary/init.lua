-- `varsel.summary`: z-scores, cross products or estimates, in place of the rows.

local check = require "varsel.check"
local core = require "varsel.core"
local faults = require "varsel.summary.faults"
local inputs = require "varsel.summary.inputs"
local summaries = require "varsel.summary.class"
local tables = require "varsel.tables"
local text = require "varsel.text"

local summary = {}

local MOST_ROWS = 1 << 48
local LEAST_PANEL = 50
local DIAGONAL_SLACK = 0.01
local EPSILON = 2 ^ -52

-- What R, statsmodels and Stata call the intercept, in lower case.
local INTERCEPTS = tables.set_of { "(intercept)", "intercept", "const", "_cons" }

---@alias varsel.SummaryVector number[]|table<string, number>|varsel.Matrix|varsel.Frame
---@alias varsel.SummaryMatrix number[][]|table<string, table<string, number>>|varsel.Matrix|varsel.Frame

---@param kind varsel.SummaryKind
---@param given table<string, any>
---@param vector_name string
---@param matrix_name string
---@return varsel.FaultContext
local function read(kind, given, vector_name, matrix_name)
  local n = check.integer(given.n, "n", 3, MOST_ROWS)
  local context = inputs.match(given, vector_name, matrix_name) --[[@as varsel.FaultContext]]
  context.kind = kind
  context.matrix_name = matrix_name
  context.n = n
  return context
end

---@param context varsel.FaultContext
---@param found varsel.Root
---@return varsel.Summary fields
local function assemble(context, found)
  faults.refuse(context, found)
  local fields = {
    kind = context.kind,
    variables = context.names,
    n = found.n or context.n,
    root = found.root,
    rank = found.rank or #context.names,
    is_rounded = (found.entry_error or 0) > 0,
    rounding = found.rounding or EPSILON ^ 2,
    q_floor = found.q_floor or 1e-20,
    notes = {},
  }
  if context.panel then
    fields.notes[1] = ("With correlations from a panel of %s, the %s are worth %s, and %s of the %s can be told apart.")
      :format(text.count(context.panel), text.counted(context.n, "row"), text.count(fields.n), text.count(fields.rank),
        text.counted(#context.names, "variable"))
  elseif fields.is_rounded and fields.rank < #context.names then
    fields.notes[1] = ("To within the rounding of the summary, %s of the %s are combinations of the other %s, and are "
      .. "taken to be so."):format(text.count(#context.names - fields.rank), text.counted(#context.names, "variable"),
      text.count(fields.rank))
  end
  return fields
end

---@param context varsel.FaultContext
local function require_unit_diagonal(context)
  for j, column in ipairs(context.matrix) do
    local value = core.get(column, j)
    if math.abs(value - 1) > DIAGONAL_SLACK then
      check.fail("correlation has %s on its diagonal for %s, but a correlation matrix has 1 there", value,
        text.show(context.names[j]))
    end
  end
end

---@class varsel.ZScoreOptions
---@field z varsel.SummaryVector each variable's estimate over its standard error, in a regression on it alone
---@field correlation varsel.SummaryMatrix of the variables, in the same rows or in a `panel`
---@field n integer rows
---@field panel? integer the size of the reference panel that gave the correlations
---@field names? string[]
---@field trust_signs? boolean accept z-scores that look flipped, if some rows could give them

---@param options varsel.ZScoreOptions
---@return varsel.Summary
function summary.z_scores(options)
  local given = check.options(options, { "z", "correlation", "n", "panel", "names", "trust_signs" })
  local trusts_signs = check.flag(given.trust_signs, "trust_signs")
  local context = read("z_scores", given, "z", "correlation")
  context.panel = given.panel ~= nil and check.integer(given.panel, "panel", LEAST_PANEL, MOST_ROWS) or nil
  require_unit_diagonal(context)
  local found = core.root_of_z_scores {
    matrix = context.matrix, values = context.values, n = context.n, panel = context.panel or 0,
    trusts_signs = trusts_signs,
  }
  return summaries.class.seal(assemble(context, found))
end

---@class varsel.CrossProductOptions
---@field xtx varsel.SummaryMatrix centred
---@field xty varsel.SummaryVector centred
---@field yty number centred
---@field n integer rows
---@field names? string[]
---@field x_means? varsel.SummaryVector with `y_mean`, for the intercept and predictions
---@field y_mean? number

---@param options varsel.CrossProductOptions
---@return varsel.Summary
function summary.cross_products(options)
  local given = check.options(options, { "xtx", "xty", "yty", "n", "names", "x_means", "y_mean" })
  local yty = check.number(given.yty, "yty", { above = 0 })
  local context = read("cross_products", given, "xty", "xtx")
  local means
  if given.x_means ~= nil or given.y_mean ~= nil then
    local x_means = inputs.vector(given.x_means, "x_means", context.names)
    means = core.values(inputs.align(x_means, context.names, "x_means"))
    means[#means + 1] = check.number(given.y_mean, "y_mean")
  end
  local request = { matrix = context.matrix, values = context.values, n = context.n, yty = yty }
  local fields = assemble(context, core.root_of_cross_products(request))
  fields.means = means
  return summaries.class.seal(fields)
end

---The intercept is in every model, so the others' estimates and covariance say all that is needed.
---@param context varsel.FaultContext
local function drop_intercept(context)
  local places = {}
  for place, name in ipairs(context.names) do
    if not INTERCEPTS[name:lower()] then
      places[#places + 1] = place
    end
  end
  if #places == 0 then
    check.fail "estimate holds only the intercept"
  elseif #places < #context.names then
    context.names = tables.pick(context.names, places)
    context.values = core.take_rows(context.values, core.vector(places))
    context.matrix = inputs.pick(context.matrix, places, places)
  end
end

---@class varsel.EstimateOptions
---@field estimate varsel.SummaryVector of the slopes, in the model that holds them all
---@field covariance varsel.SummaryMatrix of those estimates
---@field n integer rows
---@field df? number degrees of freedom behind the covariance; n - d - 1 by default
---@field names? string[]

---@param options varsel.EstimateOptions
---@return varsel.Summary
function summary.estimates(options)
  local given = check.options(options, { "estimate", "covariance", "n", "df", "names" })
  local context = read("estimates", given, "estimate", "covariance")
  drop_intercept(context)
  local d = #context.names
  if context.n < d + 2 then
    check.fail("n = %s, but %s and a covariance need at least %s rows", context.n, text.counted(d, "estimate"), d + 2)
  end
  local df = given.df == nil and context.n - d - 1 or check.number(given.df, "df", { above = 0 })
  local found = core.root_of_estimates { matrix = context.matrix, values = context.values, df = df }
  return summaries.class.seal(assemble(context, found))
end

return summary
