/* Predictions for new rows, in the data's own units. A row's answers never depend on the others. */
#ifndef VS_POSTERIOR_ESTIMATE_PREDICT_H
#define VS_POSTERIOR_ESTIMATE_PREDICT_H

#include "posterior/estimate/ensemble.h"
#include "posterior/estimate/outcome.h"

typedef struct {
    size_t count;
    const vs_matrix *columns; /* vectors: the fixed ones, then the candidates; NaN is missing */
    const vs_matrix *weights; /* NULL for weights of 1 */
    const vs_matrix *y;       /* for log densities */
    const vs_matrix *trials;  /* likewise, under the logit link; NULL for one to a row */
    const vs_matrix *offset;  /* or NULL */

    /* NULL, or the variance of their absorbed effects over sigma^2 (data/absorb/new_rows.h). */
    const vs_matrix *level_variances;
} vs_new_rows;

/* The linear predictor's means, in one pass over the data as they lie. A row with a value
 * that is not finite, in any column, gets a mean that is not. */
vs_status vs_predict_means(vs_job *job, const vs_ensemble *ensemble, const vs_units *units,
                           const vs_new_rows *rows, double *mean);

typedef struct {
    bool with_error; /* of a new observation, not of its mean */
    vs_link link;    /* the identity gives answers about the linear predictor */
    double level;
    const double *mean; /* from vs_predict_means */

    /* To fill. The first three may all be NULL, and so may the last. */
    double *sd;
    double *lower;
    double *upper;
    double *log_density;
    double *expected; /* the response's mean; needed under any link but the identity */
} vs_prediction;

vs_status vs_predict_spreads(vs_job *job, const vs_ensemble *ensemble, const vs_units *units,
                             const vs_new_rows *rows, const vs_prediction *prediction);

/* For predict.c: sum[i] += the sum over `count` columns of slope (x[first + i] - centre). */
VS_DECLARE_PER_ISA(void, vs_add_columns,
                   (const vs_matrix *columns, const double *centre, const double *slope,
                    size_t count, size_t first, size_t rows, double *sum));

#endif
