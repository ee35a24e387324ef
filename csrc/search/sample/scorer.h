/* Weights of models one by one, from the family's log_bf. Recent answers are remembered; since
 * terms are sorted first, a value is the same whether it was remembered or not. One for each
 * worker. */
#ifndef VS_SEARCH_SAMPLE_SCORER_H
#define VS_SEARCH_SAMPLE_SCORER_H

#include "model/least_squares.h"
#include "search/sample/space.h"

typedef struct {
    uint64_t key;
    double log_weight;
} vs_memo;

typedef struct {
    const vs_space *space;
    void *scratch; /* the family's */
    vs_memo *memos;
    size_t memo_mask;
    size_t *unsorted;             /* the terms of the model in hand */
    vs_model batch[VS_MAX_LANES]; /* that wait for the family */
    bool *flags;                  /* by term; all false between calls */
    vs_model_fit fit;             /* for dilution */

    /* Rough nanoseconds spent on models that the family's neighbours could not weigh. */
    double refitting;
} vs_scorer;

/* The terms to flip in a state, all different. */
typedef struct {
    const size_t *terms;
    size_t count;
} vs_change;

static inline size_t vs_size_after(const vs_state *state, vs_change change)
{
    size_t size = state->model.size;
    for (size_t i = 0; i < change.count; i++)
        size = state->present[change.terms[i]] ? size - 1 : size + 1;
    return size;
}

vs_status vs_scorer_start(const vs_space *space, vs_scorer *scorer);

/* The log weight that each of up to VS_MAX_LANES changes would lead to: -infinity for a model that
 * is singular, too large, or against heredity. */
vs_status vs_score_changes(vs_scorer *scorer, const vs_state *state, size_t count,
                           const vs_change *changes, double *log_weight);

/* Sets the state's own weight. */
vs_status vs_score_state(vs_scorer *scorer, vs_state *state);

#endif
