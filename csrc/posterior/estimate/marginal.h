/* The posterior of each coefficient on its own: an atom at zero, and a mixture of Student's t. */
#ifndef VS_POSTERIOR_ESTIMATE_MARGINAL_H
#define VS_POSTERIOR_ESTIMATE_MARGINAL_H

#include "posterior/estimate/combination.h"

/* In the data's units, or in SDs of the response for each SD of the column. */
typedef struct {
    double mean;
    double sd;
    double conditional_mean; /* given inclusion; NaN if nothing is known of it */
    double conditional_sd;   /* likewise */
    double continuous;       /* the mixture's mass; the rest is at zero */
    vs_mixture mixture;      /* only if that is positive */
} vs_marginal;

/* Where a column is in the members that hold it. */
typedef struct {
    size_t first_component; /* of the member, in the complete tier */
    size_t position;        /* among its columns */
} vs_occurrence;

/* Its memory belongs to the job. */
typedef struct {
    vs_block block;
    const double *inclusion; /* by candidate column */
    bool standardise;
    double *coefficients; /* centred */
    vs_student_run *runs; /* of a slope's mixture */
    vs_occurrence *occurrences;
    size_t *first_occurrence; /* by column, and one more */
} vs_marginals;

vs_status vs_start_marginals(vs_job *job, const vs_ensemble *ensemble, const vs_units *units,
                             const double *inclusion, bool standardise, vs_marginals *marginals);

/* Coefficients are numbered as in units.h. The mixture lasts until the next call. */
vs_status vs_find_marginal(vs_marginals *marginals, size_t coefficient, vs_marginal *marginal);

#endif
