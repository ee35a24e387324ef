/* The reduction of clustered data.
 *
 * The full model's estimates b get a covariance V from the jackknife over the G clusters. The
 * result is the reduction of G imagined rows whose least squares give b and V, so that a model that
 * omits some terms has Q = (df + W) / (df + W0), where W is their Wald statistic, W0 that of all
 * the candidates, and df = G - 1 - their rank. Those rows have the real ones' error variance. */
#ifndef VS_DATA_CLUSTERS_CLUSTERS_H
#define VS_DATA_CLUSTERS_CLUSTERS_H

#include "data/clusters/jackknife.h"

typedef struct {
    const vs_data *data;
    const vs_reduction *reduction; /* of the data, with its dependencies listed */
    const size_t *term_of;         /* by candidate column */
    vs_clusters clusters;          /* at least two more than the candidates' rank */
    bool has_unit_variance;        /* the weights are the precisions themselves */

    size_t absorbed_rank; /* of any factors that were projected out of the data */
    size_t nested_levels; /* their levels that lie within one cluster */
} vs_clustered_data;

/* The parts of a reduction that change. Memory belongs to the job. */
typedef struct {
    vs_matrix z;
    vs_matrix row_z; /* the old z, rotated into as few rows as the new one has */
    double *length;
    vs_matrix null_factor, projection;
    bool *is_lone;      /* by candidate column: one cluster all but determines its estimate */
    bool has_lone_null; /* and likewise for some direction of the null model */
} vs_clustered;

vs_status vs_reduce_clusters(vs_job *job, const vs_clustered_data *given, vs_clustered *result);

#endif
