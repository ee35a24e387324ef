local varsel = require "varsel"
local fails = require("spec.support").fails

local parse = varsel.parse_csv

local function refused(content, ...)
  fails(function()
    parse(content)
  end, ...)
end

local function with_file(content, action)
  local path = os.tmpname()
  assert(assert(io.open(path, "wb")):write(content)):close()
  local ok, message = pcall(action, path)
  os.remove(path)
  assert(ok, message)
end

describe("a file as people save it", function()
  local saved = {
    ["clean"] = "y,x,g\n1.5,2,a\n-3,NA,b c\n4.25,6,a\n",
    ["no last line end"] = "y,x,g\n1.5,2,a\n-3,,b c\n4.25,6,a",
    ["semicolons"] = "y;x;g\n1.5;2;a\n-3;NA;b c\n4.25;6;a\n",
    ["semicolons and decimal commas"] = "y;x;g\n1,5;2;a\n-3;;b c\n4,25;6;a\n",
    ["tabs"] = "y\tx\tg\n1.5\t2\ta\n-3\t\tb c\n4.25\t6\ta\n",
    ["tabs and decimal commas"] = "y\tx\tg\n1,5\t2\ta\n-3\t\tb c\n4,25\t6\ta\n",
    ["quoted decimal commas"] = 'y,x,g\n"1,5",2,a\n-3,,b c\n"4,25",6,a\n',
    ["a byte order mark and CRLF"] = '\239\187\191"y",x,g\r\n1.5,2,a\r\n-3,NA,b c\r\n4.25,6,a\r\n',
    ["CR"] = "y,x,g\r1.5,2,a\r-3,NA,b c\r4.25,6,a\r",
    ["quotes"] = '"y","x","g"\n"1.5","2","a"\n"-3","","b c"\n" 4.25 ","6","a"\n',
    ["spaces"] = ' y , x ,g \n 1.5 ,\t2, a\n-3, na , "b c" \n4.25\194\160,6,\194\160a\n',
    ["empty rows"] = "\n\ny,x,g\n\n1.5,2,a\n,,\n-3,Na,b c\n  \n4.25,6,a\n,,\n\n",
    ["a title"] = "Trial 7\n\ny,x,g\n1.5,2,a\n-3,NaN,b c\n4.25,6,a\n",
    ["titles with commas"] = "Trial 7, spring\nFrom A, B\ny;x;g\n1,5;2;a\n-3;;b c\n4,25;6;a\n",
    ["a title with the separator"] = "Trial 7, spring\ny,x,g\n1.5,2,a\n-3,,b c\n4.25,6,a\n",
    ["a title as wide as the table"] = "Trial 7, spring, 2024\n\ny,x,g\n1.5,2,a\n-3,,b c\n4.25,6,a\n",
    ["a padded title"] = "Trial 7,,\n,,\ny,x,g\n1.5,2,a\n-3,,b c\n4.25,6,a\n",
    ["Excel's sep= line"] = "sep=;\ny;x;g\n1,5;2;a\n-3;;b c\n4,25;6;a\n",
    ["write.csv's row names"] = '"","y","x","g"\n"1",1.5,2,"a"\n"2",-3,NA,"b c"\n"3",4.25,6,"a"\n',
    ["write.table's row names"] = '"y"\t"x"\t"g"\n"1"\t1.5\t2\t"a"\n"2"\t-3\tNA\t"b c"\n"3"\t4.25\t6\t"a"\n',
    ["pandas' index"] = ",y,x,g\n0,1.5,2.0,a\n1,-3.0,,b c\n2,4.25,6.0,a\n",
    ["pandas' index, saved twice"] = "Unnamed: 0,y,x,g\n0,1.5,2.0,a\n1,-3.0,,b c\n2,4.25,6.0,a\n",
    ["a separator after each line"] = "y,x,g,\n1.5,2,a,\n-3,,b c,\n4.25,6,a,\n",
    ["a separator after each row"] = "y,x,g\n1.5,2,a,\n-3,,b c,\n4.25,6,a,\n",
    ["a column of rownames"] = "rownames,y,x,g\n1,1.5,2,a\n2,-3,,b c\n3,4.25,6,a\n",
    ["a column of row.names"] = "Row.names,y,x,g\nu,1.5,2,a\nv,-3,,b c\nw,4.25,6,a\n",
    ["two row counters"] = ",Unnamed: 0,y,x,g\n0,7,1.5,2.0,a\n1,8,-3.0,,b c\n2,9,4.25,6.0,a\n",
    ["write.table's defaults"] = '"y" "x" "g"\n"1" 1.5 2 "a"\n"2" -3 NA "b c"\n"3" 4.25 6 "a"\n',
    ["write.table's decimal commas"] = '"y" "x" "g"\n"1" 1,5 2 "a"\n"2" -3 NA "b c"\n"3" 4,25 6 "a"\n',
    ["write.table's bare row names"] = "y\tx\tg\n85\t1.5\t2\ta\n7\t-3\tNA\tb c\n86\t4.25\t6\ta\n",
    ["aligned columns"] = '    y   x  g \r\n 1.50   2  a\r\n   \r\n-3.00   .  "b c"  \r\n 4.25   6  a',
    ["aligned columns under a title"] = 'The trial of last spring\ny    x g\n1.5  2 a\n-3   ? "b c"\n4.25 6 a\n',
    ["bars"] = "y|x|g\n1.5|2|a\n-3||b c\n4.25|6|a\n",
    ["a wide title above another"] = "Trial 7, spring, 2024\nSource: A\n\ny,x,g\n1.5,2,a\n-3,,b c\n4.25,6,a\n",
    ["a title wider than the table"] = "A, B, C, and D\ny,x,g\n1.5,2,a\n-3,,b c\n4.25,6,a\n",
    ["labelled titles"] = "Source,Lab\nYear,2024\nBy,A\n\ny,x,g\n1.5,2,a\n-3,,b c\n4.25,6,a\n",
    ["a title padded past the table"] = "Trial 7,,,,,,\ny,x,g,,,,\n1.5,2,a,,,,\n-3,,b c,,,,\n4.25,6,a,,,,\n",
    ["other spellings"] = "y,x,g\n15E-1,+2.,a\n\226\136\1463,,b c\n.425e+1,006,a\n",
  }
  for name, content in pairs(saved) do
    it("reads the same with " .. name, function()
      local frame = parse(content)
      assert.same({ "y", "x", "g" }, frame:names())
      assert.same({ 1.5, -3, 4.25 }, frame:column "y")
      assert.same({ "a", "b c", "a" }, frame:column "g")
      local x = frame:column "x"
      assert.is_true(x[1] == 2 and x[2] ~= x[2] and x[3] == 6)
    end)
  end

  it("keeps names and levels in any script, with their quotes and line breaks", function()
    local frame = parse '体重,größe\n1,"a ""b"",\nc"\n2,None\n'
    assert.same({ "体重", "größe" }, frame:names())
    assert.same({ 'a "b",\nc', "None" }, frame:column "größe")
  end)

  it("may have one column, or no rows", function()
    assert.same({ 1.5, 2 }, parse("x\n1,5\n2\n"):column "x")
    assert.same({ "a;b", "c", "d" }, parse("x\na;b\nc\nd\n"):column "x")
    assert.same({}, parse("x,y\n"):column "y")
    assert.same({ 2 }, parse(("\n"):rep(70000) .. "x,y\n1,2"):column "y")
  end)

  it("keeps the spelling of numbers that are levels", function()
    assert.same({ "01", "1.0", "a", "b", "a" }, parse("g\n01\n1.0\na\nb\na\n"):column "g")
    assert.same({ "01", "1", "10", "2" }, parse("g\n2\n10\n1\n01\n", { categorical = "g" }):levels "g")
  end)

  it("follows the options", function()
    local frame = parse("x|g\n-999.0|low\n1.234|?\n2|high\n", {
      separator = "|", na = { -999, "?" }, levels = { g = { "low", "high" } },
    })
    assert.equal("x,g\nNA,low\n1.234,NA\n2,high\n", frame:to_csv())
    assert.same({ "low", "high" }, frame:levels "g")
    assert.same({ "NA", "ZA" }, parse("country\nNA\nZA\n", { na = {} }):column "country")
    fails(function()
      parse("g\na\nb\n", { levels = { g = { "a" } } })
    end, '"b"', "levels")
    fails(function()
      parse("race\n1\n", { categorical = "rase" })
    end, 'did you mean "race"')
  end)

  it("is the same across the pieces that threads read", function()
    local lines, x, g = { "x,g" }, {}, {}
    for i = 1, 120000 do
      x[i], g[i] = i / 8, "level\r\n" .. i % 1000
      lines[i + 1] = ('%.3f,"%s"%s'):format(x[i], g[i], i % 7 == 0 and "\r\n," or "")
    end
    local content = table.concat(lines, "\r\n")
    with_file(content, function(path)
      local frame = varsel.read_csv(path)
      assert.is_true(table.concat(x, " ") == table.concat(frame:column "x", " "))
      assert.is_true(table.concat(g) == table.concat(frame:column "g"))
    end)
    refused(content .. "\r\n1,2,3", "text:" .. 2 + 2 * 120000 + 120000 // 7 .. ":")
  end)
end)

describe("a file that cannot be read", function()
  it("is refused with its name, line and cause", function()
    with_file("a,b\n1,2\n\n3\n", function(path)
      fails(function()
        varsel.read_csv(path)
      end, path .. ":4:", "1 cell,", "2 columns")
    end)
    refused("a,b\n1,2\n3,4,5\n6,7\n", "text:3:", "3 cells")
    refused("a,b\n1,2,3\n4,5,6\n", "text:2:", "3 cells")
    refused("a,b\nx,y,z\nx,y,z\n", "text:2:", "3 cells")
    refused("a,b,c\n1,2\n3,4\n", "text:2:", "2 cells")
    refused("Title\na,b,a\n1,2,3\n", "text:2:", "duplicate", '"a"')
    refused("a,,c\n1,2,3\n", "text:1:", "column 2")
    refused("1,2\n3,4\n", "text:1:", "header")
    refused('a,b\n1,"open\n2,3\n', "text:2:", "quote")
    refused('a,b\n1,2\n3,5"\n', "text:3:", "quote")
    refused(" \n", "empty")
    fails(function()
      varsel.read_csv "no/such.csv"
    end, "no/such.csv", "No such file")
  end)

  it("must be UTF-8", function()
    refused("a,b\n1,x\n2,Z\252rich\n", "text:3:", "UTF-8")
    refused("\255\254a\0,\0b\0", "text:1:", "UTF-8")
    refused("a,\239\187", "text:1:", "UTF-8")
    refused("a\0,\0b\0", "UTF-8")
    refused("a\n\237\160\128\n", "text:2:", "UTF-8")
    refused("a\n" .. ("1\n"):rep(50000) .. "\226\130", "text:50002:", "UTF-8")
  end)

  it("is refused past a limit", function()
    refused(("a,"):rep(1100000) .. "a\n", "limit of 1100000 columns")
    refused((("a"):rep(999) .. ","):rep(17000) .. "a\n", "limit of 16777216 bytes for a header")
    refused('a,b\n1,"' .. ("x"):rep(1000100) .. '"\n', "text:2:", "limit of 1000000 bytes")
    refused(("x"):rep(1000100), "limit of 1000000 bytes")
  end)
end)

describe("a numeric column with other cells", function()
  local function unusable(content, ...)
    local frame = parse(content)
    fails(function()
      frame:column "x"
    end, "categorical", ...)
  end

  it("is an error to use, which shows the cell", function()
    unusable("y,x\n1,7.0\n\n2,7.1o\n3,7.2\n", "text:4:", '"7.1o"')
    unusable('y,x\n1.5,"$1,200"\n2,"$3,400"\n', "text:2:", "$1,200")
    unusable("y,x\n1,2.8-\n2,5.0-\n", "text:2:", "2.8-")
    unusable("y;z;x\n1,5;0,5;2.3E+01\n2,5;0,5;4.4E+01\n", "text:2:", "2.3E+01")
    unusable("x\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n" .. ("none\n"):rep(30), "text:12:", "na")
  end)

  it("is not guessed at when a mark may set thousands apart", function()
    unusable('y,x\n1,"1,234"\n2,"5,678"\n', '"1,234"', "decimal")
    unusable("y;x\n1;1.234\n2;567\n", '"1.234"', "decimal")
    unusable("y;x;z\n1,5;1.234;0.5\n2,5;567;2\n", '"1.234"', "thousands")
    assert.same({ 1.234, 567 }, parse("y;x\n1;1.234\n2;567\n", { decimal = "." }):column "x")
    assert.same({ 1.234, 0.567 }, parse("y;x\n1;1.234\n2;0.567\n"):column "x")
  end)

  it("loses nothing, and is numeric once those rows are gone", function()
    local content = "y,x\n1,7\n2,7.1o\n3,7.2\n"
    assert.equal(content, parse(content):to_csv())
    assert.same({ 7, 7.2 }, parse(content):filter(function(row)
      return type(row.x) == "number"
    end):column "x")
  end)
end)

describe("numbers in CSV", function()
  local function agree(expected, actual)
    assert.equal(#expected, #actual)
    for i, x in ipairs(expected) do
      if string.pack("d", x) ~= string.pack("d", actual[i]) then
        error(("value %d: expected %a, got %a"):format(i, x, actual[i]))
      end
    end
  end

  it("round as the C library does", function()
    local rng = varsel.rng(5)
    local cells = {
      "9007199254740993", "9007199254740992.5", "4503599627370497.5", "1e23", "-0.0", "1e999", "1e-999", "0e9999999999",
      "2.2250738585072011e-308", "2.4703282292062328e-324", "1.7976931348623158e308", "18446744073709551616",
      "9007199254740993." .. ("0"):rep(900) .. "1", "0." .. ("0"):rep(40) .. "123", "0.00012345678901234567890",
    }
    for i = #cells + 1, 20000 do
      local digits = (rng:integer(0, 1 << 62) .. rng:integer(0, 999999)):sub(1, rng:integer(1, 22))
      local point = rng:integer(0, #digits)
      cells[i] = digits:sub(1, point) .. "." .. digits:sub(point + 1) .. "e" .. rng:integer(-30, 30)
    end
    local expected = {}
    for i, cell in ipairs(cells) do
      expected[i] = tonumber(cell:find "[.e]" and cell or cell .. ".0")
    end
    agree(expected, parse("x\n" .. table.concat(cells, "\n")):column "x")
  end)

  it("come back from a written file bit for bit", function()
    local rng = varsel.rng(6)
    local x = { -0.0, math.huge, -math.huge, 5e-324, 1.7976931348623157e308 }
    for power = -30, 30 do
      for step = -3, 3 do
        x[#x + 1] = 10.0 ^ power * (1 + step * 2 ^ -53)
      end
    end
    for _ = 1, 5000 do
      x[#x + 1] = rng:normal() * 2.0 ^ rng:integer(-1070, 1020)
      x[#x + 1] = rng:normal() * 10.0 ^ rng:integer(-14, 18)
    end
    with_file("", function(path)
      varsel.frame { x = x }:write_csv(path)
      agree(x, varsel.read_csv(path):column "x")
    end)
  end)

  it("are written briefly", function()
    assert.equal("x\n0.1\n100\n-2.5\n0.30000000000000004\n1e-07\n1e+22\n0.001\n",
      varsel.frame { x = { 0.1, 100, -2.5, 0.1 + 0.2, 1e-7, 1e22, 1e-3 } }:to_csv())
  end)
end)

describe("text in a written file", function()
  it("stays text in a spreadsheet, and reads back as it was", function()
    local cells = { "=1+1", "+a", "-a", "@a", "'=a", "it's", " padded ", 'a,"b"' }
    local written = varsel.frame { ["=name"] = cells }:to_csv()
    assert.equal("'=name\n'=1+1\n'+a\n'-a\n'@a\n''=a\nit's\n\" padded \"\n\"a,\"\"b\"\"\"\n", written)
    assert.same(cells, parse(written):column "=name")
  end)

  it("includes the row labels that were read", function()
    assert.equal(",x\nMazda,1\n", parse('"",x\n"Mazda",1\n'):to_csv())
  end)
end)
