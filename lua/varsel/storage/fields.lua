-- Which of a fit's inner fields are saved, and under what names (docs/file-format.md). No other
-- field reaches the file.
--
-- The names here belong to the format. If the fit comes to call `widths` something else, write
-- `widths = convert.named "column_counts"`. To save a new field, list it here and give it a rule in
-- schema/. If it has a value for each row, it is `rows()`.

local convert = require "varsel.storage.convert"
local core = require "varsel.core"

local each, record, rows = convert.each, convert.record, convert.rows

local fields = {}

---Weights without their rows still say that the fit is weighted, and likewise for offsets, trials, times and strata.
---@return varsel.Vector
function fields.no_weights()
  return core.zeros(0, 1)
end

fields.basis = record { "degree", "centre", "spread", "shifts", "norms", "knots" }

fields.variable = record { "name", "call", "levels", basis = fields.basis }

fields.term = record { "name", "variables", "picks" }

fields.recipe = record {
  "weights", "cluster", "names", "censored",
  response = fields.variable,
  second_response = fields.variable,
  offsets = each(fields.variable),
  strata = each(fields.variable),
  variables = each(fields.variable),
  absorbed = each(fields.term),
  fixed = each(fields.term),
  candidates = each(fields.term),
  dropped = each(fields.term),
}

fields.relation = record { "columns", "coefficients", "constant", "scale", "residual" }

fields.absorbed_factors = record { "cells", "dropped_effects", codes = rows() }

fields.design = record {
  "response", "formula", "notes", "rows_used", "rows_dropped",
  "always", "fixed_names", "fixed_terms",
  "terms", "widths", "column_names",
  "heredity", "parents", "weight_floor",
  "summary_kind", "lacks_means",
  "family", "success", "response_means",
  recipe = fields.recipe,
  absorbed = fields.absorbed_factors,
  relations = each(fields.relation),
  y = rows(),
  weights = rows(fields.no_weights),
  trials = rows(fields.no_weights),
  time = rows(fields.no_weights),
  stratum = rows(fields.no_weights),
  offset = rows(fields.no_weights),
  cluster = rows(fields.no_weights),
  fixed = rows(),
  columns = rows(),
  row_numbers = rows(),
}

fields.dependency = record { "column", "partners" }

fields.model_set = record { "sizes", "terms", "weights" }

fields.scores = record { "deviances", models = fields.model_set }

fields.adequacy = record { "terms", "is_separated", "dispersion", "z" }

fields.clustering = record { "count", "row_z", "spread", "alpha", "lone", "has_lone_null" }

fields.absorbed = record { "rank", "effects", "spread" }

fields.reduction = record {
  "n", "k0", "z", "length", "centre", "null_factor", "projection", "kept_fixed",
  "q_floor", "min_pivot", "constant", "full_rank_only",
  dependencies = each(fields.dependency),
  scores = fields.scores,
  adequacy = fields.adequacy,
  clustering = fields.clustering,
  absorbed = fields.absorbed,
}

fields.density = record { "lower", "segments", "breaks" }

fields.coef_prior = record {
  "kind", "label", "n", "k0", "max_columns", "is_test_based",
  "g", "a", "b", "rho", "scale", "penalty", "degrees_ignore_rank",
  densities = each(fields.density),
}

fields.average = record { "log_prior", "mean", "covariance", "variance", sample = fields.model_set }

fields.chain = record {
  "iterations", "burn_in", "log_prior", "log_evidence", "evidence_error", "time", "held", "variance",
  draws = fields.model_set,
}

fields.found = record {
  "method", "models", "log_mass", "inclusion", "keep",
  best = fields.model_set,
  -- After an exact search.
  "log_dropped", "log_cutoff", "log_threshold", "estimated_seconds", "plan", "shards",
  average = fields.average,
  -- After sampling.
  "jumps", "timed_out", "seeds", "witnesses",
  chains = each(fields.chain),
}

return fields
