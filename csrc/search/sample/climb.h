/* Ways uphill, for the search for modes. */
#ifndef VS_SEARCH_SAMPLE_CLIMB_H
#define VS_SEARCH_SAMPLE_CLIMB_H

#include "search/sample/walker.h"

/* Makes the best flip until none helps, or the deadline passes. */
vs_status vs_climb(vs_walker *walker);

/* Adds up to `count` terms at random, and then drops those that explain next to nothing. Terms
 * that matter only together survive that, if they all came in. */
vs_status vs_scatter(vs_walker *walker, vs_random *random, size_t count);

/* Climbs, and goes on climbing while two terms together help. The first of them is one of the
 * `tries` that do best alone. */
vs_status vs_climb_by_pairs(vs_walker *walker, size_t tries);

#endif
