-- `varsel.select`, and the files that hold each method of its result. Higher folders add a few more (../init.lua).

local build = require "varsel.fit.build"
local fits = require "varsel.fit.class"
local frames = require "varsel.frame.class"
local labels = require "varsel.fit.labels"
local object = require "varsel.object"

object.load_on_use(fits.Fit, {
  ["varsel.fit.answers"] = { "terms", "inclusion", "inclusion_error", "size", "size_table", "diagnostics" },
  ["varsel.fit.models"] = { "best", "median_model", "model", "top" },
  ["varsel.fit.prior"] = { "prior" },
  ["varsel.fit.coef"] = { "coef", "density", "draws" },
  ["varsel.fit.predict"] = { "predict" },
  ["varsel.fit.residuals"] = { "residuals" },
  ["varsel.fit.survival"] = { "survival" },
  ["varsel.fit.score"] = { "score", "cross_validate" },
  ["varsel.fit.jointness"] = { "jointness" },
  ["varsel.fit.credible"] = { "credible_sets" },
  ["varsel.fit.compare"] = { "with", "compare", "sensitivity" },
  ["varsel.fit.summary"] = { "__tostring" },
})

---Every frame that a method returns carries the fit's doubts and labels, and spares the file of its data.
---@param self varsel.Fit
---@param result any
function fits.class.finish(self, result)
  local frame = frames.class.test(result)
  if frame then
    frame.spared_file = fits.data_file(self)
    labels.attach(self, frame)
    require("varsel.fit.doubts").attach(self, result)
  end
end

---Finds the posterior over the models that can be made from the candidate terms.
---@param options varsel.SelectOptions
---@return varsel.Fit
return function(options)
  return fits.class.seal(build.fit(options))
end
