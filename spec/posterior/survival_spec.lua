local support = require "spec.support"
local varsel = require "varsel"

local near, fails = support.near, support.fails

local veteran = support.example "veteran"
local FULL = { estimator = "full" }

local function unshrunk(data, formula, options)
  options = options or {}
  options.data, options.formula = data, formula
  options.coef_prior, options.model_prior = varsel.coef_prior.bic(), varsel.model_prior.uniform()
  return varsel.select(options)
end

local function stratified()
  return unshrunk(veteran, "Surv(time, status) ~ karno + age + strata(celltype)", { always = "trt" })
end

describe("survival curves", function()
  it("are survfit's for one model, with strata, Efron's ties and log-log intervals", function()
    local curves = stratified():survival(veteran:take { 1, 50 }, { 30, 100 }, FULL)
    near({ 1, 1, 2, 2 }, curves:column "row", 0)
    near({ 30, 100, 30, 100 }, curves:column "time", 0)
    near({ 0.84353316, 0.70747048, 0.89240836, 0.42086185 }, curves:column "mean", 1e-6)
    near({ 0.058917221, 0.083247787, 0.044928631, 0.12113187 }, curves:column "sd", 1e-6)
    near({ 0.68358273, 0.50972716, 0.76272955, 0.18998343 }, curves:column "lower", 1e-5)
    near({ 0.92671362, 0.83718277, 0.95328612, 0.63700016 }, curves:column "upper", 1e-5)
  end)

  it("are Nelson and Aalen's without terms: 1 before the first event, and level after the last", function()
    local data = { time = { 1, 2, 3, 4, 5 }, status = { 1, 0, 1, 1, 0 }, x = { 2, 1, 5, 3, 4 } }
    local fit = unshrunk(data, "Surv(time, status) ~ x")
    local curve = fit:survival({ x = 9 }, { 0.5, 1, 3.5, 99 }, { estimator = "null" })
    near({ 1, math.exp(-1 / 5), math.exp(-8 / 15), math.exp(-31 / 30) }, curve:column "mean", 1e-12)
  end)

  it("average the models' curves by their probabilities", function()
    local fit = unshrunk(veteran, "Surv(time, status) ~ trt", { always = "karno" })
    local function at(estimator)
      return fit:survival({ trt = 2, karno = 30 }, 50, { estimator = estimator }):row(1).mean
    end
    local inclusion = fit:inclusion().trt
    near(inclusion * at "full" + (1 - inclusion) * at "null", at "average", 1e-7)
  end)

  it("count a weight as so many rows, and an offset as a term of known slope", function()
    local some = veteran:head(40)
    local weights, repeated = {}, {}
    for row = 1, 40 do
      weights[row] = 1 + row % 2
      table.move({ row, row }, 1, weights[row], #repeated + 1, repeated)
    end
    local formula = "Surv(time, status) ~ karno + offset(age / 50)"
    local weighted = unshrunk(some, formula, { weights = weights })
    local plain = unshrunk(some:take(repeated), formula)
    near(plain:survival(some:head(1), 60):row(1), weighted:survival(some:head(1), 60):row(1), 1e-6)
    local pair = plain:survival({ karno = 50, age = { 20, 70 } }, 60, FULL):column "mean"
    near(math.exp(1), math.log(pair[2]) / math.log(pair[1]), 1e-9)
  end)

  it("are NaN for a missing value, and refuse an unseen stratum", function()
    local fit = stratified()
    local new = { trt = 1, age = 60, karno = { 0 / 0, 50, 50 }, celltype = { "large", "large", "other" } }
    fails(function() fit:survival(new, 10) end, "unseen level")
    local means = fit:survival(new, 10, { unseen = "missing" }):column "mean"
    assert.same({ false, true, false }, { means[1] == means[1], means[2] == means[2], means[3] == means[3] })
  end)

  it("need a Cox fit", function()
    fails(function() unshrunk(veteran, "time ~ age"):survival(veteran, 1) end, "need a Cox fit")
  end)
end)

describe("a Cox fit", function()
  it("has coxph's martingale and deviance residuals", function()
    local residuals = stratified():residuals(FULL):take { 1, 2, 50, 77, 85 }
    near({ 0.6926533, -0.25760896, -0.27843221, 0.84425311, 0.92788515 }, residuals:column "residual", 1e-6)
    near({ 0.98704159, -0.23831363, -0.25611606, 1.4249702, 1.8447819 }, residuals:column "deviance", 1e-6)
  end)

  it("has the survival package's concordance, within strata", function()
    near(0.698648059, stratified():score(veteran, FULL).concordance, 1e-9)
  end)

  it("is scored by the partial likelihood of each event", function()
    local data = { time = { 1, 2, 3, 4, 5 }, status = { 2, 1, 2, 2, 1 }, x = { 2, 1, 5, 3, 4 } }
    local score = unshrunk(data, "Surv(time, status) ~ x"):score(data)
    near(-math.log(5 * 3 * 2) / 3, score.null.log_score, 1e-9)
    assert.equal(0.5, score.null.concordance)
  end)

  it("reads a new status as it read its own, after saving too", function()
    local data = { time = { 1, 2, 3, 4, 5 }, status = { 2, 1, 2, 2, 1 }, x = { 2, 1, 5, 3, 4 } }
    local fit = varsel.load_bytes(unshrunk(data, "Surv(time, status) ~ x"):to_bytes())
    assert.same({ 0, 0 }, fit:score({ time = { 1, 2 }, status = 1, x = 1 }).predictions:column "observed")
    fails(function() fit:score { time = { 1, 2 }, status = { 1, 0 }, x = 1 } end, "row 2", "2 for an event")
  end)
end)
