---@meta
-- Types of csrc/binding/ensemble.c and estimate.c.

---@class varsel.core
local core = {}

---A posterior over the slopes, ready to answer questions (csrc/posterior/estimate/ensemble.h).
---@class varsel.Ensemble

---@param problem varsel.Problem
---@param average varsel.Average without a covariance, the moments are the sample's
---@param seed integer
---@param run varsel.RunOptions
---@return varsel.Ensemble
---@return varsel.Vector slopes their mean, in z's units
---@return number alpha the mean of the negative binomial's 1 / theta; otherwise 0
function core.ensemble(problem, average, seed, run) end

---@param problem varsel.Problem
---@param average varsel.Average
---@param request { count: integer, seed: integer }
---@param run varsel.RunOptions
---@return varsel.Matrix coefficients a row for each draw: the intercept, the fixed columns, the candidates
---@return varsel.Vector dispersions the errors' variance, or the negative binomial's 1 / theta
---@return integer[] models places in average.sample
function core.draw_posterior(problem, average, request, run) end

---@param problem varsel.Problem
---@param average varsel.Average
---@param slopes varsel.Vector
---@param run varsel.RunOptions
---@return integer[] terms
function core.nearest_model(problem, average, slopes, run) end

---@param problem varsel.Problem
---@param average varsel.Average
---@param terms integer[]
---@return varsel.Matrix both
---@return varsel.Matrix only the row's term
---@return varsel.Matrix neither
function core.count_pairs(problem, average, terms) end

---@param problem varsel.Problem
---@param ensemble varsel.Ensemble
---@param request { inclusion: varsel.Vector, standardise: boolean, level: number }
---@param run varsel.RunOptions
---@return table<string, varsel.Vector> columns of fit:coef(), from `mean` on
function core.coefficients(problem, ensemble, request, run) end

---@param problem varsel.Problem
---@param ensemble varsel.Ensemble
---@param request { inclusion: varsel.Vector, standardise: boolean, index: integer, points: integer }
---@param run varsel.RunOptions
---@return { zero: number, x: varsel.Vector, density: varsel.Vector }
function core.coefficient_density(problem, ensemble, request, run) end

---@param problem varsel.Problem
---@param ensemble varsel.Ensemble
---@param request varsel.PredictRequest|{ link: "identity"|"logit"|"log" }
---@param run varsel.RunOptions
---@return table<string, varsel.Vector> columns `mean`, and `sd`, `lower` and `upper`, or `log_density`;
---under a link, `link` is the linear predictor's mean
function core.predict(problem, ensemble, request, run) end

---@param problem varsel.Problem
---@param ensemble varsel.Ensemble
---@param request { follow_up: varsel.Replay } in the order of core.order_by_risk
---@param run varsel.RunOptions
---@return varsel.Vector expected by row
function core.expected_events(problem, ensemble, request, run) end

---@class varsel.CurveRequest
---@field follow_up varsel.Replay
---@field rows varsel.Replay
---@field stratum varsel.Vector of each of `rows`: the follow-up's, or 0 without strata; NaN for a row with no curve
---@field times varsel.Vector
---@field level number

---@param problem varsel.Problem
---@param ensemble varsel.Ensemble
---@param request varsel.CurveRequest
---@param run varsel.RunOptions
---@return table<string, varsel.Vector> columns of fit:survival()
function core.survival_curves(problem, ensemble, request, run) end
