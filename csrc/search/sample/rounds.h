/* The chains of a run, advanced together one round at a time. What they share changes only between
 * rounds, and in the order of the chains, so the number of threads never matters. */
#ifndef VS_SEARCH_SAMPLE_ROUNDS_H
#define VS_SEARCH_SAMPLE_ROUNDS_H

#include "search/sample/chain.h"
#include "search/sample/estimates.h"
#include "search/sample/recapture.h"

typedef struct {
    vs_space space;
    vs_shared shared;
    vs_walker *walkers; /* one for each worker */
    size_t workers;
    vs_chain *chains;
    vs_record *records; /* copies of the chains', after each round */
    size_t count;
    vs_moves *moves;
    double iteration_cost; /* in rough nanoseconds */
    size_t slice;          /* iterations between looks at the clock */

    vs_recaptures recaptures;
    vs_pooled pooled;     /* after each round */
    double *working_time; /* by size, in the last round */
    size_t length;        /* of the round under way */
    double *counted_from; /* by chain: its time when the round's recaptures began */
} vs_sampler;

/* The caller has started `space`, and set `moves`, `iteration_cost` and `slice`. */
vs_status vs_rounds_start(vs_sampler *sampler, size_t count, uint64_t seed, size_t keep);

/* Sets the job's threads for work of this many nanoseconds: short work is quicker on one. */
void vs_choose_threads(const vs_sampler *sampler, double cost);

/* Advances every chain by `length` iterations, or a few if the deadline has passed. */
vs_status vs_run_round(vs_sampler *sampler, size_t length);

/* Ends the burn-in. */
void vs_forget_rounds(vs_sampler *sampler);

#endif
