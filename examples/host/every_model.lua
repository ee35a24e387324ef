-- A script for kiln.c that scores all 2^36 models: long enough to watch, and to cancel with Ctrl-C.

local fit = varsel.select {
  x = sensors,
  y = strength,
  search = varsel.search.exact { tolerance = 0 },
  progress = show_progress,
}

local terms, by_name, inclusion = fit:terms(), fit:inclusion(), {}
for j, term in ipairs(terms) do
  inclusion[j] = by_name[term]
end
return varsel.frame { sensor = terms, inclusion = inclusion }
