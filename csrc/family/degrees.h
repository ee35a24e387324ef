/* The degrees of freedom of a model's posterior of sigma^2, and so of its Student's t. */
#ifndef VS_FAMILY_DEGREES_H
#define VS_FAMILY_DEGREES_H

#include "family/family.h"

/* Stands for infinity, so that a sum of squares over the degrees is still the variance. */
#define VS_KNOWN_SCALE_DEGREES 0x1p40

static inline double vs_model_degrees(const vs_problem *problem, size_t rank)
{
    if (problem->family->has_known_scale)
        return VS_KNOWN_SCALE_DEGREES;
    const double degrees = (double)(problem->n - problem->k0);
    return problem->family->slopes_use_degrees ? degrees - (double)rank : degrees;
}

#endif
