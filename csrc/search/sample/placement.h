/* Where chains start, and when they must start again. */
#ifndef VS_SEARCH_SAMPLE_PLACEMENT_H
#define VS_SEARCH_SAMPLE_PLACEMENT_H

#include "search/sample/rounds.h"
#include "search/sample/valleys.h"

/* Start it as {.sampler, .seed}. */
typedef struct {
    vs_sampler *sampler;
    uint64_t seed;
    vs_summits summits;
    size_t count;    /* of times that the chains were placed */
    double log_mass; /* of the most probable model known at the last of them */
    uint64_t proof;  /* the key of the last model that proved the chains wrong */
} vs_placement;

/* Looks for modes, and puts the chains there, or at `start` unless that is NULL. */
vs_status vs_place_chains(vs_placement *placement, const vs_model *start);

/* Climbs from where the chains are, since they may be in modes that nobody knew of. */
vs_status vs_climb_from_chains(vs_placement *placement, bool *has_new_jumps);

/* Looks further for modes, in proportion to the chains' work. If any model now known shows that
 * they missed one, places them again. What they have recorded is then of no use. */
vs_status vs_review_placement(vs_placement *placement, vs_chain_work work, bool *has_moved);

#endif
