/* Chains change size by one term at a time, so they could not cross sizes that the prior rules out
 * or all but does. They follow a working prior that lifts those sizes until they are about as
 * probable as their neighbours, and the time that they spend there is discounted to match. */
#ifndef VS_SEARCH_SAMPLE_BRIDGE_H
#define VS_SEARCH_SAMPLE_BRIDGE_H

#include "search/sample/walker.h"

/* Sets the space's working prior, if the problem's will not do. `has_mass` is false if no model
 * with mass seems to exist. */
vs_status vs_build_bridges(vs_space *space, vs_walker *walker, vs_random random, bool *has_mass);

/* It never goes below the problem's. */
void vs_set_working_prior(vs_space *space, size_t size, double log_prior);

/* Lowers the lifted sizes in which chains spent too much of their `time`. True if by much. */
bool vs_lower_bridges(vs_space *space, const double *time);

#endif
