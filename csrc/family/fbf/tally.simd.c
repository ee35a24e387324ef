/* The exact search's scorer under FBF. */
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

vs_status VS_PER_ISA(vs_fbf_tally)(vs_tally *tally, const vs_tree *tree, const vs_node *stub)
{
    vs_fbf_queues *queues = tally->pass.kernel;
    if (!queues) {
        queues = tally->pass.kernel = VS_NEW(tally->pass.job, vs_fbf_queues, 1);
        if (!queues)
            return vs_job_status(tally->pass.job);
        VS_TRY(vs_start_fbf_queues(&tally->pass, add_batch, tally, queues));
    }
    return vs_queue_fbf_stub(queues, tree, stub);
}
