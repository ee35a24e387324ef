/* A connected set's generating polynomial and inclusion probabilities by Monte Carlo, where a
 * census is out of reach.
 *
 * A walk passes through every size in turn, and at each runs a Markov chain of swaps. Adding a term
 * and removing it pair off, so the ratio of the weights of sizes k + 1 and k is the mean weight of
 * the terms that could be added at k, over the mean number that could be removed at k + 1.
 *
 * A sampler with every Bayes factor at 1 would not do. Heredity piles this prior's mass near the
 * null and the full model, with next to none between, and a chain that visits sizes in proportion
 * to their mass stays at one end. */
#ifndef VS_PRIOR_EFFECTIVE_WALK_H
#define VS_PRIOR_EFFECTIVE_WALK_H

#include "prior/effective/connected.h"
#include "prior/effective/product.h"

enum { VS_MAX_HELD_ROOTS = 4 };

/* A chain is slow to move a root whose cost is unlike the others'. The few that stand out most are
 * held in or out, with a walk for each such *stratum*. The job owns the memory. */
typedef struct {
    const vs_connected_terms *set;
    size_t held;
    size_t roots[VS_MAX_HELD_ROOTS]; /* that are held */
    size_t replicate;
    double *insides; /* by stratum, for sizes 0 to the connected set's count */
} vs_walks;

vs_status vs_plan_walks(const vs_connected_terms *set, vs_walks *walks);

/* Fills the factor's inside. `replicate` fixes the random numbers. Even ones walk up and odd ones
 * down, so that a chain which lags shows as a difference between them. */
vs_status vs_walk_for_sizes(vs_walks *walks, size_t replicate, const vs_factor *factor);

/* Adds each term's inclusion probability to its orbit's, once the factor has its outside. */
vs_status vs_walk_for_inclusion(const vs_walks *walks, const vs_factor *factor, double *by_orbit);

#endif
