/* Walks the tree below a batch of stubs, in vector lanes. A column's row is final once the column
 * is included, so a leaf's triangle is those rows, less the entries of the excluded columns. */
#include "family/fbf/queues.h"

/* A node below the stubs. The positions included so far are queues->places[lowest] onwards,
 * ascending, and queues->rows has their rows beside them. */
typedef struct {
    size_t terms, order; /* still free */
    size_t leaf, lowest;
    const vs_vec *rows;
    vs_vec *scratch;
    vs_vec q, cost;
    vs_mask regular;
} branch;

static vs_status flush_saturated(vs_fbf_queues *queues)
{
    vs_fbf_batch *batch = &queues->saturated;
    if (batch->lanes.used == 0)
        return VS_OK;
    VS_TRY(vs_fbf_score_lanes(&batch->lanes));
    VS_TRY(queues->process(queues->data, batch));
    batch->lanes.used = 0;
    return vs_poll(queues->pass->job);
}

static void describe_leaf(const vs_lane *lane, size_t number, const size_t *places, size_t k,
                          vs_fbf_leaf *leaf)
{
    leaf->size = vs_leaf_terms(lane, number, leaf->terms);
    for (size_t i = 0; i < k; i++)
        leaf->columns[i] = lane->positions[places[i]];
}

static void assemble(const vs_vec *const *rows, const size_t *places, size_t order, vs_vec q,
                     vs_vec *triangle)
{
    *triangle++ = q;
    for (size_t i = 0; i < order; i++) {
        const vs_vec *row = rows[i];
        *triangle++ = row[0];
        for (size_t j = 0; j <= i; j++)
            *triangle++ = row[places[j]];
    }
}

/* The tree's triangle is that of X'X, which says nothing of a saturated model. Those start again
 * from their columns, in a batch of their own. */
static vs_status score_leaf(vs_fbf_queues *queues, const vs_batch *stubs, const branch *at)
{
    const vs_problem *problem = queues->pass->problem;
    vs_fbf_lanes *lanes = &queues->unsaturated.lanes;
    const size_t *places = queues->places + at->lowest;
    vs_vec held = {0};
    size_t order = 0;
    for (size_t index = 0; index < stubs->lanes; index++) {
        const vs_lane *lane = &stubs->lane[index];
        const size_t k = lane->columns + stubs->columns - at->lowest;
        const bool saturated = k >= lanes->data.degrees;
        lanes->k[index] = 0;
        const bool has_mass = at->regular[index] || (saturated && !vs_is_diluted(problem));
        if (lane->size + vs_leaf_size(at->leaf) > problem->max_terms || !has_mass)
            continue;
        vs_fbf_leaf *leaf = saturated ? &queues->saturated.leaf[queues->saturated.lanes.used]
                                      : &queues->unsaturated.leaf[index];
        describe_leaf(lane, at->leaf, places, k, leaf);
        leaf->cost = lane->cost[vs_leaf_size(at->leaf)] + at->cost[index];
        if (saturated) {
            VS_TRY(vs_fbf_take_columns(&queues->saturated.lanes, leaf->columns, k));
            if (queues->saturated.lanes.used == VS_LANES)
                VS_TRY(flush_saturated(queues));
        } else {
            held[index] = 1;
            lanes->k[index] = k;
            order = k > order ? k : order;
        }
    }
    if (!vs_any(held > 0))
        return VS_OK;
    VS_TRY(vs_fbf_make_room(lanes, order));
    assemble(queues->rows + at->lowest, places, order, at->q, lanes->triangle);
    lanes->used = stubs->lanes;
    VS_TRY(vs_fbf_score_lanes(lanes));
    lanes->log_bf = vs_select(held > 0, lanes->log_bf, vs_splat(-INFINITY));
    return queues->process(queues->data, &queues->unsaturated);
}

