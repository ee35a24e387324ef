-- What the papers' scripts share: their arguments, and the model priors and tables of Villa and Lee.
-- Usage of each: lua5.4 SCRIPT.lua [FOLDER] [--small] [--threads=N] [--data=PATH]

local varsel = require "varsel"
local model_prior = varsel.model_prior

local common = { folder = "." }

for _, argument in ipairs(arg) do
  local name, value = argument:match "^%-%-(%a+)=(.+)$"
  if argument == "--small" then
    common.small = true
  elseif name == "threads" then
    varsel.limits { max_threads = tonumber(value) or value }
  elseif name == "data" then
    common.data = value
  else
    assert(argument:sub(1, 1) ~= "-", "the arguments are [FOLDER] [--small] [--threads=N] [--data=PATH]")
    common.folder = argument
  end
end

function common.show(title, frame)
  print(("%s\n\n%s\n"):format(title, frame))
end

-- A frame from rows that are lists, with its numbers rounded for printing.
function common.tabulate(names, rows)
  local records = {}
  for i, row in ipairs(rows) do
    records[i] = {}
    for j, value in ipairs(row) do
      records[i][names[j]] = type(value) == "number" and math.floor(1000 * value + 0.5) / 1000 or value
    end
  end
  return varsel.frame(records, { names = names })
end

function common.save(name, figure)
  local path = common.folder .. "/" .. name .. ".svg"
  figure:save(path)
  print("Saved " .. path)
end

-- The paper's hierarchical results give each model the probability P(k) of its whole size. A size
-- then has C(d, k) P(k), where eq. 18 gives it P(k).
function common.as_printed(prior)
  return model_prior.by_size {
    log_weight = function(k, d)
      return prior:log_mass(k, d) + 2 * varsel.special.log_choose(d, k)
    end,
  }
end

common.priors = {
  { label = "Scott-Berger", prior = model_prior.scott_berger() },
  { label = "c = 1.2785", prior = model_prior.loss { c = "max_loss" } },
  { label = "c = log d", prior = model_prior.loss { c = "log_d" } },
  { label = "GB eq. 18", prior = model_prior.generalised_beta() },
  { label = "GB as printed", prior = common.as_printed(model_prior.generalised_beta()) },
}

-- The paper's two tables for a data set: the size of the model under each prior, and the inclusion
-- probabilities of `terms`. Gives the fits, in the order of the priors.
function common.show_tables(fit, terms, size_title, inclusion_title)
  local fits, sizes, inclusions = {}, {}, {}
  for i, entry in ipairs(common.priors) do
    fits[i] = fit:with { model_prior = entry.prior }
    local size, best, inclusion = fits[i]:size(), fits[i]:best(), fits[i]:inclusion()
    sizes[i] = {
      entry.label, size.mean, size.median, size.sd, size.lower, size.upper, #best.terms, #fits[i]:median_model().terms,
    }
    inclusions[i] = { entry.label, best.probability }
    for j, term in ipairs(terms) do
      inclusions[i][j + 2] = inclusion[term]
    end
  end
  common.show(size_title, common.tabulate({ "prior", "mean", "median", "sd", "lower", "upper", "HPM", "MPM" }, sizes))
  common.show(inclusion_title, common.tabulate({ "prior", "P(HPM)", table.unpack(terms) }, inclusions))
  return fits
end

-- The posterior of the number of terms, in a panel for each prior.
function common.plot_sizes(fits, largest)
  local rows = {}
  for i, fit in ipairs(fits) do
    local pmf = fit:size().pmf
    for k = 0, largest do
      table.insert(rows, { prior = common.priors[i].label, size = k, probability = pmf[k] })
    end
  end
  return varsel.plot {
    data = varsel.frame(rows), kind = "bars", x = "size", y = "probability", panel = "prior",
    x_label = "Number of terms", y_label = "Posterior probability",
  }
end

return common
