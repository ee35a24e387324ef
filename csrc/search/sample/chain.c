#include "search/sample/chain.h"

#include <math.h>
#include <string.h>

enum { DRAW_ROOM = 1 << 14, FEWEST_DRAWS = 256, MOST_DRAWS = 2048 };

vs_status vs_chain_start(const vs_shared *shared, vs_random random, vs_chain *chain)
{
    const vs_space *space = shared->space;
    vs_job *job = space->job;
    *chain = (vs_chain){.shared = shared,
                        .random = random,
                        .record = {.log_prior = space->problem->log_prior,
                                   .sizes = space->sizes,
                                   .time = VS_NEW(job, double, space->sizes),
                                   .held = VS_NEW(job, double *, space->sizes),
                                   .variance = VS_NEW(job, double, space->terms)},
                        .draws = {.values = VS_NEW(job, double, DRAW_ROOM), .room = DRAW_ROOM},
                        .working_time = VS_NEW(job, double, space->sizes),
                        .sum_x = VS_NEW(job, double, 3 * space->terms)};
    VS_TRY(vs_job_status(job));
    chain->sum_xx = chain->sum_x + space->terms;
    chain->sum_xw = chain->sum_xx + space->terms;
    return vs_known_start(space, shared->known.best.keep, &chain->fresh);
}

void vs_chain_forget(vs_chain *chain)
{
    const vs_space *space = chain->shared->space;
    for (size_t size = 0; size < space->sizes; size++) {
        if (chain->record.held[size])
            vs_free(space->job, chain->record.held[size]);
        chain->record.held[size] = NULL;
        chain->record.time[size] = 0;
    }
    memset(chain->sum_x, 0, 3 * space->terms * sizeof *chain->sum_x);
    chain->record.iterations = chain->time = chain->sum_w = chain->sum_ww = 0;
    chain->draws = (vs_draws){.values = chain->draws.values, .room = chain->draws.room};
}

double *vs_chain_new_row(vs_chain *chain, size_t size)
{
    const vs_space *space = chain->shared->space;
    return chain->record.held[size] = VS_NEW(space->job, double, space->stride);
}

/* The variance of a ratio of sums of independent batches, which need not be equally long. */
void vs_chain_end_batch(vs_chain *chain)
{
    const vs_record *record = &chain->record;
    const size_t terms = chain->shared->space->terms;
    double *total = record->variance;
    memset(total, 0, terms * sizeof *total);
    for (size_t size = 0; size < record->sizes; size++)
        for (size_t term = 0; record->held[size] && term < terms; term++)
            total[term] += record->held[size][term];
    const double w = chain->time - chain->sum_w;
    chain->sum_w = chain->time;
    chain->sum_ww += w * w;
    const double pairs = chain->sum_w * chain->sum_w - chain->sum_ww;
    for (size_t term = 0; term < terms; term++) {
        const double x = total[term] - chain->sum_x[term], mean = total[term] / chain->sum_w;
        chain->sum_x[term] = total[term];
        chain->sum_xx[term] += x * x;
        chain->sum_xw[term] += x * w;
        const double squares =
            chain->sum_xx[term] - mean * (2 * chain->sum_xw[term] - mean * chain->sum_ww);
        record->variance[term] = pairs > 1e-9 * chain->sum_ww ? fmax(squares, 0) / pairs : 0.25;
    }
}

/* Keeps the last draw and every other one before it, so that the next is a whole spacing away. */
static void thin(vs_draws *draws)
{
    const double *from = draws->values;
    draws->used = 0;
    for (size_t left = draws->count; left > 0; left--) {
        const size_t length = VS_DRAW_HEADER + (size_t)from[1];
        if (left % 2 == 1) {
            memmove(draws->values + draws->used, from, length * sizeof *from);
            draws->used += length;
        }
        from += length;
    }
    draws->count -= draws->count / 2;
    draws->wait += draws->spacing;
    draws->spacing *= 2;
}

vs_status vs_chain_draw(vs_chain *chain, const vs_scored_model *model)
{
    const vs_space *space = chain->shared->space;
    const size_t length = VS_DRAW_HEADER + model->size;
    vs_draws *draws = &chain->draws;
    /* What came before a stay this much longer is too light to keep. */
    if (-draws->wait > draws->spacing * MOST_DRAWS * MOST_DRAWS)
        *draws = (vs_draws){draws->values, 0, draws->room, 0, -draws->wait, draws->wait};
    if (draws->room < FEWEST_DRAWS * length) {
        const size_t room = 2 * length * FEWEST_DRAWS;
        double *values = vs_grow(space->job, draws->values, draws->used, room, sizeof *values);
        VS_TRY(vs_job_status(space->job));
        draws->values = values;
        draws->room = room;
    }
    while (draws->wait < 0) {
        if (draws->count == MOST_DRAWS || draws->used + length > draws->room) {
            thin(draws);
            continue;
        }
        double *next = draws->values + draws->used;
        *next++ = model->log_weight + space->problem->log_prior[model->size];
        *next++ = (double)model->size;
        for (size_t i = 0; i < model->size; i++)
            next[i] = (double)model->terms[i];
        draws->used += length;
        draws->count++;
        draws->wait += draws->spacing;
    }
    return VS_OK;
}

/* Flipping the same terms again undoes a jump, so the proposal is symmetric. */
vs_status vs_chain_jump(vs_chain *chain, vs_walker *walker, bool *moved)
{
    const vs_space *space = walker->space;
    const vs_modes *modes = &chain->shared->modes;
    *moved = false;
    if (modes->jump_count == 0)
        return VS_OK;
    const vs_scored_model *flips =
        &modes->jumps[vs_random_below(&chain->random, modes->jump_count)];
    const vs_change change = {flips->terms, flips->size};
    vs_scored_model target = walker->state.model;
    for (size_t i = 0; i < change.count; i++)
        target.size += walker->state.present[change.terms[i]] ? (size_t)-1 : 1;
    if (target.size >= space->sizes)
        return VS_OK;
    VS_TRY(vs_score_changes(&walker->scorer, &walker->state, 1, &change, &target.log_weight));
    walker->scored++;
    *moved = vs_random_uniform(&chain->random) <
             exp(vs_log_posterior(space, &target) - vs_log_posterior(space, &walker->state.model));
    return *moved ? vs_walker_change(walker, change, target.log_weight) : VS_OK;
}
