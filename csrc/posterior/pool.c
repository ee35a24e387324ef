#include "posterior/pool.h"

/* The law of total covariance, in a form whose terms are all positive semidefinite: nothing
 * cancels, however large the means are. */
void vs_pool_moments(vs_pooled_moments *pool, const vs_pooled_moments *part)
{
    const size_t p = pool->covariance.rows;
    const double mass = pool->mass + part->mass;
    const double kept = pool->mass / mass, added = part->mass / mass;
    for (size_t j = 0; j < p; j++)
        for (size_t i = 0; i < p; i++) {
            const double gaps = (part->mean[i] - pool->mean[i]) * (part->mean[j] - pool->mean[j]);
            double *entry = vs_at(pool->covariance, i, j);
            *entry = kept * *entry + added * *vs_at(part->covariance, i, j) + kept * added * gaps;
        }
    for (size_t j = 0; j < p; j++)
        pool->mean[j] = kept * pool->mean[j] + added * part->mean[j];
    pool->variance = kept * pool->variance + added * part->variance;
    pool->mass = mass;
}
