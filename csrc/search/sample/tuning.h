/* What the tempered sampler learns from its rounds. None of it changes the posterior that the
 * chains follow, and it settles as the estimates do. Memory belongs to the job. */
#ifndef VS_SEARCH_SAMPLE_TUNING_H
#define VS_SEARCH_SAMPLE_TUNING_H

#include "search/sample/blocks.h"
#include "search/sample/estimates.h"
#include "search/sample/subsets.h"

typedef struct {
    double *exit_rate; /* by term, padded: at which it is dropped */

    /* At a pause a chain tries the blocks, and in time draws a new subset. Pauses come at a rate
     * in the chain's own time, since after a set number of moves its model is not a fair draw. */
    double pause_rate;
    double moves_per_pause; /* on average */
    vs_blocks blocks;

    bool uses_subsets;
    bool shuns_subsets; /* since they would add more variance than they save time */
    vs_subset_law subsets;
    size_t pauses_per_subset;
    size_t moves_per_iteration; /* with subsets */

    double *inclusion;  /* by term: smoothed over the rounds, those of the burn-in too */
    double *guess;      /* by term: its highest chance given the rest of any chain's start, or 0 */
    double *effort;     /* by term, up to 1: how much it needs help to mix */
    double *chance;     /* by term, of being in a subset */
    double moves;       /* of all chains, in all rounds */
    double next_blocks; /* the moves at which blocks are learnt again */
} vs_tuning;

vs_status vs_tuning_start(const vs_space *space, vs_tuning *tuning);

/* Where looks at all the terms are too dear for even the first round, learns from a glance around a
 * model that a chain starts in. Moves the walker. */
vs_status vs_tune_to_start(vs_walker *walker, vs_model start, vs_tuning *tuning);

/* Learns from a round in which each chain made `length` iterations. */
vs_status vs_tune(const vs_space *space, const vs_records *chains, const vs_pooled *pooled,
                  size_t length, vs_tuning *tuning);

#endif
