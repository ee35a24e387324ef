#include "posterior/estimate/outcome.h"

#include "base/vector.h"

/* The exponential of anything within this is a normal double. */
static const double LARGEST_EXPONENT = 700;

VS_INLINE vs_vec bounded_exp(vs_vec x)
{
    return vs_exp(vs_max(vs_min(x, vs_splat(LARGEST_EXPONENT)), vs_splat(-LARGEST_EXPONENT)));
}

/* Sums of squares are taken about the value at the origin, which is near the mean. */
static vs_mean_response of_probability(const vs_mixture *mixture, double origin, double unit)
{
    const double reference = vs_inverse_link(VS_LOGIT_LINK, origin);
    vs_vec mean = {0};
    vs_vec complement = {0};
    vs_vec square = {0};
    for (size_t i = 0; i < mixture->count; i += VS_LANES) {
        const vs_vec weight = vs_load(mixture->weight + i);
        const vs_vec location = mixture->shift + vs_load(mixture->location + i);
        const vs_vec odds = bounded_exp(origin + unit * location);
        const vs_vec failure = 1 / (1 + odds);
        const vs_vec success = odds * failure;
        const vs_vec sd = success * failure * unit / vs_load(mixture->inverse_scale + i);
        mean += weight * success;
        complement += weight * failure;
        square += weight * ((success - reference) * (success - reference) + sd * sd);
    }
    const double gap = vs_sum(mean) - reference;
    return (vs_mean_response){.mean = fmin(vs_sum(mean), 1),
                              .complement = fmin(vs_sum(complement), 1),
                              .sd = sqrt(fmax(vs_sum(square) - gap * gap, 0))};
}

/* The sums are of rates over the one at the origin. */
static vs_mean_response of_rate(const vs_mixture *mixture, double origin, double unit)
{
    vs_vec mean = {0};
    vs_vec square = {0};
    for (size_t i = 0; i < mixture->count; i += VS_LANES) {
        const vs_vec weight = vs_load(mixture->weight + i);
        const vs_vec location = mixture->shift + vs_load(mixture->location + i);
        const vs_vec ratio = bounded_exp(unit * location);
        const vs_vec sd = ratio * unit / vs_load(mixture->inverse_scale + i);
        mean += weight * ratio;
        square += weight * (ratio - 1) * (ratio - 1) + weight * sd * sd;
    }
    const double gap = vs_sum(mean) - 1;
    return (vs_mean_response){.mean = exp(origin) * vs_sum(mean),
                              .sd = exp(origin) * sqrt(fmax(vs_sum(square) - gap * gap, 0))};
}

void VS_PER_ISA(vs_find_mean_response)(const vs_mixture *mixture, vs_link link, double origin,
                                       double unit, vs_mean_response *outcome)
{
    *outcome = link == VS_LOGIT_LINK ? of_probability(mixture, origin, unit)
                                     : of_rate(mixture, origin, unit);
}
