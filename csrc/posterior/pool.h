/* The mean and covariance of a mixture, from those of its parts. */
#ifndef VS_POSTERIOR_POOL_H
#define VS_POSTERIOR_POOL_H

#include "math/matrix.h"

typedef struct {
    double mass;
    double *mean;
    vs_matrix covariance;
    double variance; /* the mean of sigma^2 */
} vs_pooled_moments;

/* Adds a part of positive mass to a pool, which starts as zeros. */
void vs_pool_moments(vs_pooled_moments *pool, const vs_pooled_moments *part);

#endif
