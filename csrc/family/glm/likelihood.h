/* What Newton's method (family/glm/newton.h) needs of a likelihood.
 *
 * A *loss* is minus the log likelihood, plus a constant that keeps it at or above 0. The *score* is
 * the log likelihood's gradient, and the *information* the loss's second derivative. */
#ifndef VS_FAMILY_GLM_LIKELIHOOD_H
#define VS_FAMILY_GLM_LIKELIHOOD_H

#include "family/glm/rows.h"

/* The likelihood at one linear predictor. One for each thread; memory belongs to the job. */
typedef struct {
    vs_job *job;
    const vs_rows *rows;

    double *predictor; /* by row; `evaluate` overwrites it with the residuals, to spare the cache */
    double dispersion; /* the negative binomial's, from 0 (family/glm/negative_binomial.h) */

    double loss;
    double *residual;  /* by row: the score of its predictor */
    double *curvature; /* by row: the information on its predictor */

    /* These three only with a dispersion. */
    double dispersion_score;
    double dispersion_information;
    double *coupling; /* by row: the information that its predictor and the dispersion share */

    void *own; /* the likelihood's scratch space; NULL at first */
} vs_evaluation;

/* Columns with padded rows. */
typedef struct {
    const double *const *values;
    size_t count;
} vs_column_list;

typedef struct vs_likelihood {
    /* Completes rows that hold the observations as given. Optional. */
    vs_status (*prepare)(vs_job *job, const vs_observations *observed, vs_rows *rows);

    /* Fills all that follows from the predictor and the dispersion. The loss may be infinite. */
    vs_status (*evaluate)(vs_evaluation *at);

    /* Adds the information on the columns' coefficients, as last evaluated, to a lower triangle
     * that is packed by rows. NULL if that is their Gram matrix, weighted by the curvatures. */
    vs_status (*add_information)(vs_evaluation *at, vs_column_list columns, double *triangle);

    bool has_intercept;
    bool has_dispersion;
    double relative_cost; /* of a fit, roughly, where the binomial's is 1 */
} vs_likelihood;

VS_DECLARE_PER_ISA(const vs_likelihood *, vs_binomial_likelihood, (void));
VS_DECLARE_PER_ISA(const vs_likelihood *, vs_poisson_likelihood, (void));
VS_DECLARE_PER_ISA(const vs_likelihood *, vs_negative_binomial_likelihood, (void));
VS_DECLARE_PER_ISA(const vs_likelihood *, vs_cox_likelihood, (void));

/* The columns of the null model that have coefficients start at this one. */
static inline size_t vs_first_null_column(const vs_rows *rows)
{
    return rows->likelihood->has_intercept ? 0 : 1;
}

static inline size_t vs_null_count(const vs_rows *rows)
{
    return rows->columns.k0 - vs_first_null_column(rows);
}

/* The `prepare` of counts. It takes each one's log from its offset, so that the predictor is the
 * log of the mean over the count, and no large terms cancel however large counts are. */
vs_status vs_prepare_counts(vs_job *job, const vs_observations *observed, vs_rows *rows);

#endif
