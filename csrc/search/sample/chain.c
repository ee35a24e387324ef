#include "search/sample/chain.h"

#include <math.h>
#include <string.h>

/* A draw takes its terms and two more numbers, its size and its weight. The budget for them grows
 * only when it would not hold the fewest draws. */
enum { NUMBERS_BESIDE_TERMS = 2, FIRST_BUDGET = 1 << 14, FEWEST_DRAWS = 256, MOST_DRAWS = 2048 };

/* That of a term that is in half the time, for want of two batches to compare. */
static const double LARGEST_VARIANCE = 0.25;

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
                        .draw_budget = FIRST_BUDGET,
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
        vs_free(space->job, chain->record.held[size]);
        chain->record.held[size] = NULL;
        chain->record.time[size] = 0;
    }
    memset(chain->sum_x, 0, 3 * space->terms * sizeof *chain->sum_x);
    chain->sum_w = 0;
    chain->sum_ww = 0;
    chain->time = 0;
    chain->moves_ahead = 0;
    chain->record.iterations = 0;
    vs_set_clear(&chain->record.draws);
    chain->draw_spacing = 0;
    chain->draw_wait = 0;
}

double *vs_chain_new_row(vs_chain *chain, size_t size)
{
    const vs_space *space = chain->shared->space;
    chain->record.held[size] = VS_NEW(space->job, double, space->stride);
    return chain->record.held[size];
}

vs_status vs_chain_take_held(vs_chain *chain, vs_walker *walker)
{
    const vs_subset *subset = &walker->narrow.subset;
    for (size_t size = walker->first_held; size < walker->end_held; size++) {
        double *by_place = vs_walker_row(walker, size);
        double *by_term = vs_chain_row(chain, size);
        if (!by_place || !by_term)
            return vs_job_status(walker->space->job);
        for (size_t place = 0; place < subset->count; place++)
            by_term[subset->terms[place]] += by_place[place];
        memset(by_place, 0, walker->narrow.stride * sizeof *by_place);
    }
    return VS_OK;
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
        const double x = total[term] - chain->sum_x[term];
        const double mean = total[term] / chain->sum_w;
        chain->sum_x[term] = total[term];
        chain->sum_xx[term] += x * x;
        chain->sum_xw[term] += x * w;
        const double squares =
            chain->sum_xx[term] - mean * (2 * chain->sum_xw[term] - mean * chain->sum_ww);
        record->variance[term] =
            pairs > 1e-9 * chain->sum_ww ? fmax(squares, 0) / pairs : LARGEST_VARIANCE;
    }
}

/* Keeps the last draw and every other one before it, so that the next is a whole spacing away. The
 * set is refilled from itself, which is safe since each draw only moves towards the front. */
static vs_status halve_draws(vs_chain *chain)
{
    vs_model_set *draws = &chain->record.draws;
    const size_t count = draws->count;
    vs_set_clear(draws);
    for (size_t i = (count + 1) % 2; i < count; i += 2)
        VS_TRY(vs_set_add(chain->shared->space->job, draws, draws->models[i], draws->weights[i]));
    chain->draw_wait += chain->draw_spacing;
    chain->draw_spacing *= 2;
    return VS_OK;
}

vs_status vs_chain_draw(vs_chain *chain, const vs_state *state)
{
    const vs_space *space = chain->shared->space;
    vs_model_set *draws = &chain->record.draws;

    /* What came before a stay this much longer is too light to keep. */
    if (-chain->draw_wait > chain->draw_spacing * MOST_DRAWS * MOST_DRAWS) {
        vs_set_clear(draws);
        chain->draw_spacing = -chain->draw_wait;
    }
    const size_t length = NUMBERS_BESIDE_TERMS + state->model.size;
    if (chain->draw_budget < FEWEST_DRAWS * length)
        chain->draw_budget = 2 * length * FEWEST_DRAWS;

    const double log_posterior = state->log_weight + space->problem->log_prior[state->model.size];
    while (chain->draw_wait < 0) {
        const size_t used = NUMBERS_BESIDE_TERMS * draws->count + draws->term_count;
        if (draws->count == MOST_DRAWS || used + length > chain->draw_budget) {
            VS_TRY(halve_draws(chain));
        } else {
            VS_TRY(vs_set_add(space->job, draws, state->model, log_posterior));
            chain->draw_wait += chain->draw_spacing;
        }
    }
    return VS_OK;
}

/* Flipping the same terms again undoes a jump, so the proposal is symmetric. */
vs_status vs_chain_jump(vs_chain *chain, vs_walker *walker, bool *moved)
{
    const vs_space *space = walker->space;
    const vs_model_set *jumps = &chain->shared->modes.jumps;
    *moved = false;
    if (jumps->count == 0)
        return VS_OK;
    const vs_model flips = jumps->models[vs_random_below(&chain->random, jumps->count)];
    const vs_change change = {flips.terms, flips.size};
    double log_weight = 0;
    VS_TRY(vs_walker_weigh(walker, change, &log_weight));
    if (log_weight == -INFINITY)
        return VS_OK;
    const size_t size = vs_size_after(&walker->state, change);
    const double log_ratio = log_weight + space->log_prior[size] - vs_walker_log_posterior(walker);
    *moved = vs_random_uniform(&chain->random) < exp(log_ratio);
    return *moved ? vs_walker_change(walker, change, log_weight) : VS_OK;
}
