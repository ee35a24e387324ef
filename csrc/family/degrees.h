/* The degrees of freedom of a model's posterior of sigma^2, and so of its Student's t. */
#ifndef VS_FAMILY_DEGREES_H
#define VS_FAMILY_DEGREES_H

#include "family/family.h"

static inline double vs_model_degrees(const vs_problem *problem, size_t rank)
{
    const double degrees = (double)(problem->n - problem->k0);
    return problem->family->slopes_use_degrees ? degrees - (double)rank : degrees;
}

#endif
