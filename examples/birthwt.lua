-- Factors, controls, interactions and cross-validation: what goes with the weights of 189 newborns?
-- Usage: lua5.4 birthwt.lua

local varsel = require "varsel"
local model_prior = varsel.model_prior

-- The file codes race as 1, 2 and 3. Strings make a factor, which enters or leaves a model whole.
local RACES = { "white", "black", "other" }
local data = varsel.read_csv((arg[0]:gsub("[^/]*$", "data/birthwt.csv", 1)))
data = data:with("race", function(row) return RACES[row.race] end)
data = varsel.frame(data, { levels = { race = RACES } })

-- With the mother's age and weight measured from 23 years and 120 pounds, a main effect is the
-- effect for a typical mother.
local function prepare(mothers)
  return mothers:with("age", function(row) return row.age - 23 end)
    :with("weight", function(row) return math.log(row.lwt / 120) end)
end

-- The column `low` is computed from the response, so the formula names its terms and does not use
-- a dot. The mother's age is a control: it is in every model. An interaction can enter only with
-- both of its parts, which is the default `heredity`.
local fit = varsel.select {
  data = prepare(data),
  formula = "bwt ~ (age + weight + race + smoke)^2 + ptl + ht + ui + ftv",
  always = { "age" },
}
print(fit)

print "\nSlopes in grams, averaged over the models, for columns with an inclusion probability over 0.2:"
print(fit:coef():filter(function(row) return row.inclusion > 0.2 end)
  :select { "column", "inclusion", "mean", "sd", "lower", "upper" })

print "\nPredicted weights, with 95% intervals, for two mothers who differ only in smoking:"
local mothers = varsel.frame {
  age = { 25, 25 }, lwt = { 130, 130 }, race = { "white", "white" }, smoke = { 0, 1 },
  ptl = { 0, 0 }, ht = { 0, 0 }, ui = { 0, 0 }, ftv = { 1, 1 },
}
print(fit:predict(prepare(mothers)):with("smoke", mothers:column "smoke"))

-- Each fold repeats the whole selection without its rows. The folds are the same for every line.
local scores = {}
local function cross_validate(label, candidate, estimator)
  local score = candidate:cross_validate { folds = 10, estimator = estimator }
  table.insert(scores, { analysis = label, rmse = score.rmse, log_score = score.log_score })
end
cross_validate("the average of all models", fit)
cross_validate("the most probable model", fit, "best")
cross_validate("the average, with a sparser prior", fit:with { model_prior = model_prior.loss { c = "log_d" } })
cross_validate("the average, without interactions", fit:with { formula = "bwt ~ . - low - lwt" })
print "\nTen-fold cross-validation (a lower rmse and a higher log score are better):"
print(varsel.frame(scores, { names = { "analysis", "rmse", "log_score" } }))
