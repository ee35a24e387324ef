/* Model priors in which each term j that a model holds multiplies its mass by e^-costs[j]. There
 * are d costs, most of them usually zero. */
#ifndef VS_PRIOR_MODEL_COSTS_H
#define VS_PRIOR_MODEL_COSTS_H

#include "base/job.h"
#include "base/random.h"

/* Turns a table by size (prior/model/sizes.h) into that of the mean mass of each size's models
 * under the costs, normalised again. Costs lie within 1000 of zero. Takes d steps for each one
 * that is not zero. */
vs_status vs_apply_costs(vs_job *job, size_t d, const double *costs, double *log_mass);

/* Draws k of the d terms, in increasing order, with chances in proportion to e^-(their costs). */
vs_status vs_draw_costly_subset(vs_job *job, vs_random *random, size_t d, const double *costs,
                                size_t k, size_t *terms);

#endif
