#include "prior/model/costs.h"

#include "math/special.h"
#include "prior/model/sizes.h"

/* The models of size k weigh e[k] together, the elementary symmetric polynomial of the terms'
 * weights. The polynomials overflow, so we keep ratio[k] = e[k] / e[k - 1], in a type whose range
 * holds the quotient of any two weights. One more term makes e[k] into e[k] + weight e[k - 1]. */
static vs_status add_term(vs_job *job, long double *ratio, size_t count, long double weight)
{
    for (size_t k = count + 1; k > 1; k--) {
        ratio[k] = ratio[k - 1] * (ratio[k] + weight) / (ratio[k - 1] + weight);
        VS_TRY(vs_poll_at_size(job, k));
    }
    ratio[1] += weight;
    return vs_poll(job);
}

vs_status vs_apply_costs(vs_job *job, size_t d, const double *costs, double *log_mass)
{
    long double *ratio = VS_NEW(job, long double, d + 1);
    VS_TRY(vs_job_status(job));
    size_t count = 0;
    for (size_t j = 0; j < d; j++)
        count += costs[j] == 0;
    for (size_t k = 1; k <= count; k++) {
        ratio[k] = (long double)(count - k + 1) / (long double)k;
        VS_TRY(vs_poll_at_size(job, k));
    }
    for (size_t j = 0; j < d; j++)
        if (costs[j] != 0)
            VS_TRY(add_term(job, ratio, count++, expl(-costs[j])));

    long double log_polynomial = 0;
    for (size_t k = 1; k <= d; k++) {
        log_polynomial += logl(ratio[k]);
        log_mass[k] = (double)(log_mass[k] + log_polynomial);
        VS_TRY(vs_poll_at_size(job, k));
    }
    vs_free(job, ratio);
    return vs_spread_sizes(job, d, log_mass);
}

/* Fills in each term's chance, with log odds of `tilt` less its cost, for the tilt at which about
 * k terms are expected. */
static vs_status tilt_chances(vs_job *job, size_t d, const double *costs, size_t k, double *chance)
{
    double low = -2048;
    double high = 2048;
    for (int step = 0; step < 64; step++) {
        const double tilt = (low + high) / 2;
        double expected = 0;
        for (size_t j = 0; j < d; j++) {
            chance[j] = 1 / (1 + exp(costs[j] - tilt));
            expected += chance[j];
            VS_TRY(vs_poll_at_size(job, j));
        }
        if (fabs(expected - (double)k) < 0.25)
            return VS_OK;
        *(expected < (double)k ? &low : &high) = tilt;
    }
    return vs_fail(job, "the costs are out of range");
}

/* Independent inclusions, given that they number k, have the wanted law under any tilt. With k
 * expected, a try succeeds about once in 2.5 standard deviations of their number. */
vs_status vs_draw_costly_subset(vs_job *job, vs_random *random, size_t d, const double *costs,
                                size_t k, size_t *terms)
{
    double *chance = VS_NEW(job, double, d);
    VS_TRY(vs_job_status(job));
    VS_TRY(tilt_chances(job, d, costs, k, chance));
    size_t taken = 0;
    do {
        taken = 0;
        for (size_t j = 0; j < d && taken <= k; j++) {
            if (vs_random_uniform(random) < chance[j] && taken++ < k)
                terms[taken - 1] = j;
            VS_TRY(vs_poll_at_size(job, j));
        }
        VS_TRY(vs_poll(job));
    } while (taken != k);
    vs_free(job, chance);
    return VS_OK;
}
