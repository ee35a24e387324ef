/* How the least squares of the full model change when each cluster is left out.
 *
 * Everything is in *orthonormal* coordinates: with W X = Q R, the estimates are theta = R b, which
 * have equal variances and no correlation when the errors are independent. If A holds a cluster's
 * rows of Q and e their residuals, leaving it out takes (I - A'A)^-1 A' e off theta.
 *
 * A direction that one cluster determines alone is *lone*: without that cluster it has no estimate,
 * and the cluster's residuals say nothing of its error. */
#ifndef VS_DATA_CLUSTERS_JACKKNIFE_H
#define VS_DATA_CLUSTERS_JACKKNIFE_H

#include "data/reduce.h"

typedef struct {
    vs_matrix codes; /* by row: its cluster, from 1; or 0 for a row that is never left out */
    size_t count;
} vs_clusters;

typedef struct {
    size_t rows;
    const vs_matrix *weights; /* or NULL */
    /* The independent columns but the intercept, the null model's first; and then the response. */
    const vs_matrix *columns;
    const double *centre; /* of each of those */
    size_t k0, rank;      /* of the null model, and of the candidates beside it */
    /* Upper triangular. A centred, weighted row with the intercept in front, times this, is its
     * row of Q and then its residual. */
    vs_matrix whitening;
    const double *theta; /* the candidates' */
} vs_full_model;

/* Memory belongs to the job. Squares have a side of k0 + rank. */
typedef struct {
    vs_matrix covariance; /* the sum of the changes' outer products */
    vs_matrix changes;    /* a column for each cluster, if they were asked for */
    /* Among the null model's coordinates, the projection on the lone directions. Among the
     * candidates', the outer products of theta's parts along them. */
    vs_matrix lone;
} vs_jackknife;

vs_status vs_run_jackknife(vs_job *job, const vs_full_model *model, vs_clusters clusters,
                           bool keeps_changes, vs_jackknife *result);

#endif
