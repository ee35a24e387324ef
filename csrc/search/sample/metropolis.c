/* Metropolis-Hastings with three moves, equally likely: add a term, delete one, or swap one for
 * another. It scores one model a move, so it needs no shortcut to the neighbours' weights. */
#include <math.h>

#include "search/sample/chain.h"

enum { DELETE, ADD, SWAP, KINDS_OF_MOVE };

typedef struct {
    size_t terms[2];
    double log_odds; /* the part of the acceptance ratio that is not the weights' */
} proposal;

static size_t any_outside(vs_random *random, const vs_walker *walker)
{
    for (;;) {
        const size_t term = vs_random_below(random, walker->space->terms);
        if (!walker->state.present[term])
            return term;
    }
}

/* A move that cannot be made changes nothing. */
static vs_change propose(vs_random *random, const vs_walker *walker, proposal *move)
{
    const vs_model *model = &walker->state.model;
    const size_t size = model->size;
    const size_t outside = walker->space->terms - size;
    const double *log_prior = walker->space->log_prior + size;
    const uint64_t kind = vs_random_below(random, KINDS_OF_MOVE);
    const bool adds = kind != DELETE;
    const bool deletes = kind != ADD;
    size_t count = 0;
    move->log_odds = 0;
    if ((adds && outside == 0) || (deletes && size == 0))
        return (vs_change){move->terms, 0};
    if (adds)
        move->terms[count++] = any_outside(random, walker);
    if (deletes)
        move->terms[count++] = model->terms[vs_random_below(random, size)];
    if (!deletes)
        move->log_odds = log_prior[1] - log_prior[0] + log((double)outside / (double)(size + 1));
    if (!adds)
        move->log_odds = log_prior[-1] - log_prior[0] + log((double)size / (double)(outside + 1));
    return (vs_change){move->terms, count};
}

static vs_status tally(vs_chain *chain, const vs_state *state, size_t moves)
{
    const vs_model *model = &state->model;
    const vs_space *space = chain->shared->space;
    double *held = vs_chain_row(chain, model->size);
    if (!held)
        return vs_job_status(space->job);
    for (size_t i = 0; i < model->size; i++)
        held[model->terms[i]] += (double)moves * space->real_share[model->size];
    return vs_chain_visit(chain, state, (double)moves);
}

/* Proposals from one model are independent, so several can be scored side by side. Those after the
 * first to be accepted are never made. */
static vs_status try_several(vs_chain *chain, vs_walker *walker, size_t *count)
{
    const vs_state *state = &walker->state;
    proposal moves[VS_MAX_LANES];
    vs_change changes[VS_MAX_LANES];
    double log_weight[VS_MAX_LANES];
    for (size_t i = 0; i < *count; i++)
        changes[i] = propose(&chain->random, walker, &moves[i]);
    VS_TRY(vs_score_changes(&walker->scorer, state, *count, changes, log_weight));
    for (size_t i = 0; i < *count; i++) {
        const double log_ratio = log_weight[i] - state->log_weight + moves[i].log_odds;
        if (changes[i].count > 0 && vs_random_uniform(&chain->random) < exp(log_ratio)) {
            *count = i + 1;
            VS_TRY(tally(chain, state, *count));
            return vs_walker_change(walker, changes[i], log_weight[i]);
        }
    }
    return tally(chain, state, *count);
}

vs_status vs_metropolis_moves(vs_chain *chain, vs_walker *walker, size_t count)
{
    /* Jumps keep to a timetable, since one that waited for an acceptance would bias the chain. */
    const size_t between_jumps = (size_t)(2 / chain->shared->jump_share);
    const size_t width = walker->space->problem->family->batch;
    while (count > 0) {
        size_t left = chain->shared->modes.jumps.count > 0 ? vs_least(between_jumps, count) : count;
        count -= left;
        while (left > 0) {
            size_t made = vs_least(width, left);
            VS_TRY(try_several(chain, walker, &made));
            walker->scored += (double)made;
            left -= made;
        }
        bool moved = false;
        VS_TRY(vs_chain_jump(chain, walker, &moved));
    }
    return VS_OK;
}
