/* Any model prior as a table by size: log_mass[k] is the log mass of one model of k terms among d,
 * for k from 0 to d, and may be -infinity. */
#ifndef VS_PRIOR_MODEL_SIZES_H
#define VS_PRIOR_MODEL_SIZES_H

#include "base/job.h"
#include "base/random.h"

/* For loops that spend nanoseconds on each size. */
static inline vs_status vs_poll_at_size(vs_job *job, size_t k)
{
    return k % 8192 == 8191 ? vs_poll(job) : VS_OK;
}

/* Turns the log weights of whole sizes into the table that spreads each evenly over its models. */
vs_status vs_spread_sizes(vs_job *job, size_t d, double *log_weight);

/* Gives no mass to models of more than `largest` terms, and scales the rest to sum to one. If
 * nothing is left, every entry is -infinity. */
vs_status vs_truncate_sizes(vs_job *job, size_t d, size_t largest, double *log_mass);

/* Adds `part`, scaled by e^log_weight, to `mixture`. */
vs_status vs_mix_sizes(vs_job *job, size_t d, const double *part, double log_weight,
                       double *mixture);

typedef struct {
    double *probability, *cumulative; /* the caller's, of d + 1 each */
    double mean, variance;
} vs_size_distribution;

vs_status vs_distribute_sizes(vs_job *job, size_t d, const double *log_mass,
                              vs_size_distribution *sizes);

size_t vs_draw_size(vs_random *random, size_t d, const double *cumulative);

/* Draws k of d terms, all subsets equally likely, in increasing order. */
vs_status vs_draw_subset(vs_job *job, vs_random *random, size_t d, size_t k, size_t *terms);

#endif
