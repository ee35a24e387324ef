-- The words that stand for a fit's terms and columns wherever people read them. Results keep the names.

local check = require "varsel.check"
local expression = require "varsel.formula.expression"
local fits = require "varsel.fit.class"
local parser = require "varsel.formula.parser"
local tables = require "varsel.tables"
local text = require "varsel.text"

local labels = {}

local INTERCEPT = "(intercept)"

---@param term varsel.TermRecipe
---@return string
local function name_of(term)
  return type(term) == "table" and term.name or term --[[@as string]]
end

---@param value any the option
---@param name string
---@return table<string, string>
function labels.check(value, name)
  local checked = {}
  for key, label in next, check.type(value, name, "table") do
    if type(key) ~= "string" then
      check.fail('%s must be keyed by the names of terms, as in { lwt = "Weight" }, but it has the key %s', name,
        text.show(key))
    end
    if type(label) ~= "string" or label == "" then
      check.reject(label, ("%s[%s]"):format(name, text.show(key)), "some words")
    end
    checked[key] = label
  end
  return checked
end

---Raises at a label for something that the fit does not have.
---@param fit varsel.Fit
function labels.refuse_unknown(fit)
  local design = fit.design
  local names = tables.joined(design.terms, design.always, design.column_names, design.fixed_names,
    { design.response, INTERCEPT })
  for _, variable in pairs(design.recipe.variables) do
    names[#names + 1] = variable.name
  end
  local is_known = tables.set_of(names)
  local data = fits.data(fit)
  for _, name in ipairs(text.sorted_keys(fit.labels)) do
    if not is_known[name] and not (data and data.columns[name]) then
      check.fail("labels names %s, but there is no such term or column; %s", text.show(name),
        check.suggest(name, design.terms))
    end
  end
end

---Puts labels in place of the columns' names in a formula's tree.
---@param node varsel.FormulaNode changed in place
---@param given table<string, string>
---@return boolean has_any
local function relabel(node, given)
  if node.kind == "name" and given[node.name] then
    node.name = given[node.name]
    return true
  end
  local has_any = false
  for _, operand in ipairs(node) do
    has_any = relabel(operand, given) or has_any
  end
  return has_any
end

---A column's label also serves in the calls that read it, as in log(Weight). A factor() is left unsaid.
---@param given table<string, string>
---@param variable varsel.VariableRecipe
---@return string?
local function label_of_variable(given, variable)
  if given[variable.name] or not variable.call then
    return given[variable.name]
  end
  local tree = parser.parse(variable.call, "the fit's formula")
  if not relabel(tree, given) then
    return nil
  end
  local label = expression.spell(expression.is_factor(tree) and tree[1] or tree)
  if variable.basis then -- whose call is only its argument
    return label .. (variable.basis.knots and " (spline)" or " (polynomial)")
  end
  return label
end

---A term without a label of its own is labelled by its variables, if any of them is.
---@param recipe varsel.Recipe
---@param shown table<string, string> with the labels of the variables
---@param term varsel.TermRecipe
---@return string?
local function label_of_term(recipe, shown, term)
  if type(term) == "string" or shown[term.name] then
    return shown[name_of(term)]
  end
  local parts = {}
  local is_labelled = false
  for i, number in ipairs(term.variables) do
    local name = recipe.variables[number].name
    parts[i] = shown[name] or name
    is_labelled = is_labelled or parts[i] ~= name
  end
  return is_labelled and table.concat(parts, " × ") or nil
end

---What tells one of a term's columns from the others: its levels, or else the end of its name.
---@param recipe varsel.Recipe
---@param term varsel.TermRecipe
---@param place integer among the term's columns
---@param column string
---@return string
local function within_term(recipe, term, place, column)
  local picks = type(term) == "table" and term.picks and term.picks[place] or {}
  local levels = {}
  for i, pick in ipairs(picks) do
    local variable = recipe.variables[term.variables[i]]
    if variable.levels then
      levels[#levels + 1] = variable.levels[pick]
    elseif pick > 0 then
      levels[#levels + 1] = text.count(pick)
    end
  end
  if #levels > 0 then
    return table.concat(levels, ", ")
  end
  local name = name_of(term)
  return column:sub(1, #name) == name and column:sub(#name + 1) or column
end

---@param fit varsel.Fit
---@param shown table<string, string> added to
---@param term varsel.TermRecipe
---@param columns string[]
local function label_term(fit, shown, term, columns)
  local name = name_of(term)
  local label = label_of_term(fit.design.recipe, shown, term)
  shown[name] = label
  for place, column in ipairs(label and columns or {}) do
    if not shown[column] then
      shown[column] = label .. ": " .. within_term(fit.design.recipe, term, place, column)
    end
  end
end

---@param fit varsel.Fit
---@return table<string, string>
local function label_all(fit)
  local design = fit.design
  local given = fit.labels --[[@as table<string, string>]]
  local shown = tables.copy(given)
  for _, variable in pairs(design.recipe.variables) do
    shown[variable.name] = label_of_variable(given, variable)
  end
  local response = design.recipe.response
  if response and response.name == design.response then
    shown[response.name] = label_of_variable(given, response)
  end
  local fixed_columns = {}
  for j, term in ipairs(design.fixed_terms) do
    fixed_columns[term] = fixed_columns[term] or {}
    table.insert(fixed_columns[term], design.fixed_names[j])
  end
  for _, term in ipairs(design.recipe.fixed) do
    label_term(fit, shown, term, fixed_columns[name_of(term)] or {})
  end
  local first = 1
  for index, width in ipairs(design.widths) do
    local columns = table.move(design.column_names, first, first + width - 1, 1, {})
    label_term(fit, shown, design.recipe.candidates[index] or design.terms[index], columns)
    first = first + width
  end
  return shown
end

---The label of each term and column that has one.
---@param fit varsel.Fit
---@return table<string, string>
function labels.all(fit)
  return fits.cached(fit, "labels", function()
    return fit.labels and label_all(fit) or {}
  end)
end

---@param fit varsel.Fit
---@param name string of a term, a column, a variable or the response
---@return string
function labels.of(fit, name)
  return labels.all(fit)[name] or name
end

---@param fit varsel.Fit
---@param names string[]
---@return string[]
function labels.of_each(fit, names)
  local shown = {}
  for i, name in ipairs(names) do
    shown[i] = labels.of(fit, name)
  end
  return shown
end

---@param shown string[] labels or names
---@return string separator that keeps them apart in a list
function labels.separator(shown)
  return table.concat(shown):find(",", 1, true) and "; " or ", "
end

-- The columns in which a fit's frames name terms.
local NAMING_COLUMNS = { "term", "column", "first", "second" }

---Has a frame that the fit made show the labels, when it is printed or set as a table.
---@param fit varsel.Fit
---@param frame varsel.Frame not yet in a user's hands
function labels.attach(fit, frame)
  for _, name in ipairs(fit.labels and NAMING_COLUMNS or {}) do
    local column = frame.columns[name]
    if column and column.levels then
      column.shown_as = labels.all(fit)
    end
  end
end

return labels
