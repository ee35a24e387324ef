/* A chain, the moves that advance it, and the tally that they feed.
 *
 * Every sampler is a process in continuous time: it stays in a model for a while, which is that
 * visit's weight. A chain runs in rounds, each of them one batch for its batch means. */
#ifndef VS_SEARCH_SAMPLE_CHAIN_H
#define VS_SEARCH_SAMPLE_CHAIN_H

#include "search/sample/known.h"
#include "search/sample/modes.h"
#include "search/sample/pool.h"

/* The models that a chain was in at evenly spaced times, and so a sample of the posterior. Each is
 * its log posterior, its size and its terms. When the store is full, every other one goes. */
typedef struct {
    double *values;
    size_t used, room, count;
    double spacing, wait;
} vs_draws;

enum { VS_DRAW_HEADER = 2 };

/* What all the chains of a round read. */
typedef struct {
    const vs_space *space;
    vs_known known;
    vs_modes modes;
    double jump_share; /* of moves */
    double jump_rate;  /* the same, per unit of the tempered sampler's time */
    double *pace;      /* by term, padded: how often the tempered sampler flips it */
} vs_shared;

typedef struct {
    const vs_shared *shared;
    vs_random random;
    vs_scored_model model; /* between rounds */
    vs_record record;
    vs_draws draws;
    vs_known fresh;
    double *working_time;    /* by size, in this round, under the working prior */
    double time, known_time; /* in all, and in known models */
    double known_visits;
    double scored;

    /* Sums over batches of held time x and time w: x, x x and x w by term, and w and w w. */
    double *sum_x, *sum_xx, *sum_xw, sum_w, sum_ww;
} vs_chain;

vs_status vs_chain_start(const vs_shared *shared, vs_random random, vs_chain *chain);

/* Forgets all but the model and the random stream. */
void vs_chain_forget(vs_chain *chain);

/* Ends a batch, and sets the record's variances. */
void vs_chain_end_batch(vs_chain *chain);

/* For vs_chain_visit and vs_chain_row. */
vs_status vs_chain_draw(vs_chain *chain, const vs_scored_model *model);
double *vs_chain_new_row(vs_chain *chain, size_t size);

/* The row of held times for a size; NULL when the job has failed. */
static inline double *vs_chain_row(vs_chain *chain, size_t size)
{
    return chain->record.held[size] ? chain->record.held[size] : vs_chain_new_row(chain, size);
}

/* Records a stay, in all but the held times. */
static inline vs_status vs_chain_visit(vs_chain *chain, const vs_scored_model *model,
                                       double working_time)
{
    const vs_shared *shared = chain->shared;
    const double time = working_time * shared->space->real_share[model->size];
    const bool is_known = vs_has_key(&shared->known.set, model->key);
    chain->working_time[model->size] += working_time;
    chain->record.time[model->size] += time;
    chain->time += time;
    chain->known_time += time * is_known;
    chain->known_visits += is_known;
    if (!is_known & (model->log_weight > shared->known.best.shelves[model->size].threshold))
        VS_TRY(vs_known_offer(&chain->fresh, model));
    chain->draws.wait -= time;
    return chain->draws.wait < 0 ? vs_chain_draw(chain, model) : VS_OK;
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
