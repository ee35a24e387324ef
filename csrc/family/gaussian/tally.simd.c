/* The first pass: adds up the weights of a batch of stubs, by size and by term. */
#include "family/gaussian/scores.h"

enum { SIZES = VS_MAX_STUB_TERMS + 1, GROUP_SIZES = SIZES - VS_GROUP_TERMS };

/* A batch's weights, summed by the number of free terms in a leaf. */
typedef struct {
    vs_vec all[SIZES];
    vs_vec holding[VS_MAX_STUB_TERMS][SIZES];
    vs_vec by_place[GROUP_SIZES]
                   [VS_GROUP]; /* by the size of a group's first leaf, and place in it */
} batch_sums;

typedef struct {
    vs_queues queues;
    batch_sums sums;
    vs_vec *scores;
    size_t *terms;
    double leaves[SIZES][SIZES]; /* [m][j]: those of m free terms that hold at most j */
} kernel;

/* The next larger number with as many bits set (Gosper). */
static size_t next_of_size(size_t leaf)
{
    const size_t carried = leaf + (leaf & -leaf);
    return leaf == 0 ? SIZE_MAX : carried | (leaf ^ carried) >> (2 + __builtin_ctzl(leaf));
}

static vs_status offer_leaves(vs_tally *tally, const vs_batch *batch, size_t index, size_t added)
{
    const kernel *self = tally->pass.kernel;
    const vs_lane *lane = &batch->lane[index];
    const double *threshold = &tally->best.threshold[lane->size + added];
    for (size_t leaf = ((size_t)1 << added) - 1; leaf >> batch->terms == 0;
         leaf = next_of_size(leaf)) {
        const double log_weight = self->scores[leaf][index] - lane->cost[added];
        if (log_weight >= *threshold && log_weight > -INFINITY)
            VS_TRY(vs_best_offer(&tally->best, self->terms, vs_leaf_terms(lane, leaf, self->terms),
                                 log_weight));
    }
    return VS_OK;
}

/* How many terms the lane may still add. */
static size_t room_in(const vs_tally *tally, const vs_batch *batch, size_t index)
{
    return vs_least(batch->terms, tally->totals->sizes - 1 - batch->lane[index].size);
}

/* Keeps the best leaves, and finds what to subtract from scores to put them on the totals' scales.
 * Leaves that must not count get infinity. */
static vs_status find_offsets(vs_tally *tally, const vs_batch *batch, const vs_vec *largest,
                              vs_vec *offset)
{
    for (size_t index = 0; index < batch->lanes; index++) {
        const vs_lane *lane = &batch->lane[index];
        for (size_t added = 0; added <= room_in(tally, batch, index); added++) {
            const double log_weight = largest[added][index] - lane->cost[added];
            vs_totals_make_room(tally->totals, lane->size + added, log_weight);
            if (log_weight >= tally->best.threshold[lane->size + added])
                VS_TRY(offer_leaves(tally, batch, index, added));
        }
    }
    for (size_t added = 0; added < SIZES; added++)
        offset[added] = vs_splat(INFINITY);
    for (size_t index = 0; index < batch->lanes; index++)
        for (size_t added = 0; added <= room_in(tally, batch, index); added++)
            offset[added][index] = tally->totals->log_scale[batch->lane[index].size + added] +
                                   batch->lane[index].cost[added];
    return VS_OK;
}

static void clear_sums(const vs_batch *batch, batch_sums *sums)
{
    const size_t terms = vs_leaf_size(vs_leaf_count(batch) - 1);
    for (size_t size = 0; size <= terms; size++) {
        sums->all[size] = vs_splat(0);
        for (size_t term = 0; term < terms; term++)
            sums->holding[term][size] = vs_splat(0);
    }
    memset(sums->by_place, 0, (terms - VS_GROUP_TERMS + 1) * sizeof *sums->by_place);
}

/* A leaf's weight is added twice: to its place in the group, which settles the lowest terms
 * afterwards, and to the group's sums by size, which the higher terms share. */
