---@meta
-- Types of csrc/binding/spans.c.

---@class varsel.core
local core = {}

---@param problem varsel.Problem
---@param lists integer[][] of terms
---@return integer[] leaders for each list, the place of one list, which all those of its span share
function core.equal_spans(problem, lists) end

---@class varsel.SpanFit
---@field rank integer
---@field q number

---@param problem varsel.Problem
---@param base integer[] terms
---@param candidates integer[] terms
---@return varsel.SpanFit base
---@return varsel.SpanFit[] larger the base with each candidate in turn
function core.fit_additions(problem, base, candidates) end

---@param problem varsel.Problem
---@param moved integer[] terms
---@param kept integer[] terms
---@return varsel.Matrix z of the kept terms and the response, with the moved terms projected out
function core.move_to_null_model(problem, moved, kept) end
