-- FBF per model on one thread, beside one call of LAPACK's dgesvd for the singular values alone.

local harness = require "spec.bench.harness"
local varsel = require "varsel"

local PROGRAM = package.searchpath("varsel", package.cpath):gsub("varsel%.so$", "bench_fbf")

local function lapack_and_ours(rows, columns, k, batch)
  local command = ("OPENBLAS_NUM_THREADS=1 '%s' %d %d %d %d"):format(PROGRAM, rows, columns, k, batch)
  local pipe <close> = assert(io.popen(command))
  return pipe:read("n", "n")
end

local function row(label, ours, lapack)
  harness.row(label, harness.duration(ours), "dgesvd " .. harness.duration(lapack), lapack / ours)
end

local function search(n, d, instruction_set)
  local beta = {}
  for j = 1, d do
    beta[j] = j % 4 == 0 and 0.5 or 0
  end
  local data = varsel.simulate { n = n, d = d, correlation = 0.5, beta = beta, rng = varsel.rng(1) }.data
  return harness.seconds(function()
    varsel.select {
      data = data, formula = "y ~ .", coef_prior = varsel.coef_prior.fbf(), model_prior = varsel.model_prior.uniform(),
      search = varsel.search.exact(), threads = 1, instruction_set = instruction_set, progress = false,
    }
  end, 3, os.clock) / 2 ^ d
end

harness.heading "FBF, exact search: all of select, per model"
local on_triangle = lapack_and_ours(19, 18, 0, 8)
for _, instruction_set in ipairs(varsel.instruction_sets()) do
  row("d = 18, n = 200, " .. instruction_set, search(200, 18, instruction_set), on_triangle)
end
row("d = 12, n = 200", search(200, 12), (lapack_and_ours(13, 12, 0, 8)))
row("d = 22, n = 200", search(200, 22), (lapack_and_ours(23, 22, 0, 8)))
row("d = 18, n = 9: most models are saturated", search(9, 18), (lapack_and_ours(8, 18, 0, 8)))

harness.heading "FBF, a sampler's proposals: n = 50, d = 200"
for _, case in ipairs { { 5, 1 }, { 5, 8 }, { 20, 1 }, { 20, 8 }, { 60, 8 } } do
  local lapack, ours = lapack_and_ours(49, 200, case[1], case[2])
  row(("%d columns, %d at a time"):format(case[1], case[2]), ours, lapack)
end
