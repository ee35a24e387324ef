/* Simulated regression data. Matrices are packed, with at most INT_MAX rows and columns. Results
 * depend on the random stream, never on the number of threads. */
#ifndef VS_PRIOR_SIMULATE_DATA_H
#define VS_PRIOR_SIMULATE_DATA_H

#include "base/job.h"
#include "base/random.h"
#include "math/matrix.h"

/* Fills x with standard normal columns, of which i and j have correlation r^|i - j|. */
vs_status vs_simulate_chain(vs_job *job, vs_random *random, double r, vs_matrix x);

/* The same for any square `correlation` of x.columns, which may have any steps. Fails with a
 * message unless that is symmetric and positive definite, with ones on its diagonal. */
vs_status vs_simulate_correlated(vs_job *job, vs_random *random, vs_matrix correlation,
                                 vs_matrix x);

/* y = x beta + sigma times standard normal noise. */
vs_status vs_simulate_response(vs_job *job, vs_random *random, vs_matrix x, const double *beta,
                               double sigma, double *y);

#endif
