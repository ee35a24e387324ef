#include "prior/model/sizes.h"

#include "math/special.h"

/* Scales the masses of whole sizes to sum to one. The largest is taken out first, so that an
 * offset, however large, leaves no rounding in the total. */
static vs_status normalise(vs_job *job, size_t d, double *log_weight)
{
    double largest = -INFINITY;
    double sum = 0;
    for (size_t k = 0; k <= d; k++)
        largest = log_weight[k] > largest ? log_weight[k] : largest;
    if (largest == -INFINITY)
        return VS_OK;
    for (size_t k = 0; k <= d; k++) {
        log_weight[k] -= largest;
        sum += exp(log_weight[k]);
        VS_TRY(vs_poll_at_size(job, k));
    }
    const double log_sum = log(sum);
    for (size_t k = 0; k <= d; k++)
        log_weight[k] -= log_sum;
    return VS_OK;
}

/* Multiplies each entry by the number of models of its size, raised to `power`. */
static vs_status count_models(vs_job *job, size_t d, double power, double *log_values)
{
    for (size_t k = 0; k <= d / 2; k++) {
        const double log_count = power * vs_log_choose((double)d, (double)k);
        log_values[k] += log_count;
        if (d - k != k)
            log_values[d - k] += log_count;
        VS_TRY(vs_poll_at_size(job, k));
    }
    return VS_OK;
}

vs_status vs_spread_sizes(vs_job *job, size_t d, double *log_weight)
{
    VS_TRY(normalise(job, d, log_weight));
    return count_models(job, d, -1, log_weight);
}

vs_status vs_truncate_sizes(vs_job *job, size_t d, size_t largest, double *log_mass)
{
    for (size_t k = d; k > largest; k--)
        log_mass[k] = -INFINITY;
    VS_TRY(count_models(job, d, 1, log_mass));
    return vs_spread_sizes(job, d, log_mass);
}

vs_status vs_mix_sizes(vs_job *job, size_t d, const double *part, double log_weight,
                       double *mixture)
{
    for (size_t k = 0; k <= d; k++) {
        mixture[k] = vs_log_add(mixture[k], part[k] + log_weight);
        VS_TRY(vs_poll_at_size(job, k));
    }
    return VS_OK;
}

vs_status vs_distribute_sizes(vs_job *job, size_t d, const double *log_mass,
                              vs_size_distribution *sizes)
{
    double *probability = sizes->probability;
    for (size_t k = 0; k <= d; k++)
        probability[k] = log_mass[k];
    VS_TRY(count_models(job, d, 1, probability));

    vs_running_sum total = {0};
    double moment = 0;
    for (size_t k = 0; k <= d; k++) {
        probability[k] = exp(probability[k]);
        sizes->cumulative[k] = vs_running_add(&total, probability[k]);
        moment += (double)k * probability[k];
        VS_TRY(vs_poll_at_size(job, k));
    }
    const double whole = sizes->cumulative[d];
    sizes->mean = moment / whole;
    sizes->variance = 0;
    for (size_t k = 0; k <= d; k++) {
        const double deviation = (double)k - sizes->mean;
        sizes->variance += deviation * deviation * probability[k] / whole;
        sizes->cumulative[k] /= whole;
    }
    return VS_OK;
}

size_t vs_draw_size(vs_random *random, size_t d, const double *cumulative)
{
    const double target = vs_random_uniform(random);
    size_t low = 0;
    size_t high = d;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (cumulative[middle] < target)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

vs_status vs_draw_subset(vs_job *job, vs_random *random, size_t d, size_t k, size_t *terms)
{
    for (size_t term = 0, taken = 0; taken < k; term++) {
        if (vs_random_below(random, d - term) < k - taken)
            terms[taken++] = term;
        VS_TRY(vs_poll_at_size(job, term));
    }
    return VS_OK;
}
