/* The heaviest models of each size, with their log weights. Ties go to the earlier list of terms,
 * so what is kept does not depend on the order of offers. Memory belongs to the job, and grows with
 * the sizes met. */
#ifndef VS_MODEL_BEST_H
#define VS_MODEL_BEST_H

#include "model/set.h"

typedef struct {
    vs_job *job;
    size_t keep; /* of each size */
    size_t sizes;
    vs_model_set *heaps; /* by size, each with its lightest model first */
    double *threshold;   /* by size: a lighter model has no chance; -infinity until it is full */
    size_t *sorted;      /* the terms on offer */
} vs_best;

vs_status vs_best_start(vs_job *job, size_t keep, size_t sizes, vs_best *best);

/* `terms` may be in any order. Each model must be offered at most once. */
vs_status vs_best_offer(vs_best *best, const size_t *terms, size_t size, double log_weight);
vs_status vs_best_offer_all(vs_best *best, const vs_model_set *set);

/* Moves the models to a new set, which is *ranked*: by size, and within a size heaviest first. */
vs_status vs_best_finish(vs_best *best, vs_model_set *ranked);

/* Whether a set is ranked, with finite log weights and at most `keep` models of any size. */
bool vs_is_ranked(const vs_model_set *set, size_t keep);

#endif
