-- Turns { n, d, ... } into options for varsel.select: seeded noise of that shape, and a search of
-- every model unless another is given.

local varsel = varsel or require "varsel"

-- Large matrices repeat a run of noise whose length is a prime, so that no two columns are alike.
local function noise(n, d, seed)
  local rng, run = varsel.rng(seed), {}
  for i = 1, math.min(n * d, 10007) do
    run[i] = string.pack("d", rng:normal())
  end
  return varsel.matrix_from_bytes(table.concat(run):rep(n * d // #run + 1):sub(1, 8 * n * d), n, d)
end

return function(options)
  options.x, options.y = noise(options.n, options.d, 1), noise(options.n, 1, 2)
  options.search = options.search or varsel.search.exact { tolerance = 0 }
  options.n, options.d = nil, nil
  return options
end
