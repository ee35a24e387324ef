/* Scoring the stubs of one thread into totals and best models. */
#ifndef VS_SEARCH_EXACT_TALLY_H
#define VS_SEARCH_EXACT_TALLY_H

#include "model/best.h"
#include "model/totals.h"
#include "search/exact/plan.h"

typedef struct {
    const vs_plan *plan;
    size_t worker;
    vs_totals *totals; /* of the running task */
    vs_best best;
    void *scratch; /* the scorer's own; NULL at first */
} vs_tally;

/* A scorer takes stubs and may hold them back. A NULL stub says that the task is over, and that all
 * must now be in the totals. */
typedef vs_status vs_tally_stub(vs_tally *tally, const vs_tree *tree, const vs_node *stub);

/* The vector kernel, for priors that depend on Q alone. */
VS_DECLARE_PER_ISA(vs_status, vs_tally_by_q,
                   (vs_tally * tally, const vs_tree *tree, const vs_node *stub));

/* The same for FBF. */
VS_DECLARE_PER_ISA(vs_status, vs_tally_fbf,
                   (vs_tally * tally, const vs_tree *tree, const vs_node *stub));

#endif
