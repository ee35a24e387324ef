/* Carries out a plan on threads, handing each stub that is not dropped to a sink. */
#ifndef VS_SEARCH_EXACT_RUN_H
#define VS_SEARCH_EXACT_RUN_H

#include "search/exact/plan.h"

/* Each task gathers its results in a slot, and slots are committed in the order of the tasks, on
 * the calling thread. That is why the sums do not depend on the number of threads. */
typedef struct {
    void *data;
    vs_status (*start_task)(void *data, size_t worker, size_t slot, size_t task);
    vs_status (*take_stub)(void *data, size_t worker, const vs_tree *tree, const vs_node *stub);
    vs_status (*finish_task)(void *data, size_t worker);
    vs_status (*commit)(void *data, size_t slot);
} vs_sink;

size_t vs_slot_count(const vs_plan *plan);

/* Runs this shard's tasks. log_dropped[size], for sizes 0 to max_terms, gets a bound on the weight
 * left out. */
vs_status vs_run_plan(const vs_plan *plan, const vs_sink *sink, double *log_dropped);

#endif
