/* The heaviest models of each size. Ties go to the earlier list of terms, so what is kept does not
 * depend on the order of offers. Memory belongs to the job, and grows with the sizes met. */
#ifndef VS_MODEL_BEST_H
#define VS_MODEL_BEST_H

#include "base/job.h"
#include "model/model.h"

typedef struct {
    double log_weight;
    size_t *terms; /* ascending */
} vs_kept_model;

typedef struct {
    double threshold;      /* a lighter model has no chance; -infinity until the shelf is full */
    vs_kept_model *models; /* a heap, with the lightest first */
    size_t count, room;
} vs_shelf;

typedef struct {
    vs_job *job;
    size_t keep, sizes;
    vs_shelf *shelves; /* by size */
    size_t *sorted;
} vs_best;

vs_status vs_best_start(vs_job *job, size_t keep, size_t sizes, vs_best *best);

/* `terms` may be in any order. Each model must be offered at most once. */
vs_status vs_best_offer(vs_best *best, const size_t *terms, size_t size, double log_weight);

/* Offers all that `more` holds. */
vs_status vs_best_add(vs_best *best, const vs_best *more);

/* Puts each shelf in order, heaviest first. No offer may follow. */
void vs_best_finish(vs_best *best);

#endif
