/* The prior over models that results from a prior on size, costs and heredity together.
 *
 * Terms fall into groups that only the prior on size links: clans (prior/effective/clan.h), and
 * free terms of equal cost. The product of the groups' generating polynomials gives the law of the
 * size, and the way back down that product gives each group's own. Under a prior by order
 * all the terms are one clan. */
#ifndef VS_PRIOR_EFFECTIVE_EFFECTIVE_H
#define VS_PRIOR_EFFECTIVE_EFFECTIVE_H

#include "prior/effective/clan.h"

typedef struct {
    vs_heredity heredity;
    const vs_by_order *by_order; /* or NULL */
    const double *log_prior; /* of one model, for sizes 0 to terms. By order: 0, up to some size */
    const double *cost;      /* by term, within 1000 of zero; or NULL */
    bool rough; /* spends a few milliseconds on a tangle, and then only the sizes are of use */
} vs_stated_prior;

/* The arrays are the caller's. */
typedef struct {
    double *size_pmf;  /* for sizes 0 to terms */
    double *inclusion; /* by term */
    bool exact;
    double error; /* the largest Monte Carlo standard error of an inclusion probability */
} vs_effective_prior;

vs_status vs_find_effective_prior(vs_job *job, const vs_stated_prior *stated,
                                  vs_effective_prior *effective);

#endif
