/* Upper bounds on the posterior mass in a subtree, size by size. The family bounds the Bayes
 * factors, one by one and perhaps also in sum; this adds the prior, and takes the smaller. */
#ifndef VS_SEARCH_EXACT_BOUND_H
#define VS_SEARCH_EXACT_BOUND_H

#include "family/family.h"
#include "search/exact/order_bound.h"

/* What all threads share. Arrays by size are padded for whole vectors. */
typedef struct {
    vs_subtree_bounds design; /* without its arrays */
    double *log_prior;
    /* [m * stride + j]: the sets of j among the root's last m terms, with their costs. */
    double *log_count;
    size_t *place; /* of each term in the root's list */
} vs_bound_tables;

vs_status vs_bound_tables_start(vs_job *job, const vs_problem *problem, const vs_node *root,
                                vs_bound_tables *tables);

/* One for each thread; start it as {.tree, .tables, .scratch}. Its memory belongs to the job. */
typedef struct {
    const vs_tree *tree;
    const vs_bound_tables *tables;
    void *scratch; /* the family's */
    vs_subtree_bounds bayes_factors;
    vs_order_bounder by_order;
    double *share; /* the last node's bounds by size, from its own on, as shares of the threshold */
} vs_bounder;

/* An upper bound on the posterior mass below the node, over e^log_threshold. It must see every
 * node on the way down from the last one with new_model set. */
VS_DECLARE_PER_ISA(double, vs_bound_node,
                   (vs_bounder * bounder, const vs_node *node, double log_threshold));

#endif
