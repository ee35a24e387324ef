/* Turns a batch's values of Q into log weights. */
#include "search/exact/batch.h"

typedef struct {
    vs_bf_table *table;
    vs_bf_lanes rows[VS_MAX_STUB_COLUMNS + 1]; /* by the columns that a leaf adds */
    size_t columns[VS_GROUP];                  /* that each leaf of a group adds, and its cost */
    vs_vec cost[VS_GROUP];
} scorer;

static vs_status prepare(scorer *self, const vs_batch *batch)
{
    for (int lane = 0; lane < VS_LANES; lane++)
        for (size_t c = 0; c <= batch->columns; c++) {
            const vs_bf_row *row = vs_bf_table_row(self->table, batch->lane[lane].columns + c);
            if (!row)
                return vs_job_status(self->table->job);
            vs_set_bf_lane(&self->rows[c], lane, row);
        }
    self->columns[0] = 0;
    self->cost[0] = vs_splat(0);
    for (size_t leaf = 1; leaf < VS_GROUP; leaf++) {
        const size_t term = (size_t)__builtin_ctzl(leaf), rest = leaf & (leaf - 1);
        self->columns[leaf] = self->columns[rest] + (term < batch->terms ? batch->width[term] : 0);
        self->cost[leaf] = self->cost[rest] + batch->cost[term];
    }
    return VS_OK;
}

/* Locating all of a group's pieces before reading any hides the latency of both steps. */
VS_INLINE void look_up_group(scorer *self, const vs_bf_lanes *rows, const vs_vec *q, vs_vec *values)
{
    const vs_bf_table table = *self->table;
    vs_bf_place places[VS_GROUP];
    vs_vec sum = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < VS_GROUP; i++)
        places[i] = vs_bf_locate(&table, &rows[self->columns[i]], q[i]);
#pragma GCC unroll 4
    for (size_t i = 0; i < VS_GROUP; i++) {
        values[i] = vs_bf_evaluate(&places[i]);
        sum += values[i];
    }
    if (vs_any_nan(sum))
        for (size_t i = 0; i < VS_GROUP; i++)
            if (vs_any_nan(values[i]))
                values[i] = vs_bf_build(self->table, &rows[self->columns[i]], q[i]);
}

VS_INLINE void score_leaves(scorer *self, const vs_batch *batch, bool plain, const vs_vec *q,
                            vs_vec *scores, vs_vec *largest)
{
    for (size_t first = 0; first < vs_leaf_count(batch); first += VS_GROUP) {
        size_t columns = 0, size = 0;
        vs_vec cost = {0}, values[VS_GROUP];
        for (size_t bits = first; bits != 0; bits &= bits - 1, size++) {
            columns += batch->width[__builtin_ctzl(bits)];
            cost += batch->cost[__builtin_ctzl(bits)];
        }
        look_up_group(self, self->rows + columns, q + first, values);
        vs_vec group_largest[VS_GROUP_TERMS + 1];
        memcpy(group_largest, largest + size, sizeof group_largest);
#pragma GCC unroll 16
        for (size_t i = 0; i < VS_GROUP; i++) {
            const vs_vec score =
                plain ? values[i]
                      : vs_select(q[first + i] < INFINITY, values[i] - (cost + self->cost[i]),
                                  vs_splat(-INFINITY));
            scores[first + i] = score;
            group_largest[vs_leaf_size(i)] = vs_max(score, group_largest[vs_leaf_size(i)]);
        }
        memcpy(largest + size, group_largest, sizeof group_largest);
    }
}

vs_status vs_batch_scores(vs_bf_table *table, const vs_batch *batch, const vs_vec *q,
                          vs_vec *scores, vs_vec *largest)
{
    scorer self;
    self.table = table;
    VS_TRY(prepare(&self, batch));
    for (size_t size = 0; size <= VS_MAX_STUB_TERMS; size++)
        largest[size] = vs_splat(-INFINITY);
    if (batch->plain)
        score_leaves(&self, batch, true, q, scores, largest);
    else
        score_leaves(&self, batch, false, q, scores, largest);
    return VS_OK;
}
