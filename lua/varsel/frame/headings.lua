-- From the headings and columns of a file to a frame's: which column labels the rows, and which
-- are only left over from separators at the ends of lines.

local check = require "varsel.check"
local core = require "varsel.core"
local frames = require "varsel.frame.class"
local text = require "varsel.text"

local headings = {}

-- What R, readr and pandas call a column of row labels, in lower case.
local LABEL_HEADINGS = { [""] = true, rownames = true, ["row.names"] = true, ["...1"] = true }

---@class varsel.FileColumns
---@field headings string[]
---@field columns varsel.Column[]
---@field place string the file and line of the header

---@param heading string
---@return boolean
local function heads_labels(heading)
  heading = heading:lower()
  return LABEL_HEADINGS[heading] or heading:find "^unnamed: 0%.?%d*$" ~= nil
end

---@param source varsel.Column
---@return boolean
local function has_values(source)
  return source.strays ~= nil or core.find_value({ source.values }, "present") ~= nil
end

---Where a table was saved again with its labels, a new row counter stands before them.
---@param file varsel.FileColumns
---@param declared table<string, any> the columns that the user named as categorical
---@return integer count of leading columns, of which the last labels the rows
local function count_label_columns(file, declared)
  local count = 0
  for j = 1, #file.headings - 1 do
    local heading = file.headings[j]
    if not heads_labels(heading) or declared[heading] ~= nil or (j > 1 and heading == "") then
      break
    end
    count = j
    if file.columns[j].levels or file.columns[j].strays then
      break
    end
  end
  return count
end

---The fields of a frame of the columns from `first` on, less the empty ones without a name.
---@param file varsel.FileColumns
---@param first integer
---@return varsel.Frame
local function named_columns(file, first)
  local names = {}
  local columns = {}
  local position = {}
  for j = first, #file.headings do
    local name = file.headings[j]
    if position[name] then
      check.fail("%s: the header has a duplicate: columns %s and %s are both named %s; rename one, or pass "
        .. "header = false if this row is data", file.place, position[name], j, text.show(name))
    elseif name ~= "" then
      names[#names + 1] = name
      columns[#columns + 1] = file.columns[j]
      position[name] = j
    elseif has_values(file.columns[j]) then
      check.fail("%s: column %s holds values, but the header gives it no name", file.place, j)
    end
  end
  return frames.assemble(names, columns)
end

---For a file without a header: drops the empty columns at the end that `names` does not cover.
---@param file varsel.FileColumns
---@param names string[]
function headings.fit_names(file, names)
  while #file.columns > math.max(#names, 1) and not has_values(file.columns[#file.columns]) do
    table.remove(file.columns)
    table.remove(file.headings)
  end
  if #names > 0 and #names ~= #file.columns then
    check.fail("%s: the rows have %s, but names has %s", file.place, text.counted(#file.columns, "cell"), #names)
  end
end

---@param file varsel.FileColumns
---@param finds_labels boolean or else they are a column like any other
---@param declared table<string, any> the columns that the user named as categorical
---@return varsel.Frame fields
function headings.to_frame(file, finds_labels, declared)
  if not finds_labels and file.headings[1] == "" and has_values(file.columns[1]) then
    file.headings[1] = "rownames"
  end
  local count = finds_labels and count_label_columns(file, declared) or 0
  local fields = named_columns(file, count + 1)
  if count > 0 and fields.headings[1] and has_values(file.columns[count]) then
    fields.labels = file.columns[count]
    fields.label_heading = file.headings[count]
  end
  return fields
end

return headings
