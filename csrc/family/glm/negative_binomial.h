/* The negative binomial likelihood with the log link: a count of mean mu has the variance
 * mu + alpha mu^2, where alpha = 1 / theta.
 *
 * Newton's method works on the *dispersion* log(1 + alpha m), where m is a typical count. That is
 * the log of a typical variance over the Poisson's, in which the loss is nearly quadratic, and it
 * is 0 where theta is infinite. */
#ifndef VS_FAMILY_GLM_NEGATIVE_BINOMIAL_H
#define VS_FAMILY_GLM_NEGATIVE_BINOMIAL_H

#include <math.h>

#include "family/glm/likelihood.h"

/* Stirling's series is exact to rounding from here on. */
enum { VS_STIRLING_FROM = 16 };

/* The rows' `own` tables. */
typedef struct {
    double typical_count;
    size_t positive_rows;
    double rows_above[VS_STIRLING_FROM]; /* each whole number, by weight */
    size_t distinct;                     /* padded for vectors */
    double *values;                      /* the distinct counts */
    double *frequencies;                 /* of each, by weight */
} vs_count_table;

vs_status vs_prepare_negative_binomial(vs_job *job, const vs_observations *observed, vs_rows *rows);

static inline double vs_alpha_of(const vs_rows *rows, double dispersion)
{
    const vs_count_table *table = rows->own;
    return expm1(dispersion) / table->typical_count;
}

static inline double vs_dispersion_of(const vs_rows *rows, double alpha)
{
    const vs_count_table *table = rows->own;
    return log1p(alpha * table->typical_count);
}

#endif