static vs_status descend(vs_fbf_queues *queues, const vs_batch *stubs, const branch *at)
{
    if (at->terms == 0)
        return score_leaf(queues, stubs, at);
    const vs_problem *problem = queues->pass->problem;
    const size_t width = stubs->width[at->terms - 1];
    branch with = *at;
    with.terms--;
    with.order -= width;
    branch without = with;

    with.leaf |= (size_t)1 << with.terms;
    with.cost += stubs->cost[with.terms];
    for (size_t i = at->order; i > with.order; i--) {
        queues->places[--with.lowest] = i;
        queues->rows[with.lowest] = at->rows + vs_packed_row(i);
        with.regular &= queues->rows[with.lowest][i] > stubs->min_pivot[i];
        if (vs_is_diluted(problem))
            with.cost -= problem->dilution * vs_log(queues->rows[with.lowest][i]);
    }
    VS_TRY(descend(queues, stubs, &with));

    without.q = vs_exclude_term(at->rows, at->order, width, at->q, at->scratch);
    without.rows = at->scratch;
    without.scratch += vs_packed_row(without.order + 1);
    return descend(queues, stubs, &without);
}

static vs_status score_stubs(void *data, vs_batch *stubs)
{
    vs_fbf_queues *queues = data;
    const double *min_pivot = queues->pass->problem->min_pivot;
    branch top = {.terms = stubs->terms,
                  .order = stubs->columns,
                  .lowest = stubs->columns,
                  .rows = stubs->triangle,
                  .scratch = queues->scratch,
                  .q = stubs->triangle[0]};
    for (size_t index = 0; index < stubs->lanes; index++) {
        const vs_lane *lane = &stubs->lane[index];
        bool regular = true;
        for (size_t i = stubs->columns + 1; i <= stubs->columns + lane->columns; i++) {
            queues->places[i - 1] = i;
            queues->rows[i - 1] = stubs->triangle + vs_packed_row(i);
            regular &= queues->rows[i - 1][i][index] > min_pivot[lane->positions[i]];
        }
        top.regular[index] = regular ? -1 : 0;
    }
    return descend(queues, stubs, &top);
}

static void start_batch(const vs_pass *pass, vs_fbf_batch *batch)
{
    batch->lanes = (vs_fbf_lanes){.job = pass->job, .data = vs_fbf_data_of(pass->problem)};
    for (size_t index = 0; index < VS_LANES; index++) {
        batch->leaf[index].terms = VS_NEW(pass->job, size_t, pass->root->free_terms);
        batch->leaf[index].columns = VS_NEW(pass->job, size_t, pass->root->free_columns);
    }
}

vs_status vs_start_fbf_queues(const vs_pass *pass, vs_fbf_process *process, void *data,
                              vs_fbf_queues *queues)
{
    const size_t columns = pass->root->free_columns;
    const size_t area = vs_packed_row(vs_least(columns, VS_MAX_STUB_COLUMNS));
    queues->pass = pass;
    queues->process = process;
    queues->data = data;
    queues->scratch = VS_NEW(pass->job, vs_vec, pass->stub_terms * area);
    queues->rows = VS_NEW(pass->job, const vs_vec *, columns);
    queues->places = VS_NEW(pass->job, size_t, columns);
    for (size_t i = 0; i < VS_FBF_QUEUES; i++)
        queues->stubs[i] =
            (vs_queues){.pass = pass, .process = score_stubs, .data = queues, .whole = true};
    start_batch(pass, &queues->unsaturated);
    start_batch(pass, &queues->saturated);
    return vs_job_status(pass->job);
}

vs_status vs_queue_fbf_stub(vs_fbf_queues *queues, const vs_tree *tree, const vs_node *stub)
{
    const bool sorts = queues->pass->root->free_columns < VS_FBF_QUEUES;
    if (stub)
        return vs_queue_stub(&queues->stubs[sorts ? stub->columns : 0], tree, stub);
    for (size_t i = 0; i <= (sorts ? queues->pass->root->free_columns : 0); i++)
        VS_TRY(vs_flush_queues(&queues->stubs[i]));
    return flush_saturated(queues);
}
