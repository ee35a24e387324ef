/* Steadies a jackknife covariance.
 *
 * With few clusters for its columns, the covariance has eigenvalues that are far too small, and
 * leaving terms out of a model leans on exactly those directions. So each eigenvalue is replaced by
 * the variance that *other* clusters show along its eigenvector, by cross-validation (Abadir,
 * Distaso and Zikes, 2014; Lam, 2016). That pulls an unusually uncertain term towards the rest, so
 * each term then gets back whatever variance it lost. */
#ifndef VS_DATA_CLUSTERS_STEADY_H
#define VS_DATA_CLUSTERS_STEADY_H

#include "base/job.h"
#include "math/matrix.h"

/* With more clusters than this for each column, there is nothing to steady. */
enum { VS_AMPLE_CLUSTERS = 100 };

/* `changes` has a column for each cluster, and `covariance` is the sum of their outer products. The
 * estimate of coefficient j is column j of `contrasts` times the coordinates; it belongs to
 * term_of[j], and a term's columns are adjacent. `covariance` is packed, and is replaced. */
vs_status vs_steady_covariance(vs_job *job, vs_matrix changes, vs_matrix contrasts,
                               const size_t *term_of, vs_matrix covariance);

#endif
