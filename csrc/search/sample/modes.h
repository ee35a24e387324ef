/* Local maxima of the posterior, and jumps between those that a valley parts.
 *
 * A chain in one mode can be precise and wrong, so the modes are looked for first: by climbing from
 * dispersed starts, by climbing with the best model's terms banned, and by trying pairs and larger
 * sets of terms that help only together. Memory belongs to the job. */
#ifndef VS_SEARCH_SAMPLE_MODES_H
#define VS_SEARCH_SAMPLE_MODES_H

#include "search/sample/walker.h"

enum { VS_MOST_MODES = 32 };

/* Chains cross a valley of this depth, in log posterior, by themselves. */
#define VS_SHALLOW 5.0

typedef struct {
    vs_model_set peaks; /* with their log weights, the most probable first */
    vs_model_set jumps; /* each holds the terms in which two modes differ; the weights are all 1 */

    vs_model_set identities; /* model/identities.h */
    double searched_height;  /* of the best mode, when the search around it was last made */
    double swapping;         /* rough nanoseconds spent on the search by swaps */
    size_t attempts;         /* so far; each has a random stream */
} vs_modes;

/* Leaves out those far below the best. Start `modes` zeroed. There is a walker for each worker. */
vs_status vs_find_modes(vs_walker *walkers, uint64_t seed, vs_modes *modes);

/* The last stage of that, for when a much better mode has been added since. */
vs_status vs_search_around_best(vs_walker *walkers, uint64_t seed, vs_modes *modes);

/* What the chains have done so far. */
typedef struct {
    double nanoseconds; /* roughly */
    bool is_over;       /* unless a new mode is found */
} vs_chain_work;

/* Goes on with the search by swaps (search/sample/swaps.h), if that has not had its share. The
 * share grows with the chains' work, up to a limit. */
vs_status vs_search_crowded(vs_walker *walkers, uint64_t seed, vs_chain_work work, vs_modes *modes);

/* Adds the mode that climbing from `model` leads to. */
vs_status vs_add_mode_above(vs_walker *walker, vs_model model, vs_modes *modes);

/* Sets the jumps. */
vs_status vs_connect_modes(vs_walker *walker, vs_modes *modes);

#endif
