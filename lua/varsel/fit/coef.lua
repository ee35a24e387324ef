-- The coefficients' posteriors: as a table, as densities and as draws.

local centres = require "varsel.fit.centres"
local check = require "varsel.check"
local core = require "varsel.core"
local estimators = require "varsel.fit.estimators"
local fits = require "varsel.fit.class"
local frames = require "varsel.frame.class"
local model_average = require "varsel.fit.average"
local sizes = require "varsel.fit.sizes"
local tables = require "varsel.tables"
local text = require "varsel.text"

---@class varsel.Fit
local Fit = fits.Fit

local INTERCEPT = "(intercept)"
local SUMMARIES = { "mean", "sd", "lower", "upper", "p_positive", "conditional_mean", "conditional_sd" }
local MOST_POINTS = 100000
local MOST_DRAWS = 10000000
local MOST_DRAWN_VALUES = 1000000000
local MOST_DRAWN_MODELS = 1 << 18
local POLL_ROWS = 1 << 12

---@generic T
---@param design varsel.Design
---@param by_term T[]
---@return T[] by_column each term's value, once for each of its columns
local function by_column(design, by_term)
  local values = {}
  for term, width in ipairs(design.widths) do
    for _ = 1, width do
      values[#values + 1] = by_term[term]
    end
  end
  return values
end

---Of every coefficient: the intercept, the fixed columns, and then the candidates.
---@param design varsel.Design
---@return string[] terms
---@return string[] columns
local function coefficient_names(design)
  local terms = tables.joined({ INTERCEPT }, design.fixed_terms, by_column(design, design.terms))
  return terms, tables.joined({ INTERCEPT }, design.fixed_names, design.column_names)
end

---What the core needs for the marginal posteriors of an estimate.
---@param self varsel.Fit
---@param given table<string, any>
---@return varsel.Ensemble
---@return table request
---@return varsel.Problem
---@return varsel.Vector? spreads by which each coefficient that the core gives is still to be multiplied
local function prepare(self, given)
  local standardise = check.flag(given.standardise, "standardise")
  local estimate = estimators.get(self, given.estimator)
  local inclusion = by_column(self.design, estimate.inclusion)
  local request = { inclusion = core.vector(inclusion), standardise = standardise and not self.design.family }
  if standardise and self.design.family then
    return estimate.ensemble, request, centres.with_origin_at_means(self), centres.spreads(self)
  end
  return estimate.ensemble, request, self.problem
end

---@param design varsel.Design
---@return boolean
local function has_intercept(design)
  return not design.lacks_means and design.family ~= "cox"
end

---@param found table<string, varsel.Vector> changed in place
---@param spreads varsel.Vector
local function rescale(found, spreads)
  for name, values in pairs(found) do
    if name ~= "p_positive" then
      found[name] = core.elementwise("*", values, spreads)
    end
  end
end

---The SDs follow by the delta method.
---@param found table<string, varsel.Vector> changed in place
local function exponentiate(found)
  for _, name in ipairs { "mean", "lower", "upper", "conditional_mean" } do
    found[name] = core.transform("exp", core.shape(found[name]), found[name])
  end
  found.sd = core.elementwise("*", found.sd, found.mean)
  found.conditional_sd = core.elementwise("*", found.conditional_sd, found.conditional_mean)
end

---A fixed column that depends on earlier ones is left out of every model.
---@param self varsel.Fit
---@param candidates varsel.Vector
---@return number[]
local function inclusion_column(self, candidates)
  local inclusion = { 1.0 }
  for j = 1, #self.design.fixed_names do
    inclusion[1 + j] = 0.0
  end
  for _, j in ipairs(self.problem.reduction.kept_fixed) do
    inclusion[1 + j] = 1.0
  end
  return tables.extend(inclusion, core.values(candidates))
end

---A row for each coefficient, in the data's own units, with an equal-tailed interval.
---@param options? { estimator?: varsel.Estimator, level?: number, standardise?: boolean, exponentiate?: boolean }
---@return varsel.Frame
function Fit:coef(options)
  local given = check.options(options, { "estimator", "level", "standardise", "exponentiate" })
  local level = sizes.level { level = given.level }
  local as_ratios = check.flag(given.exponentiate, "exponentiate")
  if as_ratios and not self.design.family then
    check.fail "exponentiate gives odds, rate or hazard ratios, which a fit of the gaussian family does not have"
  end
  local ensemble, request, problem, spreads = prepare(self, given)
  request.level = level
  local found = core.coefficients(problem, ensemble, request, fits.later_run(self))
  if spreads then
    rescale(found, spreads)
  end
  if as_ratios then
    exponentiate(found)
  end
  local terms, column_names = coefficient_names(self.design)
  local names = { "term", "column", "inclusion" }
  local columns = { terms, column_names, inclusion_column(self, request.inclusion) } ---@type any[]
  for _, name in ipairs(SUMMARIES) do
    names[#names + 1] = name
    columns[#columns + 1] = found[name]
  end
  if not has_intercept(self.design) then
    for j, column in ipairs(columns) do
      columns[j] = type(column) == "table" and column or core.values(column)
      table.remove(columns[j], 1)
    end
  end
  return frames.from_columns(names, columns, { formats = { inclusion = 4, p_positive = 4 } })
end

---@param design varsel.Design
---@param name string of a column, or of a term that has just one
---@return integer
local function coefficient_index(design, name)
  if name == INTERCEPT and design.lacks_means then
    check.fail "the intercept needs the rows or their means, but this fit was made from a summary without them"
  elseif name == INTERCEPT and design.family == "cox" then
    check.fail "a Cox model has no intercept; fit:survival gives its baseline"
  end
  local terms, columns = coefficient_names(design)
  local own, last = {}, nil
  for index, column in ipairs(columns) do
    if column == name then
      return index
    elseif terms[index] == name then
      own[#own + 1] = column
      last = index
    end
  end
  if #own > 1 then
    check.fail("the term %s has several columns; name one of %s", text.show(name), text.list(own, "or", 20))
  end
  return last or check.fail("there is no term or column %s; %s", text.show(name), check.suggest(name, columns))
end

---One coefficient's posterior: its mass at zero, and the density of the rest on an even grid.
---@param name string a column, or a term of one column
---@param options? { points?: integer, estimator?: varsel.Estimator, standardise?: boolean } 201 points by default
---@return { zero: number, x: number[], density: number[] }
function Fit:density(name, options)
  local index = coefficient_index(self.design, check.type(name, "name", "string"))
  local given = check.options(options, { "points", "estimator", "standardise" })
  local points = given.points == nil and 201 or check.integer(given.points, "points", 2, MOST_POINTS)
  local ensemble, request, problem, spreads = prepare(self, given)
  request.index, request.points = index, points
  local found = core.coefficient_density(problem, ensemble, request, fits.later_run(self))
  if spreads then
    found.x = core.elementwise("*", found.x, core.get(spreads, index))
    found.density = core.elementwise("/", found.density, core.get(spreads, index))
  end
  return { zero = found.zero, x = core.values(found.x), density = core.values(found.density) }
end

---@param design varsel.Design
---@param models integer[][]
---@param drawn integer[] places in `models`
---@return string[] labels
---@return integer[] sizes
local function describe_draws(design, models, drawn)
  local label_of, labels, counts = {}, {}, {}
  for i, place in ipairs(drawn) do
    if not label_of[place] then
      local terms = tables.pick(design.terms, models[place])
      label_of[place] = #terms > 0 and table.concat(terms, " + ") or "1"
    end
    labels[i] = label_of[place]
    counts[i] = #models[place]
    if i % POLL_ROWS == 0 then
      core.poll()
    end
  end
  return labels, counts
end

---Independent draws from the posterior: `model`, `size`, any `variance` or `theta`, and a column for each coefficient.
---@param count? integer 1,000 by default
---@param options? { seed?: integer } the fit's by default
---@return varsel.Frame
function Fit:draws(count, options)
  local _, coefficients = coefficient_names(self.design)
  local most = math.min(MOST_DRAWS, MOST_DRAWN_VALUES // #coefficients)
  count = count == nil and 1000 or check.integer(count, "count", 0, most)
  local seed = check.options(options, { "seed" }).seed
  local request = { count = count, seed = seed == nil and self.seed or check.integer(seed, "seed") }
  fits.posterior(self)
  local average = model_average(self, math.min(count, MOST_DRAWN_MODELS))
  local values, dispersions, drawn = core.draw_posterior(self.problem, average, request, fits.later_run(self))
  local labels, counts = describe_draws(self.design, core.list_models(average.sample), drawn)
  local names = { "model", "size" }
  local columns = { labels, counts } ---@type any[]
  if not self.design.family then
    names[3], columns[3] = "variance", dispersions
  elseif self.design.family == "negative_binomial" and not self.design.cluster then
    names[3], columns[3] = "theta", core.elementwise("/", 1, dispersions)
  end
  local taken = tables.set_of(names)
  for j = has_intercept(self.design) and 1 or 2, #coefficients do
    local name = coefficients[j]
    while taken[name] do
      name = "`" .. name .. "`"
    end
    taken[name] = true
    names[#names + 1] = name
    columns[#columns + 1] = core.view(values, j)
  end
  return frames.from_columns(names, columns, { formats = { size = 0 } })
end

return Fit
