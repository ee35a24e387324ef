local support = require "spec.support"
local varsel = require "varsel"

local function column_of(table_text, separator, from, to)
  local cells = {}
  for line in table_text:gmatch "[^\n]+" do
    cells[#cells + 1] = line:match(separator) or line
  end
  return table.move(cells, from, #cells - to, 1, {})
end

local function markdown_cells(values, options)
  return column_of(varsel.frame { x = values }:to_markdown(options), "^| +(.-) +|$", 3, 0)
end

local function latex_cells(values, options)
  return column_of(varsel.frame { x = values }:to_latex(options), "^ *(.-) +\\\\$", 5, 2)
end

describe("tables for a paper", function()
  local doses = varsel.parse_csv(',drug,dose,n\nfirst,aspirin,0.123456,1200\nsecond,,-1.5,7\n')

  it("are pipe tables in Markdown, with the row labels first", function()
    assert.equal([[
|        | drug    |   dose |    n |
| :----- | :------ | -----: | ---: |
| first  | aspirin |  0.123 | 1200 |
| second | NA      | -1.500 |    7 |
]], doses:to_markdown())
  end)

  it("have the rules of booktabs in LaTeX", function()
    assert.equal([[
\begin{tabular}{llrr}
\toprule
       & drug    &     dose &    n \\
\midrule
first  & aspirin &    0.123 & 1200 \\
second & NA      & $-$1.500 &    7 \\
\bottomrule
\end{tabular}
]], doses:to_latex())
  end)

  it("round each number of a wide range to its own digits, and never round a whole part", function()
    assert.same({ "30412", "-0.00235", "0", "10.0", "1.23e-07", "Inf" },
      markdown_cells { 30412.3, -0.0023456, 0, 9.9996, 1.234e-7, math.huge })
    assert.same({ "3.1416", "2718.3" }, markdown_cells({ math.pi, 2718.28 }, { digits = 5 }))
    assert.same({ "1.5", "2500.0" }, markdown_cells { 1.5, 2500 })
    assert.same({ "$-1.23 \\times 10^{-7}$", "$-\\infty$" }, latex_cells { -1.234e-7, -math.huge })
  end)

  it("keep text from becoming Markdown", function()
    assert.same({ "a\\|b", "\\*a\\* \\_b\\_", "\\<b\\>\\&amp;", "\\[a\\](b)", "a\\:x\\:b", "a:b", "one two", "\\\\" },
      markdown_cells { "a|b", "*a* _b_", "<b>&amp;", "[a](b)", "a:x:b", "a:b", "one\ntwo", "\\" })
  end)

  it("keep text from becoming LaTeX", function()
    assert.same({
      "\\textbackslash{}input\\{a\\}", "5\\% \\& \\$1\\_\\#", "{[}1pt{]}", "a-{}-{}b", "\\ensuremath{\\beta}", "?",
    }, latex_cells { "\\input{a}", "5% & $1_#", "[1pt]", "a--b", "β", "\255" })
  end)

  it("carry the fit's doubts, unless told not to", function()
    local fit = varsel.select {
      data = support.example "uscrime", formula = "y ~ .", search = varsel.search.metropolis { iterations = 50 },
    }
    for _, method in ipairs { "to_markdown", "to_latex" } do
      local frame = fit:coef()
      assert.matches("Note: .*converged", frame[method](frame))
      assert.is_nil(frame[method](frame, { doubts = false }):find "Note")
    end
  end)

  it("refuse what makes no table", function()
    support.fails(function() doses:to_latex { digits = 0 } end, "digits")
    support.fails(function() doses:select {}:to_markdown() end, "no columns")
  end)
end)
