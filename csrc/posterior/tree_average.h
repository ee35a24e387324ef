/* The exact mean and covariance of the slopes under the model average, and a weighted sample of
 * models, from a second pass over the exact search's tree. All is in z's units.
 */
#ifndef VS_POSTERIOR_TREE_AVERAGE_H
#define VS_POSTERIOR_TREE_AVERAGE_H

#include "posterior/average.h"
#include "search/exact/plan.h"

typedef struct {
    double log_evidence;     /* from the first pass */
    const double *inclusion; /* likewise, by term */
    vs_model best;           /* likewise: the most probable model */
    size_t draws;
    uint64_t seed;
} vs_average_settings;

/* Like the first pass, it tightens the plan and starts again if it left out too much. There is no
 * result if the plan is, or becomes, unaffordable. Memory belongs to the job. */
vs_status vs_average_tree(vs_plan *plan, const vs_average_settings *settings, vs_average *average);

#endif
