/* Splits the terms into groups that only the prior on size links: connected sets
 * (prior/effective/connected.h), and free terms of equal cost. Under a prior by order all the terms
 * are one connected set. */
#ifndef VS_PRIOR_EFFECTIVE_GROUPS_H
#define VS_PRIOR_EFFECTIVE_GROUPS_H

#include "prior/effective/connected.h"
#include "prior/effective/effective.h"

typedef struct {
    const size_t *terms; /* lower orders first */
    size_t count;
    vs_connected_terms *set; /* NULL for free terms */
    double cost;             /* of each free term */
} vs_term_group;

/* The job owns the groups. */
vs_status vs_group_terms(vs_job *job, const vs_stated_prior *stated, vs_term_group **groups,
                         size_t *count);

#endif
