/* Joins what several searches of one problem found. The results' memory belongs to the job. */
#ifndef VS_POSTERIOR_MERGE_H
#define VS_POSTERIOR_MERGE_H

#include "posterior/average.h"
#include "search/exact/search.h"

/* The shards have totals of one shape, and no model is in two of them. */
vs_status vs_merge_shards(vs_job *job, const vs_exact_result *shards, size_t count, size_t keep,
                          vs_exact_result *merged);

/* Ranks the `keep` best of each size from the best models of several runs, which may overlap. */
vs_status vs_merge_best(vs_job *job, const vs_model_set *runs, size_t count, size_t keep,
                        vs_model_set *merged);

/* The mixture of averages that have exact moments. The shares are positive, and sum to 1. The
 * merged sample stands for `draws` draws. */
vs_status vs_merge_averages(vs_job *job, const vs_average *parts, const double *shares,
                            size_t count, size_t draws, uint64_t seed, vs_average *merged);

#endif
