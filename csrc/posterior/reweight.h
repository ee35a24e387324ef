/* The posterior that a search's totals give under any prior on size. */
#ifndef VS_POSTERIOR_REWEIGHT_H
#define VS_POSTERIOR_REWEIGHT_H

#include "model/totals.h"

typedef struct {
    double log_evidence; /* the sum of prior mass times weight; -infinity if no model has any */
    double error_bound;  /* the mass left out, over the mass kept: no probability is further off */
    double *size_pmf;    /* the caller's, for each size in the totals */
    double *inclusion;   /* likewise, for each term */
} vs_posterior;

/* `log_prior` covers at least the sizes in the totals. */
void vs_reweight(const vs_finished_totals *totals, const double *log_prior,
                 vs_posterior *posterior);

#endif
