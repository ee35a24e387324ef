/* Upper bounds on the prior by order of the models below a node, by the number of terms added.
 *
 * Within one order, the added terms are a set among the free ones that heredity allows by then.
 * How many those are depends on the lower orders, so each size takes the worst case; and the sizes
 * of the orders add up, which is a convolution. The bounds depend on a few counts alone, and those
 * met lately are remembered. */
#ifndef VS_SEARCH_EXACT_ORDER_BOUND_H
#define VS_SEARCH_EXACT_ORDER_BOUND_H

#include "model/tree/tree.h"

/* On the sets of j free terms, for each j. The arrays are padded with -infinity. */
typedef struct {
    const double *log_sum;     /* with log_bonus, on the sum of their e^-cost */
    double log_bonus;          /* for terms of negative cost */
    const double *log_largest; /* on one set's prior by order; NULL without that prior */
} vs_set_bounds;

/* One for each thread; start it as {.tree, .stride}. Its memory belongs to the job. */
typedef struct {
    const vs_tree *tree;
    size_t stride; /* of the arrays */
    uint64_t *keys;
    size_t places;
    double *remembered, *scratch;
} vs_order_bounder;

/* The arrays last until the next call, and are NULL when the job has failed. */
vs_set_bounds vs_bound_by_order(vs_order_bounder *bounder, const vs_node *node);

#endif
