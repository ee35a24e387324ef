/* Draws of one model's slopes from the very priors that its posterior assumes, for errors of unit
 * variance and a null model of the intercept alone. The model holds the k >= 1 columns `terms` of
 * the packed x, which are of the greatest rank that their shape allows. Each fills slopes[0..k). */
#ifndef VS_PRIOR_SIMULATE_SLOPES_H
#define VS_PRIOR_SIMULATE_SLOPES_H

#include "base/job.h"
#include "base/random.h"
#include "math/matrix.h"

/* Normal, with variance g (X'X)^-1 on the centred columns. Needs k < x.rows. */
vs_status vs_draw_g_prior_slopes(vs_job *job, vs_random *random, vs_matrix x, const size_t *terms,
                                 size_t k, double g, double *slopes);

/* Maruyama and George's prior, for any k. Needs 3 rows or more. */
vs_status vs_draw_fbf_prior_slopes(vs_job *job, vs_random *random, vs_matrix x, const size_t *terms,
                                   size_t k, double *slopes);

#endif
