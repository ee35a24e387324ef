-- Terms and columns against R's terms() and model.matrix(), on a fit's rows and on new ones.

local expected = require "spec.data.model_matrices"
local varsel = require "varsel"
local near = require("spec.support").near

local rows = varsel.parse_csv(expected.rows)
local new_rows = varsel.parse_csv(expected.new_rows)

local function agree(wanted, actual, name)
  near(wanted, actual, 1e-9 * (1 + math.abs(wanted)), name)
end

describe("as in R", function()
  for _, case in ipairs(expected) do
    it(case.formula, function()
      local fit = varsel.select { data = rows, formula = case.formula, coef_prior = varsel.coef_prior.bic() }
      assert.same(case.terms, fit:terms())

      -- With every term in always, the fit is that of least squares.
      local full = fit:with { always = case.terms }
      local coefficients = full:coef()
      assert.equal(1 + #case, #coefficients)
      for j, column in ipairs(case) do
        local row = coefficients:row(1 + j)
        assert.equal(column[1], row.column)
        agree(column[2], row.mean, row.column)
      end
      local predictions = varsel.load_bytes(full:to_bytes { data = false }):predict(new_rows):column "mean"
      for i, prediction in ipairs(case.predictions) do
        agree(prediction, predictions[i], "new row " .. i)
      end
    end)
  end
end)
