-- The design: a user's data as the numeric columns of a response, of fixed terms and of candidates.

local check = require "varsel.check"
local core = require "varsel.core"
local relations = require "varsel.design.relations"
local response = require "varsel.design.response"
local rows = require "varsel.design.rows"
local tables = require "varsel.tables"

local design = {}

design.OPTIONS = {
  "data", "formula", "x", "y", "names", "summary", "always", "weights", "cluster", "heredity", "missing", "family",
  "absorb",
}

local BY_ROW = { "y", "weights", "cluster", "trials", "time", "stratum", "offset" }

---What a fit explains.
design.RESPONSE_PARTS = { "y", "trials", "time", "offset" }

local HEREDITIES, MISSING_RULES = { "strong", "weak", "none" }, { "drop", "error" }
local FOR_SUMMARIES = tables.set_of { "summary", "always", "heredity" }

---Plain data. Nothing changes it once it is built, so its parts may be shared.
---@class varsel.Design
---@field response string
---@field formula? string
---@field rows_used integer
---@field rows_dropped integer for missing values
---@field row_numbers? varsel.Vector in the source, of each row; nil if all were kept
---@field family? varsel.Family nil for the gaussian
---@field y varsel.Vector the response; or the successes; or 1 for an event
---@field trials? varsel.Vector of each row, where the response is `cbind`
---@field success? string the level that y = 1 stands for
---@field time? varsel.Vector in a Cox model
---@field stratum? varsel.Vector codes from 1
---@field offset? varsel.Vector
---@field response_means? table<string, number> of its RESPONSE_PARTS, in place of their rows
---@field weights? varsel.Vector positive: precisions in the gaussian family, and whole frequencies in the others
---@field cluster? varsel.Vector the same number for the rows of one cluster
---@field weight_floor? number a power of 2, at most the least weight; it outlives the rows without telling of one
---@field always string[]
---@field fixed varsel.Matrix[] blocks of the `always` terms' columns, without the intercept
---@field fixed_names string[]
---@field fixed_terms string[] of each fixed column
---@field terms string[]
---@field widths integer[] a term with nothing left keeps one column of zeros
---@field columns varsel.Matrix[] blocks of the terms' columns
---@field column_names string[]
---@field heredity "strong"|"weak"|"none"
---@field parents table<integer, integer[]> by term: it needs all of these (strong), or any one (weak)
---@field relations? varsel.Relation[] that explain the dropped columns; a fit of format 1 has no such list
---@field notes string[] sentences for the printed fit
---@field recipe varsel.Recipe
---@field summary_kind? varsel.SummaryKind what it was made from, in place of rows
---@field lacks_means? boolean its summary tells nothing of the intercept
---@field summary? varsel.Summary sealed; a loaded fit has neither this nor `root`
---@field root? varsel.RootData

---How to make the same columns from new data.
---@class varsel.Recipe
---@field response varsel.VariableRecipe
---@field second_response? varsel.VariableRecipe the failures of `cbind`, or the status of `Surv`
---@field censored? integer a numeric status of a censored time: 0 or 1. That of an event is one more
---@field offsets? varsel.VariableRecipe[]
---@field strata? varsel.VariableRecipe[]
---@field weights? string a column
---@field cluster? string a column
---@field names? string[] of the columns of x, when there is no formula
---@field variables table<integer, varsel.VariableRecipe>
---@field fixed varsel.TermRecipe[]
---@field candidates varsel.TermRecipe[]
---@field dropped? varsel.TermRecipe[] the columns that terms lost as aliased

---With a `basis`, the `call` is the argument of poly() or ns().
---@alias varsel.VariableRecipe { name: string, call?: string, levels?: string[], basis?: varsel.Basis }

---The name of a numeric column, or else the term's variables, with `picks` unless it is just one call.
---@alias varsel.TermRecipe string|{ name: string, variables: integer[], picks?: integer[][] }

---@param options table<string, any>
---@return string module that builds the design
local function form_of(options)
  if options.summary ~= nil then
    for _, name in ipairs(design.OPTIONS) do
      if options[name] ~= nil and not FOR_SUMMARIES[name] and options[name] ~= "gaussian" then
        check.fail("a summary takes the place of the rows, so %s cannot go with it", name)
      end
    end
    return "varsel.design.from_summary"
  end
  local has_formula = options.data ~= nil or options.formula ~= nil
  local has_matrix = options.x ~= nil or options.y ~= nil or options.names ~= nil
  if has_formula == has_matrix then
    check.fail('give either data and formula, as in { data = frame, formula = "y ~ ." }, or x and y%s',
      has_formula and ", but not both" or "")
  end
  if has_matrix and options.absorb then
    check.fail "absorb needs data and a formula, since x holds no factors"
  end
  return has_formula and "varsel.design.from_formula" or "varsel.design.from_matrix"
end

