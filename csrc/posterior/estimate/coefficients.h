/* What users read of the coefficients' marginal posteriors: a table of them all, and the density of
 * one. Coefficients are numbered as in units.h, and the arrays are the caller's. */
#ifndef VS_POSTERIOR_ESTIMATE_COEFFICIENTS_H
#define VS_POSTERIOR_ESTIMATE_COEFFICIENTS_H

#include "posterior/estimate/marginal.h"

/* Each array is by coefficient. */
typedef struct {
    double *mean;
    double *sd;
    double *lower; /* of the equal-tailed interval, the atom at zero counted */
    double *upper;
    double *p_positive;
    double *conditional_mean;
    double *conditional_sd;
} vs_coefficient_table;

vs_status vs_tabulate_coefficients(vs_marginals *marginals, double level,
                                   const vs_coefficient_table *table);

/* Fills an even grid of two or more points that spans nearly all of the marginal's continuous part,
 * which must have mass, and the density there. The density integrates to that mass. */
vs_status vs_marginal_density(vs_job *job, const vs_marginal *marginal, size_t points, double *x,
                              double *density);

#endif
