-- A frame as CSV. The cells are written in C (csrc/data/csv).

local core = require "varsel.core"

---@param heading string
---@param source varsel.Column
---@return table
local function written_column(heading, source)
  local coded = source
  if source.strays and not source.strays.are_totals then
    coded = source.strays.cells
  end
  return {
    heading = heading,
    numbers = not source.levels and source.values or nil,
    codes = coded.levels and coded.values,
    levels = coded.levels,
  }
end

---@param frame varsel.Frame
---@return string
return function(frame)
  local columns = {}
  if frame.labels then
    columns[1] = written_column("", frame.labels)
  end
  for _, heading in ipairs(frame.headings) do
    columns[#columns + 1] = written_column(heading, frame.columns[heading])
  end
  return core.format_csv(frame.count, columns)
end
