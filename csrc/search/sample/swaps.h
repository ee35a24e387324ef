/* A search among the models of one size, for effects that hide each other. In few rows, each of
 * several large effects is lost in the noise that the others make until most are in, so there is
 * no slope to climb from a small model. Kept large, a model drifts towards holding them all. */
#ifndef VS_SEARCH_SAMPLE_SWAPS_H
#define VS_SEARCH_SAMPLE_SWAPS_H

#include "search/sample/walker.h"

/* Grows the walker's model to `size` terms, swaps one at a time, and ends at the heaviest met. */
vs_status vs_search_by_swaps(vs_walker *walker, vs_random *random, size_t size, size_t steps);

#endif
