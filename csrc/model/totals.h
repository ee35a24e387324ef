/* Sums of models' weights by size, overall and for the models that hold each term. They leave the
 * prior on size out, so any other such prior is a reweighting (posterior/reweight.h). */
#ifndef VS_MODEL_TOTALS_H
#define VS_MODEL_TOTALS_H

#include "base/job.h"
#include "math/matrix.h"

typedef struct {
    size_t terms;
    size_t sizes;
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

/* The totals in the form that a fit keeps. Its arrays are by size, unless they say otherwise. */
typedef struct {
    double *log_mass;
    vs_matrix inclusion; /* packed: the share of that with each term; sizes down, terms across */
    double models;       /* how many were scored */

    /* NULL unless the search proves what it left out. */
    double *log_dropped; /* a bound on that weight */
    double *log_cutoff;  /* the weight below which it may have missed a model */
} vs_finished_totals;

/* Sets all but the bounds. Memory belongs to the job. */
vs_status vs_totals_finish(vs_job *job, const vs_totals *totals, vs_finished_totals *finished);

/* The log of the sum over sizes of prior mass times weight. */
double vs_log_total_mass(const double *log_prior, const double *log_weight, size_t sizes);

/* The mass left out, over the mass e^log_kept: no probability is further off. */
double vs_error_bound(const double *log_prior, const double *log_dropped, size_t sizes,
                      double log_kept);

#endif
