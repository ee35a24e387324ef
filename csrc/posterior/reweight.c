#include "posterior/reweight.h"

#include "math/householder.h"
#include "math/special.h"

void vs_reweight(const vs_finished_totals *totals, const double *log_prior, vs_posterior *posterior)
{
    const size_t sizes = totals->inclusion.rows;
    double *pmf = posterior->size_pmf, log_dropped = -INFINITY, sum = 0;
    for (size_t size = 0; size < sizes; size++) {
        pmf[size] = log_prior[size] + totals->log_mass[size];
        if (totals->log_dropped && log_prior[size] > -INFINITY)
            log_dropped = vs_log_add(log_dropped, log_prior[size] + totals->log_dropped[size]);
    }
    const double log_evidence = posterior->log_evidence = vs_log_sum(pmf, sizes);
    posterior->error_bound = log_dropped > -INFINITY ? exp(log_dropped - log_evidence) : 0;

    /* A large log evidence has lost digits, so the probabilities are normalised once more. */
    for (size_t size = 0; size < sizes; size++)
        sum += pmf[size] = log_evidence > -INFINITY ? exp(pmf[size] - log_evidence) : 0;
    for (size_t size = 0; size < sizes && sum > 0; size++)
        pmf[size] /= sum;
    for (size_t term = 0; term < totals->inclusion.columns; term++)
        posterior->inclusion[term] = fmin(vs_dot(pmf, vs_at(totals->inclusion, 0, term), sizes), 1);
}
