/* The prior by order from independent draws, where a census is out of reach.
 *
 * A model is drawn as the prior is defined, order by order. The roots are drawn under their costs.
 * Other costs weigh the model afterwards, and one of too many terms is rejected. Half of the draws
 * hold roots alone, so neither can leave few, unless a cost is negative.
 *
 * A sampler's chain would need far longer for the same error, since it can drop a root only once
 * all the root's children are out. */
#ifndef VS_PRIOR_EFFECTIVE_DRAWS_H
#define VS_PRIOR_EFFECTIVE_DRAWS_H

#include "prior/effective/connected.h"

typedef struct {
    const vs_connected_terms *set; /* of all the terms */
    size_t top;                    /* no model has more terms */
    size_t roots;                  /* they are the connected set's first terms */
    const double *root_pmf;        /* of their number, as if they were alone; none above `top` */
} vs_order_sampler;

/* How many models one replicate draws. */
size_t vs_draws_per_replicate(const vs_order_sampler *sampler);

/* Fills the probabilities of sizes 0 to `top`, and by orbit the sum of its terms' inclusion
 * probabilities. `replicate` fixes the random numbers. */
vs_status vs_draw_by_order(const vs_order_sampler *sampler, size_t replicate, double *size_pmf,
                           double *by_orbit);

#endif
