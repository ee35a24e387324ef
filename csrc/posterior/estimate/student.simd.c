#include "posterior/estimate/student.h"

#include "base/vector.h"

/* Keeps z^2 finite. */
static const double FARTHEST = 1e150;

VS_INLINE vs_vec standardise(const vs_mixture *mixture, size_t i, double x)
{
    const vs_vec z = (x - vs_load(mixture->location + i)) * vs_load(mixture->inverse_scale + i);
    return vs_max(vs_min(z, vs_splat(FARTHEST)), vs_splat(-FARTHEST));
}

void VS_PER_ISA(vs_sum_tails)(const vs_mixture *mixture, vs_side side, double x, double *sums)
{
    const vs_student *student = mixture->student;
    const double per_degree = 1 / student->degrees, power = (1 - student->degrees) / 2;
    vs_vec tail = {0}, density = {0}, slope = {0};
    for (size_t i = 0; i < mixture->count; i += VS_LANES) {
        const vs_vec z = (double)side * standardise(mixture, i, x), excess = z * z * per_degree;
        const vs_vec weight = vs_load(mixture->weight + i);
        const vs_vec inverse_scale = vs_load(mixture->inverse_scale + i);
        const vs_vec decay = weight * vs_exp(power * vs_log1p(excess));
        const vs_vec u = student->knee / (student->knee + vs_abs(z)), place = 2 * u - 1;
        vs_vec series;
        VS_CHEBYSHEV_SUM(vs_vec, student->series, place, series);
        const vs_vec beyond = decay * u * series, per_v = inverse_scale / (1 + excess);
        tail += vs_select(z < 0, beyond, weight - beyond);
        density += decay * per_v;
        slope += decay * per_v * z * per_v;
    }
    sums[0] = vs_sum(tail);
    sums[1] = student->peak * vs_sum(density);
    sums[2] = -student->peak * (1 + per_degree) * vs_sum(slope);
}

double VS_PER_ISA(vs_sum_log_density)(const vs_mixture *mixture, double x)
{
    const vs_student *student = mixture->student;
    const double per_degree = 1 / student->degrees, power = -(1 + student->degrees) / 2;
    vs_vec least = vs_splat(FARTHEST), sum = {0};
    for (size_t i = 0; i < mixture->count; i += VS_LANES)
        least = vs_min(least, vs_abs(standardise(mixture, i, x)));
    const double nearest = vs_largest(-least);
    const double highest = power * log1p(nearest * nearest * per_degree);
    for (size_t i = 0; i < mixture->count; i += VS_LANES) {
        const vs_vec z = standardise(mixture, i, x);
        sum += vs_load(mixture->weight + i) * vs_load(mixture->inverse_scale + i) *
               vs_exp(power * vs_log1p(z * z * per_degree) - highest);
    }
    return highest + log(student->peak * vs_sum(sum));
}
