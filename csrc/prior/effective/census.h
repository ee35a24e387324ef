/* A connected set's generating polynomial and inclusion probabilities, exactly.
 *
 * Only the terms that have children are enumerated, and of those that twins make interchangeable,
 * only how many are in. The childless terms that a choice allows are then free. */
#ifndef VS_PRIOR_EFFECTIVE_CENSUS_H
#define VS_PRIOR_EFFECTIVE_CENSUS_H

#include "prior/effective/connected.h"
#include "prior/effective/product.h"

typedef struct vs_census vs_census;

/* Fills the factor's inside, unless that would take over half a second or so: then the census is
 * NULL. The limit is in steps, so it is the same everywhere. The job owns the census. */
vs_status vs_take_census(vs_connected_terms *set, const vs_factor *factor, vs_census **census);

/* Adds each term's inclusion probability to its orbit's, once the factor has its outside. */
vs_status vs_census_inclusion(vs_census *census, const vs_factor *factor, double *by_orbit);

#endif
