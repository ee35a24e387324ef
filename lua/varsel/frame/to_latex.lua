-- A frame as a LaTeX tabular, with the rules of the package booktabs.

local paper = require "varsel.frame.paper"
local text = require "varsel.text"

-- Each of these prints as itself in the font encodings OT1 and T1. A bracket or a star at the start of a row
-- would be read as part of the \\ before it.
local CHARACTERS = {
  ["#"] = "\\#", ["$"] = "\\$", ["%"] = "\\%", ["&"] = "\\&", ["_"] = "\\_", ["{"] = "\\{", ["}"] = "\\}",
  ["\\"] = "\\textbackslash{}", ["^"] = "\\textasciicircum{}", ["~"] = "\\textasciitilde{}",
  ["<"] = "\\textless{}", [">"] = "\\textgreater{}", ["|"] = "\\textbar{}",
  ["'"] = "\\textquotesingle{}", ["`"] = "\\textasciigrave{}", ['"'] = "\\texttt{\\char34}",
  ["["] = "{[}", ["]"] = "{]}", ["*"] = "{*}",
}

-- pdflatex reads accented Latin letters as they are, but stops at these, which are common in labels.
local SYMBOLS = {
  ["α"] = "\\alpha", ["β"] = "\\beta", ["γ"] = "\\gamma", ["δ"] = "\\delta", ["ε"] = "\\varepsilon",
  ["ζ"] = "\\zeta", ["η"] = "\\eta", ["θ"] = "\\theta", ["ι"] = "\\iota", ["κ"] = "\\kappa",
  ["λ"] = "\\lambda", ["μ"] = "\\mu", ["ν"] = "\\nu", ["ξ"] = "\\xi", ["π"] = "\\pi", ["ρ"] = "\\rho",
  ["σ"] = "\\sigma", ["τ"] = "\\tau", ["υ"] = "\\upsilon", ["φ"] = "\\varphi", ["χ"] = "\\chi",
  ["ψ"] = "\\psi", ["ω"] = "\\omega",
  ["Γ"] = "\\Gamma", ["Δ"] = "\\Delta", ["Θ"] = "\\Theta", ["Λ"] = "\\Lambda", ["Ξ"] = "\\Xi", ["Π"] = "\\Pi",
  ["Σ"] = "\\Sigma", ["Φ"] = "\\Phi", ["Ψ"] = "\\Psi", ["Ω"] = "\\Omega",
  ["−"] = "-", ["≤"] = "\\leq", ["≥"] = "\\geq", ["≠"] = "\\neq", ["≈"] = "\\approx", ["∞"] = "\\infty",
  ["₀"] = "_0", ["₁"] = "_1", ["₂"] = "_2", ["₃"] = "_3", ["₄"] = "_4", ["₅"] = "_5", ["₆"] = "_6",
  ["₇"] = "_7", ["₈"] = "_8", ["₉"] = "_9",
}

-- What `text.clean` leaves in place of a bad byte, and the marks that isolate a name, which no font has.
local STAND_INS = { ["\u{FFFD}"] = "?", ["\u{2068}"] = "", ["\u{2069}"] = "" }

---@param character string
---@return string?
local function escape(character)
  local symbol = SYMBOLS[character]
  return symbol and "\\ensuremath{" .. symbol .. "}" or CHARACTERS[character] or STAND_INS[character]
end

---@type varsel.Notation
local LATEX = {
  text = function(value)
    local escaped = text.clean(value):gsub(utf8.charpattern, escape)
    escaped = escaped:gsub("[-,][-,]+", function(run) -- which would join into dashes and quotation marks
      return (run:gsub(".", "%0{}"))
    end)
    return escaped
  end,
  number = function(written)
    local mantissa, power = written:match "^(.*)e(.*)$"
    if mantissa then
      return ("$%s \\times 10^{%d}$"):format(mantissa, tonumber(power))
    elseif written:find "Inf" then
      return "$" .. written:gsub("Inf", "\\infty") .. "$"
    end
    return (written:gsub("^%-", "$-$"))
  end,
}

---@param frame varsel.Frame
---@param options? varsel.PaperOptions
---@return string
return function(frame, options)
  local columns, notes = paper.prepare(frame, options, LATEX)
  local sides = {}
  for j, column in ipairs(columns) do
    sides[j] = column.is_numeric and "r" or "l"
  end
  local lines = { "\\begin{tabular}{" .. table.concat(sides) .. "}", "\\toprule" }
  for i, row in ipairs((paper.aligned_rows(columns, 0))) do
    lines[#lines + 1] = table.concat(row, " & ") .. " \\\\"
    if i == 1 then
      lines[#lines + 1] = "\\midrule"
    end
  end
  lines[#lines + 1] = "\\bottomrule"
  lines[#lines + 1] = "\\end{tabular}"
  for _, note in ipairs(notes) do
    lines[#lines + 1] = "\n{\\footnotesize " .. note .. "\\par}"
  end
  return table.concat(lines, "\n") .. "\n"
end
