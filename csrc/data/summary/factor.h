/* Cholesky's factor of a correlation matrix that may be singular, and whose entries may be rounded.
 *
 * Variables join the *basis* in the order of their pivots, until all that is left of the others is
 * noise. Each of those is then replaced by its projection on the basis. So the factor is the data
 * set that the matrix most nearly describes, and it has no direction made of rounding alone, in
 * which a search could find a false signal. The work is the order times the square of the rank.
 *
 * A pivot is the variance of a variable less its regression on the basis. If the coefficients of
 * that regression are beta, the errors of the entries reach the pivot magnified by 1 + |beta|^2,
 * its *amplification*. */
#ifndef VS_DATA_SUMMARY_FACTOR_H
#define VS_DATA_SUMMARY_FACTOR_H

#include "data/summary/symmetric.h"

typedef struct {
    double entry_error; /* the SD of the error in a correlation */
    double least_noise; /* a pivot below this times its amplification is of no use anyway */
    size_t most_rank;
    const double *priority; /* by variable, or NULL: multiplies pivots when they are compared */
} vs_factor_rule;

/* Everything is by *place*: the basis comes first, in its order. The arrays belong to the job. */
typedef struct {
    vs_matrix r; /* rank x order; its leading square is an upper triangle */
    size_t *variable;
    double *pivot; /* of a variable outside the basis */
    double *amplification;
    double noise;         /* a pivot below this times its amplification may be nothing but error */
    double inverse_trace; /* of the basis's correlations, roughly */
} vs_factor;

static inline vs_matrix vs_factor_triangle(const vs_factor *factor)
{
    return vs_part(factor->r, 0, 0, factor->r.rows, factor->r.rows);
}

/* The columns of the variables outside the basis. */
static inline vs_matrix vs_factor_dependents(const vs_factor *factor)
{
    const vs_matrix r = factor->r;
    return vs_part(r, 0, r.rows, r.rows, r.columns - r.rows);
}

/* The most that the true pivot of a variable outside the basis is likely to be. */
static inline double vs_pivot_bound(const vs_factor *factor, size_t place)
{
    const double pivot = factor->pivot[place];
    return (pivot > 0 ? pivot : 0) + factor->noise * factor->amplification[place];
}

/* The fault may be that the matrix is indefinite, by more than its errors explain, or of too high
 * a rank. */
vs_status vs_factor_correlations(vs_job *job, const vs_symmetric *matrix, vs_factor_rule rule,
                                 vs_factor *factor, vs_summary_fault *fault);

void vs_free_factor(vs_job *job, vs_factor *factor);

#endif
