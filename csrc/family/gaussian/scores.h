/* Log weights for a batch of stubs, for *.simd.c files. */
#ifndef VS_FAMILY_GAUSSIAN_SCORES_H
#define VS_FAMILY_GAUSSIAN_SCORES_H

#include "family/gaussian/scratch.h"
#include "family/stubs/batch.h"
#include "prior/bf_lookup.h"

#define vs_batch_scores VS_PER_ISA(vs_batch_scores)
#define vs_batch_ratios VS_PER_ISA(vs_batch_ratios)

/* Each leaf's value in the table, less the costs of its free terms, or -infinity. `scores` may be
 * `q`. largest[s] gets the largest among the leaves of s terms. */
vs_status vs_batch_scores(vs_bf_table *table, const vs_batch *batch, const vs_vec *q,
                          vs_vec *scores, vs_vec *largest);

/* Each leaf's e^score in one table over that in another, whose scores are known; 0 if it has none.
 */
vs_status vs_batch_ratios(vs_bf_table *table, vs_bf_table *divisor, const vs_batch *batch,
                          const vs_vec *q, const vs_vec *divisor_scores, vs_vec *ratios);

#endif
