---@meta
-- Types of csrc/binding/csv.c.

---@class varsel.core
local core = {}

---@class varsel.CsvRequest
---@field name string of the file, or for messages when there is `text`
---@field text? string
---@field separator? string
---@field decimal? string
---@field header? boolean
---@field names string[] for the first columns, without a header
---@field skip? integer
---@field missing string[]
---@field marks_are_gaps boolean
---@field categorical table<string, any> any value but nil marks a column

---@param request varsel.CsvRequest
---@return string[]? headings nil unless there is `text`, or `name` is a regular file
---@return varsel.Column[] columns
---@return { skipped: integer, header: integer, last: integer } lines the last skipped, the header's and the last row's
function core.read_csv(request) end

---@param rows integer
---@param columns { heading: string, numbers?: varsel.Vector, codes?: varsel.Vector, levels?: string[] }[]
---@return string
function core.format_csv(rows, columns) end