static void sum_weights(const vs_batch *batch, const vs_vec *scores, const vs_vec *offset,
                        batch_sums *sums)
{
    for (size_t first = 0; first < vs_leaf_count(batch); first += VS_GROUP) {
        const size_t size = vs_leaf_size(first);
        vs_vec group[VS_GROUP_TERMS + 1] = {0};
#pragma GCC unroll 16
        for (size_t i = 0; i < VS_GROUP; i++) {
            const vs_vec weight = vs_exp(scores[first + i] - offset[size + vs_leaf_size(i)]);
            sums->by_place[size][i] += weight;
            group[vs_leaf_size(i)] += weight;
        }
        for (size_t bits = first; bits != 0; bits &= bits - 1)
#pragma GCC unroll 5
            for (size_t added = 0; added <= VS_GROUP_TERMS; added++)
                sums->holding[__builtin_ctzl(bits)][size + added] += group[added];
    }
    for (size_t size = 0; size <= vs_leaf_size(vs_leaf_count(batch) - VS_GROUP); size++)
#pragma GCC unroll 16
        for (size_t i = 0; i < VS_GROUP; i++) {
            sums->all[size + vs_leaf_size(i)] += sums->by_place[size][i];
#pragma GCC unroll 4
            for (size_t term = 0; term < VS_GROUP_TERMS; term++)
                if (i >> term & 1)
                    sums->holding[term][size + vs_leaf_size(i)] += sums->by_place[size][i];
        }
}

static void add_lane(vs_totals *totals, const vs_batch *batch, size_t index, const batch_sums *sums)
{
    const vs_lane *lane = &batch->lane[index];
    double all[VS_TOTALS_PADDING] = {0};
    for (size_t added = 0; added <= batch->terms; added++) {
        all[added] = sums->all[added][index];
        totals->mass[lane->size + added] += all[added];
    }
    for (size_t i = 0; i < lane->size; i++) {
        double *row = totals->inclusion + lane->terms[i] * totals->stride + lane->size;
        for (size_t added = 0; added <= batch->terms; added += VS_LANES)
            vs_store(row + added, vs_load(row + added) + vs_load(all + added));
    }
    for (size_t i = 0; i < batch->terms; i++) {
        double *row = totals->inclusion + lane->terms[lane->size + i] * totals->stride + lane->size;
        for (size_t added = 1; added <= batch->terms; added++)
            row[added] += sums->holding[i][added][index];
    }
}

static vs_status process(void *data, vs_batch *batch)
{
    vs_tally *tally = data;
    kernel *self = tally->pass.kernel;
    vs_gaussian *gaussian = tally->pass.scratch;
    vs_vec largest[SIZES];
    vs_vec offset[SIZES];
    vs_batch_residuals(&self->queues, batch, self->scores);
    VS_TRY(vs_batch_scores(&gaussian->table, batch, self->scores, self->scores, largest));
    VS_TRY(vs_dilute_scores(&self->queues, batch, self->scores, largest));
    VS_TRY(find_offsets(tally, batch, largest, offset));
    clear_sums(batch, &self->sums);
    sum_weights(batch, self->scores, offset, &self->sums);
    for (size_t index = 0; index < batch->lanes; index++) {
        add_lane(tally->totals, batch, index, &self->sums);
        tally->totals->models += self->leaves[batch->terms][room_in(tally, batch, index)];
    }
    return VS_OK;
}

static vs_status start(vs_tally *tally)
{
    const vs_pass *pass = &tally->pass;
    kernel *self = VS_NEW(pass->job, kernel, 1);
    vs_vec *scores = VS_NEW(pass->job, vs_vec, (size_t)1 << pass->stub_terms);
    size_t *terms = VS_NEW(pass->job, size_t, pass->problem->terms);
    VS_TRY(vs_job_status(pass->job));
    self->queues = (vs_queues){.pass = pass, .process = process, .data = tally};
    self->scores = scores;
    self->terms = terms;
    for (size_t m = 0; m < SIZES; m++) {
        self->leaves[m][0] = 1;
        for (size_t j = 1; j < SIZES; j++)
            self->leaves[m][j] = m == 0 ? 1 : self->leaves[m - 1][j] + self->leaves[m - 1][j - 1];
    }
    tally->pass.kernel = self;
    return VS_OK;
}

vs_status VS_PER_ISA(vs_gaussian_tally)(vs_tally *tally, const vs_tree *tree, const vs_node *stub)
{
    if (!tally->pass.kernel)
        VS_TRY(start(tally));
    vs_queues *queues = &((kernel *)tally->pass.kernel)->queues;
    return stub ? vs_queue_stub(queues, tree, stub) : vs_flush_queues(queues);
}
