-- No default answer depends on a variable's zero or units, on the names of levels, or on the order
-- of columns or rows. Each case is fitted twice, and the fits are compared with each other.

local support = require "spec.support"
local varsel = require "varsel"

-- The small study has empty cells, and levels with one row.
local STUDY_ROWS, NEW_ROWS = { 70, 14 }, 12

local NUMBERS = { "x", "z", "w", "copy", "treated" }
local FACTORS = { "g", "h", "k", "garage", "finish" }

-- The terms of each formula. With `fixed_zero` it lacks a parent, and so gives a meaning to zero.
local CASES = {
  { "x", "z", "w", "g", "h" },
  { "x * z", "w" },
  { "x * g", "z * h" },
  { "x * z * h" },
  { "g * k", "x" },
  { "x", "I(x^2)", "I(x^3)", "z" },
  { "x", "z", "I(x * z)", "I(z * z)" },
  { "x * g", "I(x^2) * g" },
  { "x", "z", "I((x - z)^2)" },
  { "garage", "finish", "x", "h" },
  { "garage * h", "finish" },
  { "x:g", "x:h", "z", fixed_zero = true },
  { "x:garage", "x:finish", "w", fixed_zero = true },
  { "x", "copy", "z", "g" },
  { "x * z", "w", "g", always = "x:z" },
  { "x", "I(x^2)", "z", "h", always = "I(x^2)" },
  { "x * g", "z * g", always = "x:g" },
  { "finish", "x", "z", always = "garage" },
  { "treated * x", "w", always = "g" },
  { "garage * finish", "x" },
  -- Under some reference levels, these interactions together span a parent.
  { "x * garage", "x * finish" },
  { "x * g", "g * h" },
}

-- Among the fit's rows, the cell g = a, k = s is empty, and garage is "none" just when finish is.
local function draw_row(rng, is_new)
  local function one_of(levels)
    return levels[rng:integer(1, #levels)]
  end
  local row = { x = rng:normal(), z = rng:normal(), w = rng:normal() }
  row.g = one_of { "a", "b", "c" }
  row.h = one_of { "p", "q" }
  row.k = row.g == "a" and not is_new and "t" or one_of { "s", "t" }
  row.garage = one_of { "none", "attached", "detached" }
  row.finish = row.garage == "none" and "none" or one_of { "bare", "fine" }
  if is_new and rng:uniform() < 0.3 then
    row.finish = one_of { "none", "bare", "fine" }
  end
  row.copy = row.x
  row.treated = row.g == "b" and 1 or 0
  local slope = 0.6 + 0.4 * row.z + 0.5 * row.treated + (row.garage == "attached" and 0.6 or 0)
  row.y = row.x * slope + 0.3 * row.x ^ 2 + 0.4 * row.z + (row.finish == "fine" and 1 or 0) + rng:normal()
  return row
end

local function draw_study(case, rows, rng)
  local study = { rows = {}, new = {}, terms = { table.unpack(case) }, always = case.always, y_zero = 0, y_unit = 1 }
  for i = 1, rows do
    study.rows[i] = draw_row(rng, false)
  end
  for i = 1, NEW_ROWS do
    study.new[i] = draw_row(rng, true)
  end
  return study
end

local function shuffled(list, rng)
  local result = {}
  for place, i in ipairs(rng:permutation(#list)) do
    result[place] = list[i]
  end
  return result
end

local function change_column(study, name, change)
  for _, rows in ipairs { study.rows, study.new } do
    for _, row in ipairs(rows) do
      row[name] = change(row[name])
    end
  end
end

local CHANGES = {}

function CHANGES.shifting(study, rng)
  study.y_zero = rng:uniform(-1000, 1000)
  change_column(study, "y", function(y) return y + study.y_zero end)
  for _, name in ipairs(NUMBERS) do
    local zero = rng:uniform(-30, 30)
    change_column(study, name, function(value) return value + zero end)
  end
end

-- x and z share their unit, since one case takes their difference.
function CHANGES.scaling(study, rng)
  study.y_unit = 10 ^ rng:uniform(-8, 8)
  change_column(study, "y", function(y) return y * study.y_unit end)
  local unit
  for _, name in ipairs(NUMBERS) do
    unit = name == "z" and unit or (rng:uniform() < 0.5 and -1 or 1) * 10 ^ rng:uniform(-8, 8)
    change_column(study, name, function(value) return value * unit end)
  end
end

function CHANGES.relabelling(study, rng)
  for _, name in ipairs(FACTORS) do
    local prefixes = {}
    change_column(study, name, function(level)
      prefixes[level] = prefixes[level] or rng:integer(100, 999)
      return "level " .. prefixes[level] .. level
    end)
  end
end

CHANGES["reordering columns"] = function(study)
  local reversed = {}
  for _, term in ipairs(study.terms) do
    table.insert(reversed, 1, term:find "^I%(.*%)$" and term or (term:gsub("^(.+) %* (.+)$", "%2 * %1")))
  end
  study.terms = reversed
end

CHANGES["reordering rows"] = function(study, rng)
  study.rows = shuffled(study.rows, rng)
end

-- The same for a:b as for b:a.
local function plain_name(term)
  local variables = {}
  for variable in term:gmatch "[^:]+" do
    variables[#variables + 1] = variable
  end
  table.sort(variables)
  return table.concat(variables, ":")
end

-- A single model may hold either of two copies.
local function model_name(model)
  local names = {}
  for i, term in ipairs(model.terms) do
    names[i] = term == "copy" and "x" or plain_name(term)
  end
  table.sort(names)
  return table.concat(names, " + ")
end

local function predictions(fit, study, estimator)
  local answers = {}
  local found = fit:predict(study.new, { estimator = estimator, unseen = "missing" })
  for i = 1, NEW_ROWS do
    local row = found:row(i)
    local is_identified = row.mean == row.mean
    answers[i] = is_identified and { mean = (row.mean - study.y_zero) / study.y_unit, sd = row.sd / study.y_unit }
      or { unidentified = 1 }
  end
  return answers
end

local function answers_of(study)
  local formula = "y ~ " .. table.concat(study.terms, " + ")
  local fit = varsel.select { data = study.rows, formula = formula, always = study.always }
  local numbers = { inclusion = {} }
  for term, probability in pairs(fit:inclusion()) do
    numbers.inclusion[plain_name(term)] = probability
  end
  for _, estimator in ipairs { "average", "best", "median" } do
    numbers[estimator] = predictions(fit, study, estimator)
  end
  return { best = model_name(fit:best()), median = model_name(fit:median_model()) }, numbers
end

local function check_unchanged(case, change, seed)
  local rng = varsel.rng(seed)
  for _, rows in ipairs(STUDY_ROWS) do
    local study = draw_study(case, rows, rng)
    local models, numbers = answers_of(study)
    change(study, rng)
    local models_after, numbers_after = answers_of(study)
    support.near(numbers, numbers_after, 1e-6, rows .. " rows")
    assert.same(models, models_after)
  end
end

for number, case in ipairs(CASES) do
  local title = "y ~ " .. table.concat(case, " + ") .. (case.always and ", always " .. case.always or "")
  describe(title, function()
    for _, name in ipairs { "shifting", "scaling", "relabelling", "reordering columns", "reordering rows" } do
      if name ~= "shifting" or not case.fixed_zero then
        it("gives the same answers after " .. name, function()
          check_unchanged(case, CHANGES[name], number)
        end)
      end
    end
  end)
end
