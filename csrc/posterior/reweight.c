#include "posterior/reweight.h"

#include "math/householder.h"
#include "math/special.h"

void vs_reweight(const vs_finished_totals *totals, const double *log_prior, vs_posterior *posterior)
{
    const size_t sizes = totals->inclusion.rows;
    double *pmf = posterior->size_pmf;
    for (size_t size = 0; size < sizes; size++)
        pmf[size] = log_prior[size] + totals->log_mass[size];
    const double log_evidence = vs_log_sum(pmf, sizes);
    posterior->log_evidence = log_evidence;
    posterior->error_bound = 0;
    if (totals->log_dropped)
        posterior->error_bound =
            vs_error_bound(log_prior, totals->log_dropped, sizes, log_evidence);

    /* A large log evidence has lost digits, so the probabilities are normalised once more. */
    double sum = 0;
    for (size_t size = 0; size < sizes; size++) {
        pmf[size] = log_evidence > -INFINITY ? exp(pmf[size] - log_evidence) : 0;
        sum += pmf[size];
    }
    for (size_t size = 0; size < sizes && sum > 0; size++)
        pmf[size] /= sum;
    for (size_t term = 0; term < totals->inclusion.columns; term++)
        posterior->inclusion[term] = fmin(vs_dot(pmf, vs_at(totals->inclusion, 0, term), sizes), 1);
}
