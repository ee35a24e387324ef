/* A weighted sample of the posterior, from what a sampler found. */
#ifndef VS_POSTERIOR_CHAIN_AVERAGE_H
#define VS_POSTERIOR_CHAIN_AVERAGE_H

#include "posterior/average.h"
#include "search/sample/record.h"

typedef struct {
    const double *log_prior; /* any prior on size */
    double log_evidence;     /* under that */
    double draws;            /* that the sample stands for */
    uint64_t seed;
} vs_resampling;

/* Those of the best models with a probability of 1 / draws or more keep it. The other models that
 * the chains drew share what is left, and are resampled. Memory belongs to the job. */
vs_status vs_average_chains(vs_job *job, const vs_records *chains, const vs_model_set *best,
                            const vs_resampling *settings, vs_average *average);

#endif
