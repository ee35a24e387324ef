/* The space that chains move in, and a place in it. Workers only read the space; it changes
 * between rounds. Memory belongs to the job. */
#ifndef VS_SEARCH_SAMPLE_SPACE_H
#define VS_SEARCH_SAMPLE_SPACE_H

#include <stdint.h>

#include "base/random.h"
#include "family/family.h"

typedef struct {
    vs_job *job;
    const vs_problem *problem;
    const vs_neighbours *neighbours; /* the family's, or NULL */
    const void *shared;              /* what they prepared */
    vs_neighbour_costs costs;
    size_t terms;
    size_t stride;    /* the terms, padded for vectors */
    size_t sizes;     /* models have 0 to sizes - 1 terms */
    bool has_parents; /* or at least a prior by order */
    double deadline;  /* by vs_now */
    uint64_t *keys;   /* by term */
    bool *can_enter;  /* by term */

    /* Chains follow a working prior on size, which has no gaps (search/sample/bridge.h). Both
     * arrays run from size -1 to `sizes`. */
    double *log_prior;
    double *real_share; /* the problem's prior over the working one */
} vs_space;

/* Whether each neighbour's weight takes a fit to the rows. Only such families need to screen. */
static inline bool vs_fits_each_neighbour(const vs_space *space)
{
    return space->problem->family->screen != NULL;
}

/* A model's key is this, exclusive-or its terms' keys. Models are told apart by key alone: two
 * share one with probability 2^-64. */
#define VS_NULL_KEY UINT64_C(0x9e3779b97f4a7c15)

uint64_t vs_model_key(const vs_space *space, vs_model model);

/* A model that changes. */
typedef struct {
    vs_model model; /* its terms are in no order */
    uint64_t key;
    double log_weight; /* as model/problem.h defines it */
    size_t columns;    /* aliased ones too */
    bool *present;     /* by term */
    size_t *slot;      /* by term, while present: its index in model.terms */
} vs_state;

vs_status vs_space_start(vs_job *job, const vs_problem *problem, vs_space *space);

/* Starts at the null model. */
vs_status vs_state_start(const vs_space *space, vs_state *state);

/* Adds or drops a term, and leaves the weight for the caller to set. */
static inline void vs_state_flip(const vs_space *space, vs_state *state, size_t term)
{
    vs_model *model = &state->model;
    if (state->present[term]) {
        const size_t last = model->terms[--model->size];
        model->terms[state->slot[term]] = last;
        state->slot[last] = state->slot[term];
        state->columns -= vs_term_width(space->problem, term);
    } else {
        state->slot[term] = model->size;
        model->terms[model->size++] = term;
        state->columns += vs_term_width(space->problem, term);
    }
    state->present[term] = !state->present[term];
    state->key ^= space->keys[term];
}

/* Under the working prior. */
static inline double vs_log_posterior(const vs_space *space, vs_model model, double log_weight)
{
    return log_weight + space->log_prior[model.size];
}

/* Replaces `copy`, which is zeroed or an earlier copy. */
vs_status vs_model_copy(vs_job *job, vs_model model, vs_model *copy);

#endif
