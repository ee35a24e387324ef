/* The exact search: every model's weight, or all but a proved share of the posterior. */
#ifndef VS_SEARCH_EXACT_SEARCH_H
#define VS_SEARCH_EXACT_SEARCH_H

#include "model/best.h"
#include "model/totals.h"
#include "search/exact/plan.h"

/* Memory belongs to the job. */
typedef struct {
    vs_finished_totals totals;
    vs_model_set best; /* ranked (model/best.h) */
} vs_exact_result;

/* Keeps the `keep` best models of each size. If more than the tolerance was left out, it tightens
 * the plan and searches again, unless it is one shard of many. There is no result if the plan is,
 * or becomes, unaffordable. */
vs_status vs_exact_search(vs_plan *plan, size_t keep, vs_exact_result *result);

#endif
