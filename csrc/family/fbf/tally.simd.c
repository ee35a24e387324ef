/* The exact search's scorer under FBF. */
#include "search/exact/tally.h"
#include "family/fbf/queues.h"

static vs_status add_batch(void *data, const vs_fbf_batch *batch)
{
    vs_tally *tally = data;
    for (size_t lane = 0; lane < batch->lanes.used; lane++) {
        const vs_fbf_leaf *leaf = &batch->leaf[lane];
        const double log_weight = batch->lanes.log_bf[lane] - leaf->cost;
        if (log_weight == -INFINITY)
            continue;
        vs_totals_add_model(tally->totals, leaf->terms, leaf->size, log_weight);
        VS_TRY(vs_best_offer(&tally->best, leaf->terms, leaf->size, log_weight));
    }
    return VS_OK;
}

vs_status VS_PER_ISA(vs_tally_fbf)(vs_tally *tally, const vs_tree *tree, const vs_node *stub)
{
    vs_fbf_queues *queues = tally->scratch;
    if (!queues) {
        queues = tally->scratch = VS_NEW(tally->plan->job, vs_fbf_queues, 1);
        if (!queues)
            return vs_job_status(tally->plan->job);
        VS_TRY(vs_start_fbf_queues(tally->plan, add_batch, tally, queues));
    }
    return vs_queue_fbf_stub(queues, tree, stub);
}
