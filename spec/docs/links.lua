-- Checks that relative links lead to files, and their fragments to headings: lua5.4 links.lua PAGE...

local page = require "spec.docs.page"

-- As GitHub names them: lower case, without punctuation, and numbered when repeated.
local function anchors_of(path)
  local anchors, repeats = {}, {}
  for _, line in ipairs(page.read(path).prose) do
    local heading = line.text:match "^#+ +(.-) *$"
    if heading then
      local anchor = heading:lower():gsub("[^%w _\128-\255-]", ""):gsub(" ", "-")
      anchors[repeats[anchor] and anchor .. "-" .. repeats[anchor] or anchor] = true
      repeats[anchor] = (repeats[anchor] or 0) + 1
    end
  end
  return anchors
end

local function fault_of(path, link)
  local target, fragment = link:match "^([^#]*)#?(.*)$"
  target = target == "" and path or path:gsub("[^/]*$", "", 1) .. target
  local file <close> = io.open(target)
  if not file then
    return "there is no " .. target
  elseif fragment ~= "" and target:find "%.md$" and not anchors_of(target)[fragment] then
    return ("%s has no heading #%s"):format(target, fragment)
  end
end

local faults, count = {}, 0
for _, path in ipairs(arg) do
  for _, line in ipairs(page.read(path).prose) do
    for link in line.text:gsub("`[^`]*`", ""):gmatch "%]%(([^%s)]+)" do
      if not link:find "^%a+:" then
        local fault = fault_of(path, link)
        faults[#faults + 1] = fault and ("%s:%d: %s"):format(path, line.number, fault)
        count = count + 1
      end
    end
  end
end
page.finish(faults, count .. " links resolve")
