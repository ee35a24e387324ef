/* The exact mean and covariance of the slopes under the model average, and a weighted sample of
 * models, from a second pass over the exact search's tree. All is in z's units.
 *
 * Given a model and g, the slopes have mean s b and covariance s sigma^2 V, where b are the least
 * squares slopes, V = (X'X)^-1, s = g / (1 + g) and t = 1 - s. Sums are taken about a reference r,
 * because near a perfect fit a variance is far below the rounding of a squared mean. */
#ifndef VS_POSTERIOR_TREE_AVERAGE_H
#define VS_POSTERIOR_TREE_AVERAGE_H

#include "family/degrees.h"
#include "model/picker.h"
#include "search/exact/plan.h"

/* Sums over models, each weighted by its probability. With e = b - r, and 1 in the response's
 * place, the slopes less r are s e - t r. A scorer with no such form may leave s = 1 and t = 0, and
 * add the moments of the slopes less r to `second` itself. */
typedef struct {
    double mass, t, t_squared;
    double variance; /* of the errors */
    double *cross;   /* [column]: E(s t) e */
    /* E(s^2) e e' + E(s sigma^2) V, square on z's columns. Each pair is added to once, in either
     * of its two places. */
    vs_matrix second;
    vs_picker picker;
} vs_moment_sums;

/* One for each thread. */
typedef struct {
    const vs_plan *plan;
    size_t worker;
    double log_evidence;
    const double *reference; /* r, by column */
    vs_moment_sums *sums;    /* of the running task */
    void *scratch;           /* the scorer's own; NULL at first */
} vs_averager;

/* As vs_tally_stub: a NULL stub ends the task. */
typedef vs_status vs_average_stub(vs_averager *averager, const vs_tree *tree, const vs_node *stub);

VS_DECLARE_PER_ISA(vs_status, vs_average_by_q,
                   (vs_averager * averager, const vs_tree *tree, const vs_node *stub));
VS_DECLARE_PER_ISA(vs_status, vs_average_fbf,
                   (vs_averager * averager, const vs_tree *tree, const vs_node *stub));

typedef struct {
    double log_evidence;     /* from the first pass */
    const double *inclusion; /* likewise, by term */
    const size_t *best;      /* likewise: the terms of the most probable model */
    size_t best_size;
    size_t draws;
    uint64_t seed;
} vs_average_settings;

/* `mean` and `covariance` are the caller's; the sample belongs to the job, and its weights sum
 * to 1. */
typedef struct {
    double *mean;
    vs_matrix covariance;
    double variance;
    vs_picker sample;
} vs_tree_average;

/* Like the first pass, it tightens the plan and starts again if it left out too much. There is no
 * result if the plan is, or becomes, unaffordable. */
vs_status vs_average_tree(vs_plan *plan, const vs_average_settings *settings,
                          vs_tree_average *average);

#endif
