#include "math/student.h"

#include "base/vector.h"
#include "math/special.h"

/* Keeps z^2 finite. */
static const double FARTHEST = 1e150;

VS_INLINE vs_vec standardise(const vs_mixture *mixture, size_t i, double x)
{
    const vs_vec z = (x - vs_load(mixture->location + i)) * vs_load(mixture->inverse_scale + i);
    return vs_max(vs_min(z, vs_splat(FARTHEST)), vs_splat(-FARTHEST));
}

/* A run is read in whole vectors, from the one that holds its first component. */
VS_INLINE size_t first_vector(vs_student_run run)
{
    return run.first / VS_LANES * VS_LANES;
}

/* The vector of `values` at component i, with `outside` in the lanes of other runs. */
VS_INLINE vs_vec own_lanes(vs_student_run run, size_t i, vs_vec values, double outside)
{
    static const double LANE_NUMBERS[VS_MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    if (i >= run.first && i + VS_LANES <= run.end)
        return values;
    const vs_vec component = (double)i + vs_load(LANE_NUMBERS);
    const vs_mask own = (component >= (double)run.first) & (component < (double)run.end);
    return vs_select(own, values, vs_splat(outside));
}

static void add_tails(const vs_mixture *mixture, vs_student_run run, vs_side side, double x,
                      vs_tail *sum)
{
    const vs_student *student = run.student;
    const double per_degree = 1 / student->degrees;
    const double power = (1 - student->degrees) / 2;
    vs_vec tail = {0};
    vs_vec density = {0};
    vs_vec slope = {0};
    for (size_t i = first_vector(run); i < run.end; i += VS_LANES) {
        const vs_vec z = (double)side * standardise(mixture, i, x);
        const vs_vec excess = z * z * per_degree;
        const vs_vec weight = own_lanes(run, i, vs_load(mixture->weight + i), 0);
        const vs_vec decay = weight * vs_exp(power * vs_log1p(excess));
        const vs_vec u = student->knee / (student->knee + vs_abs(z));
        const vs_vec place = 2 * u - 1;
        vs_vec series;
        VS_CHEBYSHEV_SUM(vs_vec, student->series, place, series);
        const vs_vec beyond = decay * u * series;
        const vs_vec per_v = vs_load(mixture->inverse_scale + i) / (1 + excess);
        tail += vs_select(z < 0, beyond, weight - beyond);
        density += decay * per_v;
        slope += decay * per_v * z * per_v;
    }
    sum->probability += vs_sum(tail);
    sum->density += student->peak * vs_sum(density);
    sum->density_slope -= student->peak * (1 + per_degree) * vs_sum(slope);
}

void VS_PER_ISA(vs_sum_tails)(const vs_mixture *mixture, vs_side side, double x, vs_tail *sum)
{
    *sum = (vs_tail){0};
    for (size_t r = 0; r < mixture->by_degrees.count; r++)
        add_tails(mixture, mixture->by_degrees.runs[r], side, x, sum);
}

/* The sum is taken relative to the nearest component's decay, so that a far tail cannot underflow.
 */
static double run_log_density(const vs_mixture *mixture, vs_student_run run, double x)
{
    const double per_degree = 1 / run.student->degrees;
    const double power = -(1 + run.student->degrees) / 2;
    vs_vec least = vs_splat(FARTHEST);
    for (size_t i = first_vector(run); i < run.end; i += VS_LANES)
        least = vs_min(least, own_lanes(run, i, vs_abs(standardise(mixture, i, x)), FARTHEST));
    const double nearest = vs_largest(-least);
    const double highest = power * log1p(nearest * nearest * per_degree);

    vs_vec sum = {0};
    for (size_t i = first_vector(run); i < run.end; i += VS_LANES) {
        const vs_vec z = standardise(mixture, i, x);
        const vs_vec height = vs_load(mixture->weight + i) * vs_load(mixture->inverse_scale + i);
        const vs_vec decay = vs_exp(power * vs_log1p(z * z * per_degree) - highest);
        sum += own_lanes(run, i, height * decay, 0);
    }
    return highest + log(run.student->peak * vs_sum(sum));
}

double VS_PER_ISA(vs_sum_log_density)(const vs_mixture *mixture, double x)
{
    const vs_student_runs list = mixture->by_degrees;
    double log_density = run_log_density(mixture, list.runs[0], x);
    for (size_t r = 1; r < list.count; r++)
        log_density = vs_log_add(log_density, run_log_density(mixture, list.runs[r], x));
    return log_density;
}