---@param options table<string, any> those of design.OPTIONS are read
---@return varsel.Design
function design.build(options)
  local fill = require(form_of(options))
  if options.missing ~= nil then
    check.choice(options.missing, "missing", MISSING_RULES)
  end
  local result = {
    heredity = options.heredity == nil and "strong" or check.choice(options.heredity, "heredity", HEREDITIES),
    always = {}, fixed = {}, fixed_names = {}, fixed_terms = {},
    terms = {}, widths = {}, columns = {}, column_names = {}, parents = {}, relations = {}, notes = {},
    recipe = { variables = {}, fixed = {}, candidates = {}, dropped = {} },
  }
  local kept = fill(result, options, options.always ~= nil and check.names(options.always, "always") or nil)
  rows.require_enough(kept, #result.fixed_names, result.notes)
  if result.y then
    relations.record(result)
  end
  if result.weights then
    result.weight_floor = 2 ^ math.floor(math.log((core.extremes(result.weights)), 2))
  end
  result.rows_dropped, result.row_numbers = kept.dropped, kept.numbers
  return result
end

---The same rows and terms under another family.
---@param self varsel.Design made from x and y
---@param family any
---@return varsel.Design
function design.in_family(self, family)
  local changed = tables.copy(self)
  local kept = { count = self.rows_used, dropped = self.rows_dropped, numbers = self.row_numbers }
  response.read(changed, { name = self.response, kept = kept, { name = self.response, values = self.y } }, family)
  return changed
end

---What tells one response from another once the rows are gone, where the reduction's centre does not.
---@param self varsel.Design
---@return table<string, number>? means by part; nil for a gaussian response without an offset
function design.response_means(self)
  if not self.y or not (self.family or self.offset) then
    return self.response_means
  end
  local shares = core.elementwise("+", core.zeros(1, self.rows_used), 1 / self.rows_used)
  local means = {}
  for _, part in ipairs(design.RESPONSE_PARTS) do
    means[part] = self[part] and core.get(core.multiply(shares, self[part]), 1)
  end
  return means
end

---Whether its models are scored on the rows, by a likelihood other than the normal. Clustered rows of any family
---are reduced to a normal problem instead.
---@param self varsel.Design
---@return boolean
function design.scores_on_rows(self)
  return self.family ~= nil and not self.cluster
end

---The design's columns for new data, with NaN where a value is missing. With `unchecked`, plain columns
---are not read at all, and so may hold infinities.
---@param self varsel.Design
---@param new any a frame, columns or records; without a formula, also a matrix, rows or `{ x, y }`
---@param options? { unseen?: "error"|"missing", response?: boolean, strata?: boolean, unchecked?: boolean }
---@return varsel.Replay
function design.replay(self, new, options)
  if self.lacks_means then
    check.fail("a prediction needs the rows or their means, but this fit was made from a summary without them; "
      .. "cross_products takes x_means and y_mean")
  end
  return require "varsel.design.replay"(self, new, options)
end

---@param blocks varsel.Matrix[]
---@param numbers varsel.Vector
---@return varsel.Matrix[]
local function take_blocks(blocks, numbers)
  local taken = {}
  for b, block in ipairs(blocks) do
    taken[b] = core.take_rows(block, numbers)
  end
  return taken
end

---The same columns on some of the design's rows.
---@param self varsel.Design
---@param indices integer[]|varsel.Vector
---@return varsel.Design
function design.subset(self, indices)
  local numbers = type(indices) == "table" and core.vector(indices --[[@as integer[] ]]) or indices
  ---@cast numbers varsel.Vector
  local part = tables.copy(self)
  part.rows_used = core.shape(numbers)
  part.row_numbers = self.row_numbers and core.take_rows(self.row_numbers, numbers) or numbers
  for _, name in ipairs(BY_ROW) do
    part[name] = self[name] and core.take_rows(self[name], numbers)
  end
  part.fixed, part.columns = take_blocks(self.fixed, numbers), take_blocks(self.columns, numbers)
  if self.absorbed then
    part.absorbed = tables.copy(self.absorbed)
    part.absorbed.codes = take_blocks(self.absorbed.codes, numbers)
  end
  return part
end

---Whether a design for some of the rows must be built from the data, since those rows may lack a level,
---leave a cell empty or move a knot.
---@param self varsel.Design
---@return boolean
function design.depends_on_rows(self)
  for _, variable in pairs(self.recipe.variables) do
    if variable.levels or variable.basis then
      return true
    end
  end
  for _, terms in ipairs(self.relations and { self.recipe.fixed, self.recipe.candidates } or {}) do
    for _, term in ipairs(terms) do
      if type(term) == "table" and term.picks then
        return true
      end
    end
  end
  return false
end

---Makes a subset ready to be fitted, if its terms do not depend on the rows: among fewer rows, more
---of the fixed columns may be collinear.
---@param part varsel.Design from `subset`
---@return varsel.Design part
function design.relate_anew(part)
  if part.relations then
    part.relations = {}
    relations.record(part)
  end
  return part
end

return design
