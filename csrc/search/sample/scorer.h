/* Weights of models one by one: from cross products where those are accurate enough, by QR where
 * they are not, and by FBF's own scorer. Recent answers are remembered; since terms are sorted
 * first, a value is the same whether it was remembered or not. One for each worker. */
#ifndef VS_SEARCH_SAMPLE_SCORER_H
#define VS_SEARCH_SAMPLE_SCORER_H

#include "family/fbf/fbf.h"
#include "model/overlap.h"
#include "prior/bf_table.h"
#include "search/sample/space.h"

typedef struct {
    uint64_t key;
    double log_weight;
} vs_memo;

typedef struct {
    const vs_space *space;
    vs_bf_table table;
    vs_fbf_scorer fbf;
    vs_model_fit fit;
    vs_alias_counter aliases;
    vs_memo *memos;
    size_t memo_mask;
    size_t *terms, *sorted; /* of the model in hand */
    bool *flags;            /* by term; all false between calls */
    size_t *columns;        /* VS_MAX_LANES lists, of `room` each */
    double *triangle;
    size_t room;
} vs_scorer;

/* The terms to flip in a state, all different. */
typedef struct {
    const size_t *terms;
    size_t count;
} vs_change;

vs_status vs_scorer_start(const vs_space *space, vs_scorer *scorer);

/* The log weight that each of up to VS_MAX_LANES changes would lead to: -infinity for a model that
 * is singular, too large, or against heredity. */
vs_status vs_score_changes(vs_scorer *scorer, const vs_state *state, size_t count,
                           const vs_change *changes, double *log_weight);

/* Sets the state's own weight. */
vs_status vs_score_state(vs_scorer *scorer, vs_state *state);

/* Cross products give Q to about 1e-15 times `inflation`, the largest diagonal element of the
 * inverse met on the way, and a log Bayes factor has n times Q's relative error. Below this Q,
 * that is too much. */
static inline double vs_doubtful_q(const vs_problem *problem, double inflation)
{
    const double q = 1e-11 * (double)problem->n * inflation;
    return q < 1e-2 ? q : 1e-2;
}

#endif
