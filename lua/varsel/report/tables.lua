-- The tables of a report, by section. Each function gives markup.

local html = require "varsel.report.html"
local scale = require "varsel.plot.scale"
local terms = require "varsel.plot.fit.terms"
local text = require "varsel.text"

local tables = {}

local MODELS, TERMS_OF_A_MODEL = 10, 60

---@param x number
---@return string
local function number(x)
  local whole = math.abs(x) >= 1000 and math.abs(x) < 1e7
  return x ~= x and "NA" or scale.signed(whole and text.fixed(x, 0) or text.number(x, 4))
end

---@param fit varsel.Fit
---@return string
function tables.inclusion(fit)
  local indices, hidden = terms.choose(fit, {})
  local posterior, prior = fit:inclusion(), fit:prior().inclusion
  local errors = fit.found.method ~= "exact" and fit:inclusion_error() or nil
  local rows = { { "Term", "Prior", "Posterior", errors and "Monte Carlo error" } }
  for i, name in ipairs(terms.names(fit, indices)) do
    rows[i + 1] = {
      name, text.fixed(prior[name], 3), text.fixed(posterior[name], 3), errors and text.fixed(errors[name], 4),
    }
  end
  return #indices == 0 and "" or html.table(rows, { "text" }) .. (hidden and html.paragraph(hidden, "note") or "")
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
    local shown = table.move(model.terms, 1, math.min(#model.terms, TERMS_OF_A_MODEL), 1, {})
    if #shown < #model.terms then
      shown[#shown + 1] = text.count(#model.terms - #shown) .. " more"
    end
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
  table.insert(chosen, 1, 1)
  for i, index in ipairs(chosen) do
    local row = coefficients:row(index) --[[@as table<string, any>]]
    rows[i + 1] = {
      row.column, text.fixed(row.inclusion, 3), number(row.mean), number(row.sd), number(row.lower), number(row.upper),
      text.fixed(row.p_positive, 3),
    }
  end
  return html.table(rows, { "text" }) .. (hidden and html.paragraph(hidden, "note") or "")
end

return tables
