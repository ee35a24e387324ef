/* From summaries of data to a *root*: a matrix whose columns, the variables and then the response,
 * have the centred cross products that the summaries describe. It stands in for the rows
 * (vs_reduce_root in data/reduce.h). */
#ifndef VS_DATA_SUMMARY_SUMMARY_H
#define VS_DATA_SUMMARY_SUMMARY_H

#include "data/summary/scores.h"

/* Its memory belongs to the job. It is not made if there is a fault. */
typedef struct {
    vs_summary_fault fault;
    vs_score_verdict verdict; /* for z-scores, its predictions are z-scores too */
    vs_factor factor;         /* of the variables at length 1 */
    double *length;           /* of the variables and the response */
    double *response;         /* at length 1: a value for each row of the factor, and one more */
    size_t rows;
    size_t n;           /* the rows that the summary is worth */
    double entry_error; /* the SD of the error allowed in a correlation; 0 if they are exact */
    double rounding;    /* the squared error of arithmetic in a column of length 1 */
    double q_floor;
} vs_root;

typedef struct {
    const double *z; /* each variable's t statistic in a regression on it alone */
    size_t n;
    size_t panel; /* the rows of another sample that gave the correlations, or 0 */
    bool trusts_signs;
} vs_z_scores;

/* The root is that of variables and a response of variance 1. */
vs_status vs_root_of_z_scores(vs_job *job, vs_symmetric correlation, vs_z_scores study,
                              vs_root *root);

vs_status vs_root_of_cross_products(vs_job *job, vs_symmetric xtx, const double *xty, double yty,
                                    size_t n, vs_root *root);

/* Fills a matrix of root->rows rows, with a column for each variable and the response. */
vs_status vs_write_root(vs_job *job, const vs_root *root, vs_matrix values);

/* Estimates b of covariance V are those of least squares on data with X'X = V^-1, X'y = V^-1 b and
 * a residual sum of squares of df. So a model that omits some has Q = (df + W) / (df + W0), where W
 * is their Wald statistic and W0 that of them all. Fills `values`, a square of the order plus 1. */
vs_status vs_root_of_estimates(vs_job *job, vs_symmetric covariance, const double *estimates,
                               double df, vs_matrix values, vs_summary_fault *fault);

#endif
