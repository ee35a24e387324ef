#include "search/exact/fbf_queues.h"

#include "search/model.h"

static vs_fbf_batch *new_batch(const vs_plan *plan)
{
    const size_t length = plan->root.free_columns + 1;
    vs_fbf_batch *batch = VS_NEW(plan->job, vs_fbf_batch, 1);
    size_t *lists = VS_NEW(plan->job, size_t, (size_t)2 * VS_LANES * length);
    if (!batch || !lists)
        return NULL;
    batch->lanes.job = plan->job;
    batch->lanes.data = vs_fbf_data_of(plan->problem);
    for (size_t lane = 0; lane < VS_LANES; lane++) {
        batch->leaf[lane].terms = lists + 2 * lane * length;
        batch->leaf[lane].positions = batch->leaf[lane].terms + length;
    }
    return batch;
}

static vs_status flush(vs_fbf_queues *queues, vs_fbf_batch *batch)
{
    if (!batch || batch->lanes.used == 0)
        return VS_OK;
    VS_TRY(vs_fbf_score_lanes(&batch->lanes));
    VS_TRY(queues->process(queues->data, batch));
    batch->lanes.used = 0;
    return vs_poll(queues->plan->job);
}

vs_status vs_flush_fbf_queues(vs_fbf_queues *queues)
{
    for (size_t i = 0; i < VS_FBF_QUEUES; i++)
        VS_TRY(flush(queues, queues->batches[i]));
    return VS_OK;
}

/* The tree's triangle is that of X'X, which says nothing of a saturated model. */
static vs_status take_saturated(vs_fbf_lanes *lanes, const vs_problem *problem, vs_fbf_leaf *leaf)
{
    size_t *columns = leaf->positions + 1, k = 0;
    for (size_t i = 0; i < leaf->size; i++)
        for (size_t j = 0; j < vs_term_width(problem, leaf->terms[i]); j++)
            columns[k++] = problem->first_column[leaf->terms[i]] + j;
    return vs_fbf_take_columns(lanes, columns, k);
}

vs_status vs_queue_fbf_leaf(vs_fbf_queues *queues, const vs_tree *tree, const vs_node *leaf)
{
    const bool saturated = leaf->columns >= tree->problem->n - tree->problem->k0;
    const size_t queue = saturated ? VS_FBF_SATURATED : vs_least(leaf->columns, VS_FBF_LARGE);
    if (!queues->batches[queue])
        queues->batches[queue] = new_batch(queues->plan);
    vs_fbf_batch *batch = queues->batches[queue];
    if (!batch)
        return vs_job_status(tree->job);

    vs_fbf_lanes *lanes = &batch->lanes;
    vs_fbf_leaf *own = &batch->leaf[lanes->used];
    own->size = leaf->size;
    own->cost = leaf->cost;
    memcpy(own->terms, tree->included, leaf->size * sizeof *own->terms);
    if (saturated) {
        VS_TRY(take_saturated(lanes, tree->problem, own));
    } else {
        VS_TRY(vs_fbf_make_room(lanes, leaf->columns));
        vs_whole_triangle(tree, leaf, (double *)lanes->triangle + lanes->used, VS_LANES,
                          own->positions);
        vs_fbf_take_triangle(lanes, own->positions + 1, leaf->columns);
    }
    return lanes->used == VS_LANES ? flush(queues, batch) : VS_OK;
}
