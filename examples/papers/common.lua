-- What the papers' scripts share: their arguments, and the model priors that Villa and Lee compare.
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

return common
