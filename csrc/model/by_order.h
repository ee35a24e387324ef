/* The prior by order. Terms without parents have a prior on their number, as if they were alone.
 * Then, order by order, a set of k among the m terms that heredity allows has the mass
 * B(1 + k, 2m - k) / B(1, m), which is Beta-Binomial (1, m). Memory belongs to the job. */
#ifndef VS_MODEL_BY_ORDER_H
#define VS_MODEL_BY_ORDER_H

#include <math.h>

#include "model/heredity.h"

enum { VS_MAX_ORDERS = 64 };

typedef struct {
    vs_heredity heredity;
    const double *log_first; /* of one set of terms without parents, by its size */
    double *log_factorial;   /* of 0 to twice the number of terms */
} vs_by_order;

/* A model's terms of one order. `allowed` means nothing for order 0. */
typedef struct {
    size_t chosen;
    size_t allowed;
} vs_order_count;

vs_status vs_by_order_start(vs_job *job, const vs_heredity *heredity, const double *log_first,
                            vs_by_order *prior);

/* The log mass of one set of terms of this order, given the lower orders. */
static inline double vs_order_log_mass(const vs_by_order *prior, size_t order, vs_order_count count)
{
    const size_t k = count.chosen;
    const size_t m = count.allowed;
    if (order == 0)
        return prior->log_first[k];
    if (k > m)
        return -INFINITY;
    if (m == 0)
        return 0;
    const double *log_factorial = prior->log_factorial;
    return log_factorial[k] + (log_factorial[2 * m - k - 1] - log_factorial[2 * m - 1]) - M_LN2;
}

/* The log mass of a model with these counts, one for each order. */
double vs_by_order_log_mass(const vs_by_order *prior, const vs_order_count *counts);

/* Turns the counts of the model flagged in `present` into those of the model with `term` added, or
 * dropped if it is present. The null model's counts are zeros. */
void vs_flip_order_counts(const vs_heredity *heredity, size_t term, const bool *present,
                          vs_order_count *counts);

#endif
