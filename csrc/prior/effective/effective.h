/* The prior over models that results from a prior on size, costs and heredity together.
 *
 * Terms fall into groups (groups.h). The product of the groups' generating polynomials (product.h)
 * gives the law of the size, and the way back down that product gives each group's own. A connected
 * set's polynomial is counted (census.h) or, where that would take too long, estimated: by
 * independent draws under a prior by order (draws.h), and otherwise by a Markov chain (walk.h). */
#ifndef VS_PRIOR_EFFECTIVE_EFFECTIVE_H
#define VS_PRIOR_EFFECTIVE_EFFECTIVE_H

#include "model/by_order.h"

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
