-- A Markdown page as its fenced blocks and the lines of prose around them.

local page = {}

-- Gives `lines`; `blocks`, each { info, first, last } by the line numbers of its fences; and
-- `prose`, the other lines as { number, text }.
function page.read(path)
  local lines, blocks, prose, open = {}, {}, {}, nil
  for text in io.lines(path) do
    lines[#lines + 1] = text
    local info = text:match "^%s*```%s*(.-)%s*$"
    if info and open then
      open.last, open = #lines, nil
    elseif info then
      open = { info = info, first = #lines }
      blocks[#blocks + 1] = open
    elseif not open then
      prose[#prose + 1] = { number = #lines, text = text }
    end
  end
  if open then
    error(("%s:%d: this block is never closed"):format(path, open.first), 0)
  end
  return { lines = lines, blocks = blocks, prose = prose }
end

-- Prints the faults and exits, with success if there are none.
function page.finish(faults, summary)
  table.sort(faults)
  print(#faults > 0 and table.concat(faults, "\n") or summary)
  os.exit(#faults == 0)
end

return page
