-- The kinds of real file that are easy to misread.

local varsel = require "varsel"
local fails = require("spec.support").fails

local parse = varsel.parse_csv

local function refused(content, ...)
  fails(function()
    parse(content)
  end, ...)
end

-- A column's cells, with false for the missing ones.
local function cells(content, name, options)
  local values = parse(content, options):column(name)
  for i, value in ipairs(values) do
    values[i] = value == value and value
  end
  return values
end

local function unusable(content, name, ...)
  local frame = parse(content)
  fails(function()
    frame:column(name)
  end, ...)
end

describe("a file without a header", function()
  local files = {
    ["numbers and words"] = "6.78,23,south\n3.02,44,north\n8.37,40,south\n",
    ["only numbers"] = "6.78,23,1\n3.02,44,2\n8.37,40,3\n",
    ["mostly words"] = "Ann,north,23\nBo,south,44\nCy,east,40\n",
    ["only words"] = "yes,low,a\nno,low,b\nyes,high,a\n",
    ["years"] = "Ann,1985,2001\nBo,1990,2004\nCy,1972,1999\n",
    ["gaps in its first row"] = ",NA,south\n3.02,44,north\n8.37,40,east\n",
    ["money"] = "$5,a,b\n$7,c,d\n$9,e,f\n",
    ["spaces"] = " 6.78  23 1\n 3.02  44 2\n18.37  40 3\n",
    ["a separator after each row"] = "\239\187\1916.78;23;1;\r\n3.02;44;2;\r\n8.37;40;3;\r\n",
  }
  for name, content in pairs(files) do
    it("is refused until it is called that, with " .. name, function()
      refused(content, "text:1:", "header = false")
      local frame = parse(content, { header = false })
      assert.same({ "V1", "V2", "V3" }, frame:names())
      assert.equal(3, #frame)
    end)
  end

  it("takes names, which the other options know", function()
    local frame = parse("1.5,01\n2.5,02\n", { header = false, names = { "y", "g" }, categorical = "g" })
    assert.equal("y,g\n1.5,01\n2.5,02\n", frame:to_csv())
    for message, options in pairs {
      ["names has 1"] = { header = false, names = { "y" } },
      ["names has 3"] = { header = false, names = { "y", "x", "z" } },
      ["names[2]"] = { header = false, names = { "y", "y" } },
      ["header = false"] = { names = { "y", "x" } },
    } do
      fails(function()
        parse("1,2\n3,4\n", options)
      end, message)
    end
  end)

  it("skips no title unasked", function()
    local content = "Trial 7\n1.5,2,a\n2.5,3,b\n"
    refused(content, "text:2:", "header = false and skip = 1")
    fails(function()
      parse(content, { header = false })
    end, "text:2:", "skip")
    assert.same({ 1.5, 2.5 }, cells(content, "V1", { header = false, skip = 1 }))
  end)
end)

describe("a header that holds numbers", function()
  it("is read if they are years", function()
    local frame = parse('"Source","Indicators",\n\n"Updated","2026-07-01",\n\n"Land","Code","2019","2020",\n'
      .. '"A","LA","","",\n"B","NA","3.4","-5.0",\n')
    assert.equal('Land,Code,"2019","2020"\nA,LA,NA,NA\nB,"NA",3.4,-5\n', frame:to_csv())
    assert.same({ "2019", "2020" }, parse("2019,2020\n1.5,2\n3,4\n"):names())
  end)

  it("is read if anything else shows it to be one", function()
    assert.same({ "y", "400", "402" }, parse("y,400,402\n1,2,3\n"):names())
    assert.same({ "0", "1" }, parse(",0,1\n0,1.5,2\n1,3,4\n"):names())
    assert.same({ "5%", "95%" }, parse("5%,95%\n1.5,2\n"):names())
    assert.same({ "1", "2" }, parse(varsel.frame { ["1"] = { 3 }, ["2"] = { 4 } }:to_csv()):names())
  end)

  it("otherwise needs the user's word", function()
    local content = "plot,10,20\na,1.5,2\nb,3,4\n"
    refused(content, "header = true")
    assert.same({ 2, 4 }, cells(content, "20", { header = true }))
  end)
end)

describe("the lines above a table", function()
  it("are counted, and named in print", function()
    local frame = parse "Trial 7\n\nSource: A\n\ny,x\n1,2\n"
    assert.equal(3, frame:skipped())
    assert.matches("Skipped lines 1 to 3 ", tostring(frame:head():drop "x"))
    assert.equal(0, parse("\n\ny,x\n1,2\n"):skipped())
  end)

  it("are never data", function()
    local wider = "y,x,z\n" .. ("1,2,3\n"):rep(5)
    refused("y,x\n1,2\n3,4\n" .. wider, "text:4:", "line 2", "skip = 3")
    refused("y,x\na,b\n" .. wider, "text:3:", "line 2")
    refused("site,n\nnorth,1\nsouth,2\n\n" .. wider, "text:5:", "line 3")
    refused("n\n1\n2\n" .. wider, "text:4:", "line 3")
    refused("bob,,3,\nname,y,x,z\n" .. ("al,1,2,3\n"):rep(5), "text:2:", "line 1")
    refused("1,2\n" .. wider, "text:2:", "line 1")
    refused("y,x,z,w\n1,2,3,4\n" .. wider, "text:3:", "line 2")
    refused("a,b,,,\n1,2,,,\n3,4,,,\nv,w,x,y,z\n1,2,3,4,5\n", "text:4:", "line 2")
    refused("y,x\n" .. ("1,2\n"):rep(9) .. wider, "text:11:", "3 cells")
    refused("name\nSmith, J\nDoe, A\n", "text:2:", "quotes", "skip")
  end)

  it("hold no data in any join of two tables", function()
    local rng = varsel.rng(13)
    local function new_table(width, rows)
      local lines = {}
      for i = 0, rows do
        local row = {}
        for j = 1, width do
          row[j] = i == 0 and "c" .. j or j % 3 == 0 and "level" .. rng:integer(1, 3) or rng:integer(1, 99)
        end
        lines[i + 1] = table.concat(row, ",") .. "\n"
      end
      return table.concat(lines)
    end
    for _ = 1, 100 do
      local width = rng:integer(2, 6)
      local first = new_table(width, rng:integer(1, 40)) .. ("\n"):rep(rng:integer(0, 1))
      local second = new_table(width + rng:integer(1, 8), rng:integer(1, 80))
      assert.is_false((pcall(parse, first .. second)))
      assert.is_false((pcall(parse, second .. first)))
    end
  end)

  it("go by skip, whatever they hold and however they end", function()
    for _, ending in ipairs { "\n", "\r\n", "\r" } do
      local content = (('1,2 "\n'):rep(20001) .. "y,x\n1,7\n2,8\n3,9x\n"):gsub("\n", ending)
      local frame = parse(content, { skip = 20001 })
      assert.equal(20001, frame:skipped())
      assert.same({ 1, 2, 3 }, frame:column "y")
      fails(function()
        frame:column "x"
      end, "text:20005:")
    end
    fails(function()
      parse("y\n1\n", { skip = 2 })
    end, "skip = 2")
  end)
end)

describe("a row that is no observation", function()
  it("is named if it repeats the header or holds units", function()
    unusable("y,x\n1,2\n3,4\ny,x\n5,6\n", "y", "text:4:", "repeats the header")
    unusable("y,x\nkg,cm\n1,2\n3,4\n", "y", "text:2:", "units")
  end)

  it("is kept, but is an error to use, if it holds totals", function()
    local content = "site,y,mean\na,1.5,2\nb,-7,4\nTotal,-5.5,3\n"
    unusable(content, "mean", "text:4:", "totals")
    local frame = parse(content)
    assert.equal(content, frame:to_csv())
    assert.same({ 1.5, -7 }, frame:head(#frame - 1):column "y")
    assert.same({ 1, 2, 4 }, cells("kind,y\nfree,1\nbound,2\ntotal,4\n", "y"))
  end)
end)

describe("spaces", function()
  it("do not split a single column", function()
    assert.same({ "New York", "San Jose" }, cells("home town\nNew York\nSan Jose\n", "home town"))
    assert.same({ "Plot 1", "Plot 2" }, cells("site\nPlot 1\nPlot 2\n", "site"))
    assert.same({ 1249.5, 2300 }, cells("cost\n1 249,5\n2 300\n", "cost"))
    local written = varsel.frame { ["the site"] = { "Plot 1", "Plot 2" } }:to_csv()
    assert.same({ "the site" }, parse(written):names())
  end)

  it("split aligned words, and R's tables", function()
    assert.same({ 7, 10 }, parse("      y  x\n7   1.5  2\n10 12.0  3\n"):row_labels())
    assert.same({ "b", "dd" }, cells("g   h\na   b\ncc  dd\n", "h"))
    assert.same({ 2.5, 3 }, cells('"x"\n"u" 2.5\n"v" 3\n', "x"))
  end)

  it("never shift a row's cells", function()
    refused("y  town    x\n1  Rome    2\n3  New York  4\n5  Oslo    6\n", "text:3:", "quotes")
    refused("y  x  z\n1  2  3\n4     6\n7  8  9\n", "text:3:", "NA")
    refused("y   town      x\n12  New York  3\n15  San Jose  4\n", "text:2:", "quotes")
    refused("land y\nLand A 1.5\nLand B 2.5\n", "text:2:", "3 cells")
    refused("y\tx\n1.5\t2\t3\n2.5\t4\t5\n", "text:2:", "3 cells")
  end)
end)

describe("grouped digits", function()
  it("are read in each style", function()
    for _, pair in ipairs {
      { "1,249.42", "-1,234,567" }, { "1.249,42", "-1.234.567" }, { "1 249,42", "-1 234 567" },
      { "1\u{A0}249.42", "-1\u{202F}234\u{202F}567" }, { "1'249.42", "-1\u{2019}234\u{2019}567" },
      { "1,249.42", "-12,34,567" },
    } do
      assert.same({ 1249.42, -1234567, 12 }, cells(("y;x\n1;%s\n2;%s\n3;12\n"):format(pair[1], pair[2]), "x"))
    end
  end)

  it("are told from a fraction by the rest of the file, or by the user", function()
    assert.same({ 1234, 567 }, cells('y,x\n1.5,"1,234"\n2,567\n', "x"))
    assert.same({ 1234, 567 }, cells("y;x\n1,5;1.234\n2;567\n", "x"))
    assert.same({ 1234, 1234567 }, cells("y;x\n1;1,234\n2;1,234,567\n", "x"))
    assert.same({ 1234, 5678 }, cells('y,x\n1,"1,234"\n2,"5,678"\n', "x", { decimal = "." }))
    unusable('y,x,g\n1,"1,234",1.5\n2,"5,678",a\n3,9,b\n', "x", "decimal", "thousands")
  end)

  it("must be grouped rightly", function()
    for _, cell in ipairs { "1,24.5", "1234,567.5", "0,123.5", "1,234 567", "1,2345.5", "1,234.5.6", "1,234," } do
      unusable(("y;x\n1.5;7\n2.5;%s\n3.5;8\n"):format(cell), "x", cell)
    end
  end)

  it("are not dates, versions or addresses", function()
    for _, words in ipairs { { "01.02.2024", "3.11.2024" }, { "1.2.3", "1.10.0" }, { "10.0.0.1", "10.0.0.2" } } do
      assert.same(words, cells(("y;x\n1;%s\n2;%s\n"):format(words[1], words[2]), "x"))
    end
  end)
end)

describe("a mark for a gap", function()
  local MARKS = { "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", ".", "..", "?" }

  it("is missing among numbers and among words", function()
    for _, mark in ipairs(MARKS) do
      local content = ("x,g\n1,a\n%s,%s\n"):format(mark, mark)
      assert.same({ 1, false }, cells(content, "x"))
      assert.same({ "a", false }, cells(content, "g"))
    end
  end)

  it("is missing among numbers in any letter case, and in quotes", function()
    assert.same({ 1, false, false, false, false }, cells('x\n1\nNa\n"NA"\nnull\nNAN\n', "x"))
  end)

  it("is a level in another letter case, or in quotes", function()
    assert.same({ "K", "Na", "Nan", "null", false }, cells("g\nK\nNa\nNan\nnull\nNA\n", "g"))
    assert.same({ 'ab"c', false, "ZA", "NA", false }, cells('g\n"ab""c"\nNA\n"ZA"\n"NA"\nNA', "g"))
    assert.same({ "ZA", "NA", false }, cells('"g","x"\n"ZA","1"\n"NA","2"\n"?","3"\n', "g"))
    assert.same({ "ZA", false }, cells('g\n"ZA"\n"NA"\n', "g", { na = "NA" }))
  end)

  it("comes back as a level from a written file", function()
    assert.same(MARKS, cells(varsel.frame { g = MARKS }:to_csv(), "g"))
  end)

  it("is ordinary text under na = {}", function()
    assert.same(MARKS, cells("g\n" .. table.concat(MARKS, "\n"), "g", { na = {} }))
    assert.same({ 1, false }, cells("x\n1\nNaN\n", "x", { na = {} }))
  end)

  it("fills a column that is numeric and all missing, as empty cells do", function()
    local content = "y,notes,more\n1,,n/a\n2,,\n"
    assert.same({ false, false }, cells(content, "notes"))
    assert.same({ false, false }, cells(content, "more"))
    assert.is_nil(parse(content):levels "more")
  end)
end)

describe("row labels", function()
  local content = "rownames,y,x\nAnn,3,1\nBo,1,2\nCy,2,4\nDi,5,3\n"

  it("follow their rows", function()
    local frame = parse(content):sort("y"):filter(function(row)
      return row.x > 1
    end)
    frame = varsel.frame(frame:with("z", { 1, 2, 3 }):drop "x"):take { 3, 1, 1 }:head(2)
    assert.same({ "Di", "Bo" }, frame:row_labels())
    assert.is_nil(parse("y\n1\n"):row_labels())
  end)

  it("are no column, unless the user wants one", function()
    local frame = parse(content)
    assert.same({ "y", "x" }, frame:drop("rownames"):names())
    fails(function()
      frame:column "rownames"
    end, "row_labels = false")
    fails(function()
      varsel.select { data = frame, formula = "y ~ . - rownames" }
    end, "row_labels = false")
    assert.same({ "rownames", "y", "x" }, parse(content, { row_labels = false }):names())
    assert.same({ "rownames", "y", "x" }, parse(content, { categorical = "rownames" }):names())
    assert.same({ 7 }, cells(",y\n7,1\n", "rownames", { row_labels = false }))
  end)
end)

describe("a quote after a backslash", function()
  it("is part of the text between spaces, as write.table has it", function()
    local content = [[
"y" "the \"size\""
"1" 1.5 "5\" disk"
"2" 2.5 "a \"b\" c"
"3" 2.0 "3\""
"4" 4.0 "C:\data"
]]
    for _, options in ipairs { {}, { separator = " " } } do
      assert.same({ '5" disk', 'a "b" c', '3"', "C:\\data" }, cells(content, 'the "size"', options))
    end
  end)

  it("is found wherever the input is cut into buffers", function()
    local row = '1 "\\""\n'
    for padding = 1, #row do
      local frame = parse('"y" "g"\n' .. ("1"):rep(padding) .. ' "\\""\n' .. row:rep(40000))
      assert.same({ '"' }, frame:levels "g")
      assert.equal(40001, #frame)
    end
  end)

  it("ends a cell between commas, as in any CSV file", function()
    assert.same({ "C:\\", "D:\\" }, cells('y,folder\n1,"C:\\"\n2,"D:\\"\n', "folder"))
    refused('"y","g"\n1,"5\\" disk"\n2,"b"\n', "text:2:", 'qmethod = "double"')
  end)
end)
