/* A run of a sampler: modes, burn-in, and then rounds until it is precise enough. */
#ifndef VS_SEARCH_SAMPLE_SAMPLE_H
#define VS_SEARCH_SAMPLE_SAMPLE_H

#include "search/sample/rounds.h"

typedef enum { VS_TEMPERED, VS_GIBBS, VS_METROPOLIS } vs_sampler_kind;

typedef struct {
    vs_sampler_kind kind;
    size_t chains;
    size_t keep;
    size_t iterations; /* of each chain; 0 to run until `precision` is met */
    size_t burn_in;    /* likewise; SIZE_MAX for the sampler's own choice */
    double precision;
    double max_seconds;
    uint64_t seed;
    const vs_model *start; /* NULL to start at the modes */
} vs_sample_settings;

typedef struct {
    vs_records chains;
    vs_model_set best;     /* ranked (model/best.h) */
    double evidence_error; /* of the records' log_evidence */
    size_t jumps;          /* between modes */
    size_t burn_in;
    double models; /* scored by the chains */
    bool timed_out;
} vs_sample_result;

/* If no model has mass, the records are empty. Memory belongs to the job. */
vs_status vs_run_sampler(vs_job *job, const vs_problem *problem, const vs_sample_settings *settings,
                         vs_sample_result *result);

#endif
