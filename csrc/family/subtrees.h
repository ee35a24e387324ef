/* What a family may offer the exact search: sums over all the models below a node of the tree
 * (model/tree/tree.h), and bounds on them. */
#ifndef VS_FAMILY_SUBTREES_H
#define VS_FAMILY_SUBTREES_H

#include "model/best.h"
#include "model/picker.h"
#include "model/totals.h"
#include "model/tree/tree.h"

/* A *stub* is a node with so few free terms, none tied and none overlapping, that the search hands
 * all its models to the family at once. */
enum { VS_MAX_STUB_TERMS = 12, VS_MAX_STUB_COLUMNS = 32 };

/* One thread's pass over the stubs of a search. */
typedef struct {
    vs_job *job;
    const vs_problem *problem;
    const vs_node *root;
    size_t stub_terms; /* no stub has more */
    void *scratch;     /* from the family's `start` */
    void *kernel;      /* the family's own for this pass; NULL at first */
} vs_pass;

/* The first pass adds up weights. */
typedef struct {
    vs_pass pass;
    vs_totals *totals; /* of the running task */
    vs_best best;
} vs_tally;

/* Sums over models, each weighted by its probability, in z's units.
 *
 * They are taken about a reference r, because near a perfect fit a variance is far below the
 * rounding of a squared mean. Where a model's slopes are s b plus noise, with t = 1 - s, let
 * e = b - r, with 1 in the response's place; the slopes less r are then s e - t r. A family with no
 * such form leaves s = 1 and t = 0 (family/average.h). */
typedef struct {
    double mass, t, t_squared;
    double variance; /* of the errors */
    double *cross;   /* by column: E(s t) e */
    /* E(s^2) e e' plus the noise's covariance, square on z's columns. Each pair is added to once,
     * in either of its two places. */
    vs_matrix second;
    vs_picker picker;
} vs_moment_sums;

/* The second pass adds up moments of the slopes, and picks a sample of the models. */
typedef struct {
    vs_pass pass;
    double log_evidence;
    const double *reference; /* r, by column */
    vs_moment_sums *sums;    /* of the running task */
} vs_averager;

/* Upper bounds on the models below a node, by the number of terms added. */
typedef struct {
    size_t stride;           /* of the arrays, which is padded for whole vectors */
    double least_eigenvalue; /* of the columns' correlations; 0 if it is too small to be of use */
    size_t narrowest_term, widest_term;

    double *log_largest; /* on one model's Bayes factor */
    double *log_sum;     /* on the sum of all their Bayes factors, each times e^-(added costs) */
    bool has_sum;
} vs_subtree_bounds;

/* Turns bounds by the rank that is added to a node into bounds by the terms that are. It overwrites
 * the former. */
void vs_bound_by_terms(const vs_node *node, const vs_subtree_bounds *bounds, double *by_columns,
                       double *by_terms);

typedef struct {
    size_t largest_stub;                                                    /* in terms */
    double (*stub_seconds)(const vs_problem *problem, const vs_node *stub); /* rough */

    /* Both may hold stubs back. A NULL stub ends the task: all must then be in its sums. */
    vs_status (*tally)(vs_tally *tally, const vs_tree *tree, const vs_node *stub);
    vs_status (*average)(vs_averager *averager, const vs_tree *tree, const vs_node *stub);

    /* Optional, for family/one_by_one.h: the log Bayes factors of all a stub's models. Bit b of a
     * model's number says whether it holds free term b. */
    vs_status (*score_leaves)(void *scratch, const vs_tree *tree, const vs_node *stub,
                              double *log_bf);

    /* The rest are optional; without them the search visits every model. A failure is in the job.
     */

    /* Of the node's smallest model. */
    double (*own_log_bf)(void *scratch, const vs_tree *tree, const vs_node *node);

    /* Fills log_largest, and log_sum if that is at hand. It sees every node on the way down from
     * the last one with new_model set. */
    vs_status (*bound)(void *scratch, const vs_tree *tree, const vs_node *node,
                       vs_subtree_bounds *bounds);
    double (*bound_seconds)(const vs_problem *problem, const vs_node *node); /* if it is slow */

    /* Tries to fill log_sum after all, for a node with new_model set that `bound` has just seen. */
    void (*sharpen)(void *scratch, const vs_node *node, vs_subtree_bounds *bounds);
} vs_subtrees;

#endif
