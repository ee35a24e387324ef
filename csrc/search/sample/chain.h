/* A chain, the moves that advance it, and the tally that they feed.
 *
 * Every sampler is a process in continuous time: it stays in a model for a while, which is that
 * visit's weight. A chain runs in rounds, each of them one batch for its batch means. */
#ifndef VS_SEARCH_SAMPLE_CHAIN_H
#define VS_SEARCH_SAMPLE_CHAIN_H

#include "search/sample/known.h"
#include "search/sample/modes.h"
#include "search/sample/record.h"
#include "search/sample/tuning.h"

/* What all the chains of a round read. */
typedef struct {
    const vs_space *space;
    vs_known known;
    vs_modes modes;
    double jump_share; /* of moves */
    double jump_rate;  /* the same, per unit of the tempered sampler's time */
    vs_tuning tuning;
} vs_shared;

typedef struct {
    const vs_shared *shared;
    vs_random random;
    vs_model model; /* between rounds */
    vs_record record;
    double draw_spacing; /* the time between the record's draws */
    double draw_wait;    /* until the next */
    size_t draw_budget;  /* of numbers that the draws may take */
    vs_known fresh;
    double *working_time; /* by size, in this round, under the working prior */
    double time;          /* in all */
    double known_time;    /* in known models */
    double known_visits;
    double scored;
    double moves_ahead; /* of its iterations, since it leaves a subset only at a pause */
    bool is_paused;     /* whether its model is one that it paused in */

    /* Sums over batches of held time x and time w; those with x are by term. */
    double *sum_x;
    double *sum_xx;
    double *sum_xw;
    double sum_w;
    double sum_ww;
} vs_chain;

vs_status vs_chain_start(const vs_shared *shared, vs_random random, vs_chain *chain);

/* Forgets all but the model and the random stream. */
void vs_chain_forget(vs_chain *chain);

/* Moves the held times that a narrowed walker has gathered into the record. */
vs_status vs_chain_take_held(vs_chain *chain, vs_walker *walker);

/* Ends a batch, and sets the record's variances. */
void vs_chain_end_batch(vs_chain *chain);

/* For vs_chain_visit and vs_chain_row. */
vs_status vs_chain_draw(vs_chain *chain, const vs_state *state);
double *vs_chain_new_row(vs_chain *chain, size_t size);

/* The row of held times for a size; NULL when the job has failed. */
static inline double *vs_chain_row(vs_chain *chain, size_t size)
{
    return chain->record.held[size] ? chain->record.held[size] : vs_chain_new_row(chain, size);
}

/* Records a stay, in all but the held times. */
static inline vs_status vs_chain_visit(vs_chain *chain, const vs_state *state, double working_time)
{
    const vs_shared *shared = chain->shared;
    const size_t size = state->model.size;
    const double time = working_time * shared->space->real_share[size];
    const bool is_known = vs_has_key(&shared->known.set, state->key);
    chain->working_time[size] += working_time;
    chain->record.time[size] += time;
    chain->time += time;
    chain->known_time += time * is_known;
    chain->known_visits += is_known;
    if (!is_known & (state->log_weight > shared->known.best.threshold[size]))
        VS_TRY(vs_known_offer(&chain->fresh, state->model, state->key, state->log_weight));
    chain->draw_wait -= time;
    return chain->draw_wait < 0 ? vs_chain_draw(chain, state) : VS_OK;
}

/* Tries a jump between modes, by Metropolis's rule. */
vs_status vs_chain_jump(vs_chain *chain, vs_walker *walker, bool *moved);

/* The samplers. Each makes `count` iterations from the walker's model. */
typedef vs_status vs_moves(vs_chain *chain, vs_walker *walker, size_t count);
VS_DECLARE_PER_ISA(vs_status, vs_tempered_moves,
                   (vs_chain * chain, vs_walker *walker, size_t count));
VS_DECLARE_PER_ISA(vs_status, vs_gibbs_sweeps, (vs_chain * chain, vs_walker *walker, size_t count));
/* For the tempered sampler when z is large: draws the next flip from the walker's rates, or gives
 * VS_NO_TERM if an event of `other_rate` comes first. */
VS_DECLARE_PER_ISA(vs_status, vs_race_clocks,
                   (vs_walker * walker, vs_random *random, double other_rate, size_t *term));

vs_status vs_metropolis_moves(vs_chain *chain, vs_walker *walker, size_t count);

#endif
