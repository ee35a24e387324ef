rockspec_format = "3.0"
package = "varsel"
version = "0.1.0-1"

-- `make rock` writes this archive and packs it. `luarocks make` builds the checkout instead.
source = { url = "varsel-0.1.0.tar.gz" }

description = {
  summary = "Bayesian variable selection and model averaging for linear regression",
  detailed = [[
    Scores every subset of a regression's terms, or samples them when there are too many, under
    Villa and Lee's loss-based model prior or the classical ones. Needs LAPACKE, OpenBLAS, libcsv,
    Random123 and xxHash; on Debian: liblapacke-dev libopenblas-dev libcsv-dev librandom123-dev
    libxxhash-dev.
  ]],
  license = "MIT",
  labels = { "statistics", "math" },
}

supported_platforms = { "linux" }

-- The Makefile looks for the C libraries, and names the package of a missing one. LuaRocks's own
-- search misses headers in multiarch folders, such as cblas.h.
dependencies = { "lua >= 5.4, < 5.5" }

build = {
  type = "make",
  build_target = "rock-build",
  install_target = "rock-install",
  variables = { BUILD = "build/rock" },
  build_variables = { CFLAGS = "$(CFLAGS)", LUA = "$(LUA)", LUA_CFLAGS = "-I$(LUA_INCDIR)" },
  install_variables = { ROCK_LIBDIR = "$(LIBDIR)", ROCK_DIR = "$(PREFIX)" },
  copy_directories = { "docs", "examples" },
}
