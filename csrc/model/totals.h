/* Sums of models' weights by size, overall and for the models that hold each term. They leave the
 * prior on size out, so any other such prior is a reweighting (posterior/reweight.h). */
#ifndef VS_MODEL_TOTALS_H
#define VS_MODEL_TOTALS_H

#include "base/job.h"

typedef struct {
    size_t terms, sizes;
    size_t stride;     /* at least sizes + VS_TOTALS_PADDING */
    double *log_scale; /* each size has its own; -infinity while it is empty */
    double *mass;      /* [size], over e^log_scale */
    double *inclusion; /* [term * stride + size], likewise */
    double models;     /* how many were scored */
} vs_totals;

/* Kernels may add zeros to this many sizes past the last. */
enum { VS_TOTALS_PADDING = 16 };

/* Empty totals for sizes 0 to sizes - 1. Their memory belongs to the job. */
vs_status vs_totals_start(vs_job *job, size_t terms, size_t sizes, vs_totals *totals);
void vs_totals_clear(vs_totals *totals);

/* Makes the size's scale fit for weights up to e^log_weight, and returns it. */
double vs_totals_make_room(vs_totals *totals, size_t size, double log_weight);

void vs_totals_add_model(vs_totals *totals, const size_t *terms, size_t size, double log_weight);
void vs_totals_add(vs_totals *totals, const vs_totals *more);

/* The form that a fit keeps: log_mass[size], and the share of it in the models that hold each
 * term, as inclusion[term * sizes + size]. */
void vs_totals_finish(const vs_totals *totals, double *log_mass, double *inclusion);

#endif
