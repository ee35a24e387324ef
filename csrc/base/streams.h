/* The number of every random stream, in ascending order. No two uses share one, so under any seeds
 * they are independent. A name with FIRST opens a run of streams, which may reach up to the next
 * number listed. Changing a number changes what users get from a seed. */
#ifndef VS_BASE_STREAMS_H
#define VS_BASE_STREAMS_H

#include <stdint.h>

/* One for each chain of a sampler. varsel.simulate numbers its runs of values from here too, but
 * under a seed that it draws at random for them. */
#define VS_FIRST_CHAIN_STREAM UINT64_C(0)

/* One for each attempt to climb to a mode. */
#define VS_FIRST_CLIMB_STREAM (UINT64_C(1) << 32)

/* One for each task that picks models from an exact search. */
#define VS_FIRST_PICKING_STREAM (UINT64_C(1) << 40)

/* Thins the models that several shards picked. */
#define VS_SHARD_THINNING_STREAM (UINT64_C(1) << 41)

/* These serve algorithms that take no seed from the user, and so go with VS_FIXED_SEED. */
#define VS_FIXED_SEED UINT64_C(0)
#define VS_MODEL_KEY_STREAM (UINT64_C(1) << 50)
#define VS_TREE_PROBE_STREAM (VS_MODEL_KEY_STREAM + 1)
#define VS_PIECE_SHUFFLE_STREAM (VS_MODEL_KEY_STREAM + 2)
#define VS_COLUMN_MIXING_STREAM (VS_MODEL_KEY_STREAM + 3)
#define VS_SPAN_PROBE_STREAM (VS_MODEL_KEY_STREAM + 4)
#define VS_SYMMETRY_KEY_STREAM (VS_MODEL_KEY_STREAM + 5)
#define VS_COPY_PROBE_STREAM (VS_MODEL_KEY_STREAM + 6)
#define VS_PIVOT_PROBE_STREAM (VS_MODEL_KEY_STREAM + 16)
#define VS_SCORE_PROBE_STREAM (VS_MODEL_KEY_STREAM + 17)
#define VS_FIRST_PRIOR_DRAW_STREAM (UINT64_C(1) << 51)
#define VS_FIRST_PRIOR_WALK_STREAM (UINT64_C(1) << 52)

/* Builds a sampler's bridges over sizes without prior mass. */
#define VS_BRIDGE_STREAM (UINT64_C(1) << 59)

/* One for each survey of a posterior's sizes, and for each part of the estimate of its constant. */
#define VS_FIRST_VALLEY_STREAM (VS_BRIDGE_STREAM + 1)
#define VS_FIRST_SHELL_STREAM (VS_BRIDGE_STREAM + 1024)

/* Deals the rows into the folds of cross-validation. */
#define VS_FOLD_STREAM (UINT64_C(1) << 60)

/* Thins the models that estimates average over. */
#define VS_ENSEMBLE_THINNING_STREAM (UINT64_C(1) << 61)

/* Chooses the models of the posterior draws; then one for each draw's coefficients. */
#define VS_DRAWN_MODELS_STREAM (UINT64_C(1) << 62)
#define VS_FIRST_DRAW_STREAM (VS_DRAWN_MODELS_STREAM + 1)

/* Resamples the models that the chains of several shards kept. */
#define VS_CHAIN_POOLING_STREAM (UINT64_MAX - 1)

/* varsel.rng, and with it varsel.simulate. */
#define VS_USER_STREAM UINT64_MAX

#endif
