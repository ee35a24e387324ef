/* Upper bounds on the weight in a subtree, size by size, for priors that depend on Q alone.
 *
 * No model below a node has a Q under that of its largest, which gives one bound. Where the design
 * is well conditioned a second is far tighter: adding a set of columns lowers Q by at most the sum
 * of their squared products with the residual, over the least eigenvalue of Z'Z; and log B, being
 * convex in Q, lies under its chord. That bound is a product over terms, so its sum over all sets
 * of j terms is an elementary symmetric polynomial. Each size takes the smaller of the two. */
#ifndef VS_SEARCH_EXACT_BOUND_H
#define VS_SEARCH_EXACT_BOUND_H

#include "prior/bf_table.h"
#include "search/exact/order_bound.h"

/* What all threads share. Arrays by size are padded for whole vectors. */
typedef struct {
    size_t stride;
    double *log_prior;
    double
        *log_count; /* [m * stride + j]: the sets of j among the last m terms, with their costs */
    size_t *place;  /* of each term in the root's list */
    size_t widest_term, narrowest_term;
    double least_eigenvalue; /* 0 where the second bound is of no use */
} vs_bound_tables;

vs_status vs_bound_tables_start(vs_job *job, const vs_problem *problem, const vs_node *root,
                                vs_bound_tables *tables);

/* One for each thread. */
typedef struct {
    vs_job *job;
    const vs_problem *problem;
    const vs_tree *tree;
    const vs_bound_tables *tables;
    vs_bf_table *bayes_factors;
    double *share; /* the last node's bounds by size, from its own on, as shares of the threshold */
    void *scratch;
} vs_bounder;

/* An upper bound on the posterior mass below the node, over e^log_threshold. It must see every
 * node on the way down from the last one with new_model set. */
VS_DECLARE_PER_ISA(double, vs_bound_node,
                   (vs_bounder * bounder, const vs_node *node, double log_threshold));

#endif
