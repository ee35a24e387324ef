/* The degrees of freedom of a model's posterior of sigma^2, and so of its Student's t. */
#ifndef VS_FAMILY_DEGREES_H
#define VS_FAMILY_DEGREES_H

#include "model/problem.h"

/* BIC and AIC give the slopes a flat prior, so each slope uses up a degree, as in least squares. */
static inline bool vs_slopes_use_degrees(const vs_problem *problem)
{
    const vs_g_prior *prior = problem->g_prior;
    return prior && prior->kind == VS_G_CRITERION && !prior->degrees_ignore_rank;
}

static inline double vs_model_degrees(const vs_problem *problem, size_t rank)
{
    const double degrees = (double)(problem->n - problem->k0);
    return vs_slopes_use_degrees(problem) ? degrees - (double)rank : degrees;
}

static inline bool vs_variance_is_infinite(double degrees)
{
    return degrees <= 2;
}

/* The mean of sigma^2 over its sum of squares. Where that is infinite this gives the value for 3
 * degrees, so that sums over models stay finite. Whether such models weigh enough to make an SD
 * infinite is settled in estimate/ensemble.h. */
static inline double vs_variance_per_square(double degrees)
{
    return vs_variance_is_infinite(degrees) ? 1 : 1 / (degrees - 2);
}

#endif
