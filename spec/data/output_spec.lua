local varsel = require "varsel"
local fails = require("spec.support").fails

local CSV = "x\n1\n"
local frame = varsel.parse_csv(CSV)

local folder

-- What a shell command prints, run in the spec's own folder.
local function shell(command)
  local pipe <close> = assert(io.popen(("cd %s && { %s; } 2>&1"):format(folder, command)))
  return pipe:read "a"
end

-- The command that runs `code` in an interpreter of its own, where `frame` is as above.
local function script(code)
  return ([[%s -e 'varsel = require "varsel"; frame = varsel.parse_csv "x\n1\n"; %s']]):format(arg[-1], code)
end

describe("writing a file", function()
  before_each(function()
    local pipe <close> = assert(io.popen "mktemp -d")
    folder = pipe:read "l"
  end)

  after_each(function()
    os.execute("rm -r " .. folder)
  end)

  it("adds to what is already open, in order, under any of its names", function()
    local code = [[
      for _, path in ipairs { "/dev/stdout", "/dev/fd/1", "link", "log" } do
        io.write(path, " ")
        frame:write_csv(path)
      end
      frame:write_csv "/dev/fd/5"]]
    shell("echo old >log; echo old >other; ln -s /dev/stdout link; " .. script(code) .. " >>log 5>>other")
    assert.equal(("old\n/dev/stdout @/dev/fd/1 @link @log @"):gsub("@", CSV), shell "cat log")
    assert.equal("old\n" .. CSV, shell "cat other")
  end)

  it("shares its place with print when the shell does not append", function()
    shell(script 'print "before"; frame:write_csv "/dev/stdout"; print "after"' .. " >log")
    assert.equal("before\n" .. CSV .. "after\n", shell "cat log")
  end)

  it("leaves alone a file that is open for reading", function()
    local output = shell("echo old >input; " .. script 'frame:write_csv "/dev/stdin"' .. " <input")
    assert.matches('cannot write "/dev/stdin"', output)
    assert.equal("old\n", shell "cat input")
  end)

  it("keeps the owner and the permissions", function()
    -- Only root can give a file away; for anyone else this checks the permissions.
    local before = shell "echo old >a; chmod 640 a; chown 12345:23456 a 2>&-; stat -c '%u %g %a' a"
    frame:write_csv(folder .. "/a")
    assert.equal(before .. CSV, shell "stat -c '%u %g %a' a; cat a")
  end)

  it("keeps hard links, and leaves no draft", function()
    shell "echo a longer file than the new one >a; ln a b"
    frame:write_csv(folder .. "/a")
    assert.equal(CSV .. CSV .. "a\nb\n", shell "cat a b; ls")
  end)

  it("writes where symbolic links lead, even if nothing is there yet", function()
    shell "mkdir sub; ln -s sub/second first; ln -s ../target sub/second; ln -s loop loop"
    frame:write_csv(folder .. "/first")
    assert.equal("sub/second\n../target\n" .. CSV, shell "readlink first sub/second; cat target")
    fails(function()
      frame:write_csv(folder .. "/loop")
    end, "symbolic links")
  end)

  it("gives an error, not a fatal signal, when a pipe's reader has gone", function()
    local code = [[
      local long = varsel.frame { x = { ("x"):rep(2000000) } }
      local reader <close> = io.popen "true <pipe"
      print(pcall(long.write_csv, long, "pipe"))]]
    assert.matches("^false.*Broken pipe\n$", shell("mkfifo pipe; " .. script(code)))
  end)

  it("keeps the old file whole when the new one does not fit", function()
    local code = [[
      local long = varsel.frame { x = { ("x"):rep(9000) } }
      print(pcall(long.write_csv, long, "a"))]]
    local output = shell("echo old >a; ln a b; ulimit -f 1; " .. script(code) .. "; cat a; ls")
    assert.matches("^false.*File too large\nold\na\nb\n$", output)
  end)

  it("never replaces a fit's data by the fit or its report", function()
    local content = "y,x\n1,2\n3,5\n2,2\n7,9\n4,4\n"
    shell(("printf '%s' >data.csv; ln -s data.csv soft; ln data.csv hard"):format(content))
    local data = varsel.read_csv(folder .. "/soft"):sort("y"):select { "x", "y" }
    local fit = varsel.select { data = data, formula = "y ~ x" }:with { seed = 2 }
    for _, name in ipairs { "data.csv", "./data.csv", "soft", "hard" } do
      for _, method in ipairs { "save", "report" } do
        fails(function()
          fit[method](fit, folder .. "/" .. name)
        end, name, "the data were read from")
      end
    end
    assert.equal(content, shell "cat data.csv")
    assert.is_nil(fit:to_bytes():find(folder, 1, true))
  end)

  it("never replaces the data by a figure or a table of results, but lets a frame be written back", function()
    local path = folder .. "/data.csv"
    shell "printf 'y,x\\n1,2\\n3,5\\n2,2\\n7,9\\n4,4\\n' >data.csv"
    local data = varsel.read_csv(path):filter(function(row) return row.y < 7 end):with("z", { 1, 0, 0, 1 })
    local fit = varsel.select { data = data, formula = "y ~ x" }
    for _, action in ipairs {
      function() fit:plot():save(path) end,
      function() fit:coef():head(1):write_csv(path) end,
      function() fit:score(data).predictions:write_csv(path) end,
      function() fit:cross_validate { folds = 4 }.predictions:write_csv(path) end,
      function() varsel.plot { data = data, x = "x", y = "y" }:save(path) end,
      function() varsel.plot { data = fit:residuals(), x = "fitted", y = "residual" }:save(path) end,
    } do
      fails(action, "the data were read from")
    end
    assert.equal(5, #varsel.read_csv(path))
    data:write_csv(path)
    assert.equal(4, #varsel.read_csv(path))
  end)
end)
