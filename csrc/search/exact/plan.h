/* How an exact search will go: the order of terms, the threshold below which subtrees are dropped,
 * where the vector kernel takes over, and the tasks. All of it is fixed before any thread or shard
 * starts, from the problem alone, so neither changes the answer. Memory belongs to the job. */
#ifndef VS_SEARCH_EXACT_PLAN_H
#define VS_SEARCH_EXACT_PLAN_H

#include <math.h>
#include <stdint.h>

#include "base/random.h"
#include "search/exact/bound.h"

enum { VS_MAX_EXACT_COLUMNS = 1000 };

/* A tree of few terms is shallow, and so has room for more, as of a factor with many levels. */
enum { VS_FEW_EXACT_TERMS = 24, VS_MAX_COLUMNS_OF_FEW_TERMS = 2000 };

typedef struct {
    double tolerance;   /* the share of the posterior that may be left out */
    double max_seconds; /* of estimated work on one thread, for one shard */
    size_t shard, shards;
} vs_exact_settings;

/* What one thread walks the tree with. */
typedef struct {
    vs_tree tree;
    void *scratch; /* the family's */
    vs_bounder bounder;
} vs_explorer;

typedef struct {
    vs_job *job;
    const vs_problem *problem;
    vs_exact_settings settings;
    vs_node root;
    bool *may_be_redundant; /* by term; NULL if no terms overlap */
    const vs_subtrees *subtrees;
    vs_bound_tables bounds;
    vs_explorer **explorers; /* by worker; made on first use */

    double log_threshold; /* on a subtree's posterior mass; -infinity to visit every model */
    size_t stub_terms;
    double seconds;  /* estimated, on one thread */
    bool affordable; /* if not, `seconds` is only a lower bound, and there are no tasks */

    /* The tree is cut into pieces, and task t takes pieces t, t + tasks, ... */
    size_t tasks, pieces;
    vs_step *paths; /* root.free_terms decisions for each piece */
    size_t *depths;
    uint64_t signature; /* equal in plans whose shards fit together */
} vs_plan;

vs_status vs_plan_search(vs_job *job, const vs_problem *problem, const vs_exact_settings *settings,
                         vs_plan *plan);

/* One shard of many cannot search again, since the others would have to as well. */
static inline bool vs_must_tighten(const vs_plan *plan, double error_bound)
{
    return error_bound > plan->settings.tolerance && plan->settings.shards == 1;
}

/* Plans again with a lower threshold, after a search left out `error_bound`, which was too much. */
vs_status vs_tighten_plan(vs_plan *plan, double error_bound);

/* The worker's explorer, or NULL when the job has failed. */
vs_explorer *vs_plan_explorer(const vs_plan *plan, size_t worker);

/* A pass for the worker, whose explorer must have been made. */
vs_pass vs_plan_pass(const vs_plan *plan, size_t worker);

/* The log posterior mass of the node's smallest model, before normalising. Only for a family with
 * bounds. */
double vs_own_log_mass(const vs_plan *plan, vs_explorer *explorer, const vs_node *node);

/* The node's free terms if it can be a stub, and otherwise more than any stub has. */
static inline size_t vs_stub_terms(const vs_node *node)
{
    const bool is_free = node->tied_terms == 0 && !node->may_overlap;
    return is_free && node->free_columns <= VS_MAX_STUB_COLUMNS ? node->free_terms : SIZE_MAX;
}

/* An upper bound on the mass below the node, over the threshold. Below 1, the node is dropped. */
static inline double vs_plan_bound(const vs_plan *plan, vs_explorer *explorer, const vs_node *node)
{
    if (plan->log_threshold == -INFINITY)
        return INFINITY;
    return VS_DISPATCH(plan->job->isa, vs_bound_node)(&explorer->bounder, node,
                                                      plan->log_threshold);
}

/* A rough log of the work below a node with that bound, for comparing nodes. */
static inline double vs_log_work(const vs_node *node, double bound)
{
    const double whole = M_LN2 * (double)node->free_terms;
    return bound == INFINITY ? whole
                             : fmin(whole, log((double)node->free_terms + 1) + 0.4 * log(bound));
}

/* How to go on from a node that is neither dropped nor a stub. A new order is worth its cost only
 * above a large subtree of correlated columns, and just after an exclusion. */
static inline vs_verdict vs_way_on(const vs_plan *plan, const vs_tree *tree, const vs_node *node,
                                   double bound)
{
    const double m = (double)node->free_columns;
    const bool changed = node->depth == 0 || !tree->path[node->depth - 1].included;
    const bool large =
        node->free_terms > VS_MAX_STUB_TERMS + 1 && bound < INFINITY && bound > 500 * m * m;
    const bool correlated = plan->bounds.design.least_eigenvalue == 0;
    return correlated && changed && large && node->tied_terms == 0 ? VS_REORDER : VS_GO_ON;
}

#endif
