/* Gathers stubs into batches. */
#include "family/stubs/batch.h"

static vs_batch *new_batch(vs_queues *queues, size_t terms)
{
    const vs_pass *pass = queues->pass;
    const size_t columns = pass->root->free_columns;
    const size_t stub_columns = vs_least(columns, VS_MAX_STUB_COLUMNS);
    const size_t order =
        queues->whole ? vs_least(columns, stub_columns + pass->problem->max_columns) : stub_columns;
    if (!queues->scratch)
        queues->scratch =
            VS_NEW(pass->job, vs_vec, pass->stub_terms * vs_packed_row(stub_columns + 1));
    vs_batch *batch = VS_NEW(pass->job, vs_batch, 1);
    vs_vec *triangle = VS_NEW(pass->job, vs_vec, vs_packed_row(order + 1));
    size_t *lists = VS_NEW(pass->job, size_t, (size_t)2 * VS_LANES * (columns + 1));
    if (!lists)
        return NULL;
    batch->terms = terms;
    batch->triangle = triangle;
    for (size_t lane = 0; lane < VS_LANES; lane++) {
        batch->lane[lane].terms = lists + 2 * lane * (columns + 1);
        batch->lane[lane].positions = batch->lane[lane].terms + columns + 1;
    }
    return batch;
}

static vs_status flush(vs_queues *queues, vs_batch *batch)
{
    if (!batch || batch->lanes == 0)
        return VS_OK;
    /* Idle lanes copy the first, so that they meet nothing that it does not. */
    for (size_t lane = batch->lanes; lane < VS_LANES; lane++) {
        batch->lane[lane].columns = batch->lane[0].columns;
        for (size_t i = 0; i < vs_packed_row(batch->columns + 1); i++)
            batch->triangle[i][lane] = batch->triangle[i][0];
    }
    VS_TRY(queues->process(queues->data, batch));
    batch->lanes = 0;
    return vs_poll(queues->pass->job);
}

vs_status vs_flush_queues(vs_queues *queues)
{
    for (size_t terms = 0; terms <= VS_MAX_STUB_TERMS; terms++)
        VS_TRY(flush(queues, queues->batches[terms]));
    return VS_OK;
}

static bool has_shape(const vs_problem *problem, const vs_batch *batch, const vs_node *stub)
{
    if (batch->columns != stub->free_columns)
        return false;
    if (stub->free_columns == stub->free_terms)
        return true;
    for (size_t i = 0; i < stub->free_terms; i++)
        if (batch->width[i] != vs_term_width(problem, stub->free.terms[i]))
            return false;
    return true;
}

static void copy_terms(vs_batch *batch, size_t index, const vs_tree *tree, const vs_node *stub)
{
    vs_lane *lane = &batch->lane[index];
    lane->size = stub->size;
    lane->columns = stub->columns;
    vs_node_costs(tree, stub, stub->free_terms, lane->cost);
    memcpy(lane->terms, tree->included, stub->size * sizeof *lane->terms);
    for (size_t i = 0; i < stub->free_terms; i++) {
        const size_t term = stub->free.terms[i];
        lane->terms[stub->size + i] = term;
        batch->width[i] = vs_term_width(tree->problem, term);
        batch->cost[i][index] = vs_term_cost(tree->problem, term);
    }
}

/* Returns whether every model of the stub has full rank. Pivots only grow on the way down, so a
 * stub that starts above its limits stays above. */
static bool copy_limits(vs_batch *batch, size_t index, const vs_problem *problem,
                        const vs_node *stub)
{
    bool has_full_rank = true;
    for (size_t i = 1; i <= stub->free_columns; i++) {
        const double min_pivot = problem->min_pivot[stub->free.columns[i]];
        batch->min_pivot[i][index] = min_pivot;
        has_full_rank &= stub->free.pivots[i] > min_pivot;
    }
    return has_full_rank;
}

static void copy_free_triangle(const vs_node *stub, double *packed)
{
    for (size_t i = 0; i <= stub->free_columns; i++) {
        double *row = packed + vs_packed_row(i) * VS_LANES;
        for (size_t j = 0; j < i; j++)
            row[j * VS_LANES] = stub->free.rows[vs_row_start(i) + j];
        row[i * VS_LANES] = stub->free.pivots[i];
    }
}

static void fill_lane(const vs_queues *queues, vs_batch *batch, const vs_tree *tree,
                      const vs_node *stub)
{
    const size_t index = batch->lanes++;
    if (index == 0) {
        batch->columns = stub->free_columns;
        batch->plain = !tree->problem->cost && batch->terms >= VS_GROUP_TERMS;
    }
    copy_terms(batch, index, tree, stub);
    batch->plain &= copy_limits(batch, index, tree->problem, stub);

    double *packed = (double *)batch->triangle + index;
    if (queues->whole)
        vs_whole_triangle(tree, stub, packed, VS_LANES, batch->lane[index].positions);
    else
        copy_free_triangle(stub, packed);
}

vs_status vs_queue_stub(vs_queues *queues, const vs_tree *tree, const vs_node *stub)
{
    if (!queues->batches[stub->free_terms])
        queues->batches[stub->free_terms] = new_batch(queues, stub->free_terms);
    vs_batch *batch = queues->batches[stub->free_terms];
    if (!batch)
        return vs_job_status(tree->job);
    if (!has_shape(tree->problem, batch, stub))
        VS_TRY(flush(queues, batch));
    fill_lane(queues, batch, tree, stub);
    return batch->lanes == VS_LANES ? flush(queues, batch) : VS_OK;
}
