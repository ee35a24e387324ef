/* Independent draws of the model, the errors' variance and the coefficients. */
#ifndef VS_POSTERIOR_ESTIMATE_DRAWS_H
#define VS_POSTERIOR_ESTIMATE_DRAWS_H

#include "family/member.h"
#include "model/set.h"
#include "posterior/estimate/units.h"

/* All are the caller's to provide, with a row for each draw. */
typedef struct {
    size_t *model;          /* its place in the sample */
    double *dispersion;     /* the errors' variance, or the negative binomial's 1 / theta */
    vs_matrix coefficients; /* in the data's units and the order of units.h */
} vs_draws;

vs_status vs_draw_posterior(vs_job *job, const vs_problem *problem, const vs_units *units,
                            vs_model_set sample, uint64_t seed, vs_draws draws);

#endif
