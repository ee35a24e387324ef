/* What a chain leaves behind, and the estimates that several such records give together, under
 * their own prior on size or any other. */
#ifndef VS_SEARCH_SAMPLE_POOL_H
#define VS_SEARCH_SAMPLE_POOL_H

#include "base/job.h"

/* A chain spends time in models in proportion to their posterior probability. */
typedef struct {
    double iterations;
    double log_evidence;     /* of the run that the chain was part of */
    const double *log_prior; /* that it sampled under */
    size_t sizes;
    double *time;     /* by size */
    double **held;    /* by size, then term: the time with the term in the model; NULL for none */
    double *variance; /* by term, of the chain's estimate, from batch means */
} vs_record;

/* The arrays are the caller's, and zeroed. */
typedef struct {
    double *size_pmf;          /* as long as the longest record */
    double *inclusion, *error; /* by term */
    double *held;              /* NULL, or [term * sizes + size]: P(size, and the term is in) */
    size_t sizes;
    double log_evidence; /* -infinity if no chain met a model with mass */
    double largest_error;
    double r_hat;          /* Gelman and Rubin's ratio, for the worst term */
    double effective_size; /* the independent draws that would be as precise, for the worst term */
    double discord;        /* the largest between-chain variance over the largest within chains */
} vs_pooled;

vs_status vs_pool(vs_job *job, const vs_record *records, size_t count, size_t terms,
                  const double *log_prior, vs_pooled *pooled);

/* Turns size_pmf and held, in place, into the log_mass and inclusion of model/totals.h. */
void vs_pooled_to_totals(vs_pooled *pooled, size_t terms, const double *log_prior);

/* What turns a record's time at each size into probability under `log_prior`. Returns the log of
 * the new evidence over the old. */
double vs_record_factors(const vs_record *record, const double *log_prior, double *factor);

/* A guess at the probability, under `log_prior`, of the sizes up to `largest` that a record's
 * chain never reached. */
double vs_record_unseen(const vs_record *record, const double *log_prior, size_t largest);

/* Tilts a distribution of sizes until its mean is `mean`. The sum of the inclusion probabilities
 * is a better estimate of that than the sizes visited give. */
void vs_tilt_sizes(double *pmf, size_t sizes, double mean);

#endif
