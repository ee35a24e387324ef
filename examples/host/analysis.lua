-- An analyst's script for kiln.c, which gives it varsel, sensors, strength and show_progress.

local names = {}
for j = 1, sensors:shape().columns do
  names[j] = "sensor " .. j
end

local fit = varsel.select {
  x = sensors,
  y = strength,
  names = names,
  model_prior = varsel.model_prior.loss(),
  search = varsel.search.exact(),
  progress = show_progress,
}

local by_name, inclusion = fit:inclusion(), {}
for j, name in ipairs(names) do
  inclusion[j] = by_name[name]
end
return varsel.frame { sensor = names, inclusion = inclusion }
