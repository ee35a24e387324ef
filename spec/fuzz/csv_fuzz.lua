-- Any bytes are refused or read; and what is read prints, and comes back from its own CSV.

local varsel = require "varsel"

local OPTIONS = {
  {}, {}, {}, { categorical = "a" }, { na = { "?", -9 } }, { separator = ";", decimal = "." },
  { header = false }, { skip = 1 }, { separator = " ", header = true, row_labels = false },
}

local function numbers_survive(frame, try)
  local copy = try(varsel.parse_csv, frame:to_csv(), { separator = "," })
  for _, name in ipairs(copy and frame:names() or {}) do
    local before = not frame:levels(name) and try(frame.column, frame, name)
    local after = before and try(copy.column, copy, name)
    for i, value in ipairs(after and before or {}) do
      assert(value == after[i] or value ~= value and after[i] ~= after[i], "a number changed")
    end
  end
end

return {
  seeds = {
    "a,b\n1,2\n3.5,-4e-3\n",
    "\239\187\191Title;;\r\n\r\n;a;b\r\n1; 1,5 ;x\r\n2;NA;'=y\r\n;;\r\n",
    '"a"\t"b"\n"r1"\t1.234\t"two\nlines ""quoted"""\n"r2"\t7.1o\t\229\144\141\n',
    "a,b,c,\r1.7976931348623157e308,4.9e-324,0.1234567890123456789012,\r-Inf,\"1,234\",$5,\r?,-9,nan,",
    "a\n01\nx\ny\n\194\160z\n",
    'Title\n  a   b\n1 "NA"  1,249.5\n2  Na   n/a\n3 Total 1,249.5\n',
    "Source;x\n\nrownames;2019;2020\nu;1.249,42;1 000\nv;..;1\226\128\175249\nTotal;1.249,42;2 249\n",
  },
  run = function(bytes, try)
    local frame = try(varsel.parse_csv, bytes, OPTIONS[#bytes % #OPTIONS + 1])
    if frame then
      assert(utf8.len(tostring(frame)), "the printed frame is not UTF-8")
      numbers_survive(frame, try)
    end
  end,
}
