-- What a resolved coefficient prior can do. No other folder asks which kind it is.

---@class varsel.CoefPriorAbilities
---@field scores_by_r2 boolean its Bayes factor needs only a model's R2 and rank, and not the columns themselves
---@field bounds_subtrees boolean the exact search can prune
---@field is_quick boolean a model costs so little that a sampler can score all its neighbours at each move
---@field scores_wide_models boolean even those that leave no residual degree of freedom
---@field learns_g boolean the data have a say in g
---@field draws_slopes boolean it is a distribution of the slopes, and not only a way to score models

---@param differences table<string, boolean> from a mixture of g-priors
---@return varsel.CoefPriorAbilities
local function like_a_mixture(differences)
  local abilities = {
    scores_by_r2 = true, bounds_subtrees = true, is_quick = true, scores_wide_models = false,
    learns_g = true, draws_slopes = true,
  }
  for name, value in pairs(differences) do
    abilities[name] = value
  end
  return abilities
end

local OF_MIXTURES = like_a_mixture {}

local OF_KIND = {
  fixed = like_a_mixture { learns_g = false },
  empirical_bayes = like_a_mixture { draws_slopes = false },
  criterion = like_a_mixture { learns_g = false, draws_slopes = false },
  fbf = like_a_mixture { scores_by_r2 = false, bounds_subtrees = false, is_quick = false, scores_wide_models = true },
}

---@param prior varsel.ResolvedCoefPrior
---@return varsel.CoefPriorAbilities
return function(prior)
  return OF_KIND[prior.kind] or OF_MIXTURES
end
