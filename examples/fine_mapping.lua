-- Fine-mapping: which of 1,000 correlated variants move a trait? The genotypes are simulated, so the truth is known.
-- Usage, from the repository's root: lua5.4 examples/fine_mapping.lua docs/credible-sets.svg

local varsel = require "varsel"

local PEOPLE, VARIANTS = 800, 1000
local EFFECTS = { { variant = 212, size = 0.45 }, { variant = 260, size = -0.4 }, { variant = 731, size = 0.35 } }

local rng = varsel.rng(1)

-- Each allele is nearly always the same as the one before it, so neighbouring variants are much alike.
local function chromosome()
  local alleles = {}
  for variant = 1, VARIANTS do
    if variant % 40 == 1 or rng:uniform() < 0.01 then
      alleles[variant] = rng:uniform() < 0.3 and 1 or 0
    else
      alleles[variant] = alleles[variant - 1]
    end
  end
  return alleles
end

local names = {}
for variant = 1, VARIANTS do
  names[variant] = "v" .. variant
end

local genotypes, trait = {}, {}
for person = 1, PEOPLE do
  local counts = chromosome()
  for variant, allele in ipairs(chromosome()) do
    counts[variant] = counts[variant] + allele
  end
  genotypes[person] = counts
  trait[person] = rng:normal()
  for _, effect in ipairs(EFFECTS) do
    trait[person] = trait[person] + effect.size * counts[effect.variant]
  end
end

local fit = varsel.select {
  x = genotypes,
  y = trait,
  names = names,
  model_prior = varsel.model_prior.loss(),
  search = varsel.search.tempered { precision = 0.01 },
}
print(fit)

local sets = fit:credible_sets()
print()
for _, effect in ipairs(EFFECTS) do
  local name = names[effect.variant]
  local own = sets:filter(function(member)
    return member.term == name
  end)
  local place = #own > 0 and ("set %d"):format(own:row(1).set) or "no set"
  print(("The true signal %s has inclusion %.2f, and is in %s."):format(name, fit:inclusion()[name], place))
end

local path = arg[1] or "fine_mapping.svg"
fit:plot("credible_sets"):save(path)
print("Wrote " .. path)
