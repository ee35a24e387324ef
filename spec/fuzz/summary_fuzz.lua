-- Any two CSV files, parted by "|", are refused or make a summary; and its terms have probabilities.

local varsel = require "varsel"

local BUILDERS = {
  function(try, vector, matrix)
    return try(varsel.summary.z_scores, { z = vector, correlation = matrix, n = 500 })
  end,
  function(try, vector, matrix)
    return try(varsel.summary.z_scores, { z = vector, correlation = matrix, n = 5000, panel = 100 })
  end,
  function(try, vector, matrix)
    return try(varsel.summary.cross_products, { xty = vector, xtx = matrix, yty = 400, n = 50 })
  end,
  function(try, vector, matrix)
    return try(varsel.summary.estimates, { estimate = vector, covariance = matrix, n = 50 })
  end,
}

return {
  seeds = {
    "id,z\nb,5.87\na,6.31\nc,1.12\n|,a,b,c\na,1,0.948,0.205\nb,0.948,1,0.231\nc,0.205,0.231,1\n",
    "a,b\n3,-3\n|a,b\n1,-1\n-1,1\n",
    '"","x"\n"1",2\n"2",1e-3\n|"","V1","V2"\n"1",1,0.5\n"2",0.5,1\n',
    "id;z\nconst;9\nb;0,5\n|;const;b\nconst;4;0\nb;0;1e300\n",
  },
  run = function(bytes, try)
    local first, second = bytes:match "^([^|]*)|(.*)$"
    local vector = first and try(varsel.parse_csv, first)
    local matrix = vector and try(varsel.parse_csv, second)
    local summary = matrix and BUILDERS[#bytes % #BUILDERS + 1](try, vector, matrix)
    local fit = summary and try(varsel.select, { summary = summary, coef_prior = varsel.coef_prior.bic() })
    for term, probability in pairs(fit and fit:inclusion() or {}) do
      assert(probability >= 0 and probability <= 1 + 1e-9, term)
    end
  end,
}
