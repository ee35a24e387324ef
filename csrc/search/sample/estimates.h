/* The estimates that several chains give together, under their own prior on size or any other. */
#ifndef VS_SEARCH_SAMPLE_ESTIMATES_H
#define VS_SEARCH_SAMPLE_ESTIMATES_H

#include "search/sample/record.h"

/* The arrays are the caller's, and zeroed. */
typedef struct {
    size_t sizes; /* as in the records */
    double *size_pmf;
    double *inclusion;   /* by term */
    double *error;       /* by term: the standard error of that */
    double *held;        /* NULL, or [term * sizes + size]: P(size, and the term is in) */
    double log_evidence; /* -infinity if no chain met a model with mass */
    double largest_error;
    double r_hat;          /* Gelman and Rubin's ratio, for the worst term */
    double effective_size; /* the independent draws that would be as precise, for the worst term */
    double between_within_ratio; /* the largest variance between chains, over the largest within */
    double unseen;               /* from vs_chains_posterior: the mean of vs_record_unseen */
} vs_pooled;

vs_status vs_pool_chains(vs_job *job, const vs_records *chains, const double *log_prior,
                         vs_pooled *pooled);

/* The same, as a fit reports it: the mean size agrees with the inclusion probabilities. No model
 * has more than `largest` terms. */
vs_status vs_chains_posterior(vs_job *job, const vs_records *chains, const double *log_prior,
                              size_t largest, vs_pooled *pooled);

/* The same, in the form of vs_finished_totals (model/totals.h). Both arrays start as zeros. */
vs_status vs_chains_totals(vs_job *job, const vs_records *chains, const double *log_prior,
                           double *log_mass, double *inclusion);

#endif
