/* What the likelihoods of counts share, for *.simd.c files. Their predictor x is the log of the
 * mean over the count, or of the mean itself where the count is 0. */
#ifndef VS_FAMILY_GLM_COUNTS_H
#define VS_FAMILY_GLM_COUNTS_H

#include "base/vector.h"

/* No Poisson fit has a predictor above this, and such exponentials' squares stay finite. */
#define VS_LARGEST_LOG_RATIO 230.0

VS_INLINE vs_vec vs_limited_log_ratio(vs_vec x)
{
    return vs_max(vs_splat(-VS_LARGEST_LOG_RATIO), vs_min(vs_splat(VS_LARGEST_LOG_RATIO), x));
}

/* Fills e^x for each predictor, kept within that limit. In a loop of their own, more of
 * the exponentials overlap. */
VS_INLINE void vs_find_ratios(const double *predictor, size_t rows, double *ratios)
{
    for (size_t i = 0; i < rows; i += VS_LANES)
        vs_store(ratios + i, vs_exp(vs_limited_log_ratio(vs_load(predictor + i))));
}

/* e^x - 1 - x, given e^x. A count multiplies it, so near 0 it must keep its relative accuracy. */
VS_INLINE vs_vec vs_exp_above_tangent(vs_vec x, vs_vec exp_x)
{
    const vs_vec square = x * x;
    const vs_vec series = square * (1.0 / 2 + x * (1.0 / 6 + x * (1.0 / 24 + x * (1.0 / 120))));
    return vs_select(square < 1e-5, series, (exp_x - 1) - x);
}

#endif
