rockspec_format = "3.0"
package = "varsel"
version = "0.2.0-1"

-- The source is the checkout in which LuaRocks runs. LuaRocks wants a file, and builds in `dir`, which
-- starts at that file's folder. `make rock` and `make rockspec` put a git URL on this line.
source = { url = "file://lua/varsel/version.lua", dir = "../.." }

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

dependencies = { "lua >= 5.4, < 5.6" }

-- These name no file to look for, since LuaRocks's search misses headers in multiarch folders, such as
-- cblas.h. The Makefile looks, and names the package of a missing one.
external_dependencies = { LAPACKE = {}, OPENBLAS = {}, CSV = {}, RANDOM123 = {}, XXHASH = {} }

build = {
  type = "make",
  build_target = "rock-build",
  install_target = "rock-install",
  build_variables = {
    CFLAGS = "$(CFLAGS)",
    LIBFLAG = "$(LIBFLAG)",
    LUA = "$(LUA)",
    LUA_CFLAGS = "-I'$(LUA_INCDIR)'",
    -- Under their own names these would hide the environment's, even when empty.
    ROCK_CPPFLAGS = "$(CPPFLAGS)",
    ROCK_LDFLAGS = "$(LDFLAGS)",
    ROCK_LIBS = "$(LIBS)",
    LAPACKE_DIR = "$(LAPACKE_DIR)",
    LAPACKE_INCDIR = "$(LAPACKE_INCDIR)",
    LAPACKE_LIBDIR = "$(LAPACKE_LIBDIR)",
    OPENBLAS_DIR = "$(OPENBLAS_DIR)",
    OPENBLAS_INCDIR = "$(OPENBLAS_INCDIR)",
    OPENBLAS_LIBDIR = "$(OPENBLAS_LIBDIR)",
    CSV_DIR = "$(CSV_DIR)",
    CSV_INCDIR = "$(CSV_INCDIR)",
    CSV_LIBDIR = "$(CSV_LIBDIR)",
    RANDOM123_INCDIR = "$(RANDOM123_INCDIR)",
    XXHASH_INCDIR = "$(XXHASH_INCDIR)",
  },
  install_variables = { ROCK_LIBDIR = "$(LIBDIR)", ROCK_DIR = "$(PREFIX)" },
  copy_directories = { "docs", "examples" },
}
