#include "math/student.h"

#include <math.h>

#include "math/special.h"

/* Beyond this Student's t is the normal, to within the rounding of its incomplete beta. */
static const double MOST_DEGREES = 1e8;

static const double LARGEST_STRETCH = 0.03;

/* Halley's method triples the digits, so steps this small, in scales, leave 1e-6 and 1e-4. */
static const double LAST_STEP = 0.015, ROUGH_LAST_STEP = 0.12;

enum { TRUSTED_STEPS = 8, MOST_STEPS = 400 };

/* The log probability above z >= 0, from whichever incomplete beta keeps its digits. */
static double log_tail(double degrees, double z)
{
    const double half = degrees / 2;
    const double sum = degrees + z * z;
    const double log_whole = vs_log_beta(half, 0.5);
    if (z < 2) {
        const double log_central = vs_log_incomplete_beta(z * z / sum, 0.5, half) - log_whole;
        return vs_log1m_exp(log_central) - M_LN2;
    }
    return vs_log_incomplete_beta(degrees / sum, half, 0.5) - log_whole - M_LN2;
}

vs_student vs_student_of(double degrees)
{
    degrees = fmin(degrees, MOST_DEGREES);
    vs_student student = {.degrees = degrees,
                          .peak = exp(-vs_log_beta(degrees / 2, 0.5)) / sqrt(degrees),
                          .knee = fmin(4, 1.3 * sqrt(degrees)),
                          .variance = degrees * vs_variance_per_square(degrees)};
    double values[VS_CHEBYSHEV_TERMS];
    for (int i = 0; i < VS_CHEBYSHEV_TERMS; i++) {
        const double u = (1 + vs_chebyshev_node(i)) / 2;
        const double z = student.knee * (1 - u) / u;
        values[i] = exp(log_tail(degrees, z) + (degrees - 1) / 2 * log1p(z * z / degrees)) / u;
    }
    vs_chebyshev_fit(values, student.series);
    return student;
}

static void add_spread(vs_mixture *mixture, vs_student_run run)
{
    for (size_t i = run.first; i < run.end; i++) {
        const double weight = mixture->weight[i];
        const double scale = 1 / mixture->inverse_scale[i];
        const double gap = mixture->location[i] - mixture->centre;
        mixture->between += weight * gap * gap;
        mixture->within += weight * scale * scale;
        mixture->within_variance += weight * scale * scale * run.student->variance;
        mixture->narrowest = fmin(mixture->narrowest, scale);
    }
}

void vs_finish_mixture(vs_mixture *mixture)
{
    double total = 0;
    double sum = 0;
    for (size_t i = 0; i < mixture->count; i++) {
        total += mixture->weight[i];
        sum += mixture->weight[i] * mixture->location[i];
    }
    mixture->centre = sum / total;
    mixture->between = 0;
    mixture->within = 0;
    mixture->within_variance = 0;
    mixture->narrowest = INFINITY;
    mixture->shift = 0;
    mixture->stretch = 1;
    for (size_t i = 0; i < mixture->count; i++)
        mixture->weight[i] /= total;
    for (size_t r = 0; r < mixture->by_degrees.count; r++)
        add_spread(mixture, mixture->by_degrees.runs[r]);
    vs_pad_mixture(mixture);
}

void vs_pad_mixture(vs_mixture *mixture)
{
    for (size_t i = mixture->count; i < vs_padded(mixture->count); i++) {
        mixture->weight[i] = 0;
        mixture->location[i] = mixture->location[0];
        mixture->inverse_scale[i] = mixture->inverse_scale[0];
    }
}

double vs_mixture_sd(const vs_mixture *mixture)
{
    return mixture->stretch * sqrt(mixture->between + mixture->within_variance);
}

bool vs_match_moments(vs_mixture *mixture, double mean, double sd)
{
    const double ratio = sd / vs_mixture_sd(mixture);
    if (!(fabs(ratio - 1) <= LARGEST_STRETCH))
        return false;
    mixture->stretch *= ratio;
    mixture->shift = mean - mixture->stretch * mixture->centre;
    return true;
}

double vs_mixture_tail(const vs_mixture *mixture, vs_side side, double x)
{
    const double inner = (x - mixture->shift) / mixture->stretch;
    vs_tail tail;
    VS_DISPATCH(mixture->isa, vs_sum_tails)(mixture, side, inner, &tail);
    return fmin(tail.probability, 1);
}

/* Towards the root of `error`, the log of the tail over its target. Where the correction for
 * curvature is large, this is Newton's step. */
static double halley_step(vs_tail tail, double error)
{
    const double first = tail.density / tail.probability;
    const double second = tail.density_slope / tail.probability - first * first;
    const double correction = 1 - error * second / (2 * first * first);
    return -error / first / (correction > 0.5 ? correction : 1);
}

/* The root of log(tail / probability) in y = side * x, where the tail rises. Halley's steps are
 * taken while they stay in the bracket; between modes, where they do not, it is halved. Until there
 * is a bracket, steps go no further than `reach`, which doubles as needed. */
static double solve(const vs_mixture *mixture, vs_side side, double probability, double y,
                    double reach)
{
    const double last_step = (mixture->rough ? ROUGH_LAST_STEP : LAST_STEP) * mixture->narrowest;
    double low = -INFINITY;
    double high = INFINITY;
    for (int i = 0; i < MOST_STEPS && isfinite(y); i++) {
        const double x = (double)side * y;
        vs_tail tail;
        VS_DISPATCH(mixture->isa, vs_sum_tails)(mixture, side, x, &tail);
        const double error = log(tail.probability / probability);
        const double step = halley_step(tail, error);
        if (fabs(error) < 1e-12)
            return y;
        if (fabs(error) < 0.3 && fabs(step) < last_step)
            return y + step;

        if (error < 0)
            low = y;
        else
            high = y;
        const bool stays_inside = y + step > low && y + step < high && fabs(step) <= reach;
        const bool is_trusted = i < TRUSTED_STEPS || i % 2 == 0;
        if (stays_inside && is_trusted) {
            y += step;
        } else if (high - low < INFINITY) {
            y = (low + high) / 2;
        } else {
            reach *= 2;
            y += error < 0 ? reach : -reach;
        }
        if (y == low || y == high)
            break;
    }
    return y;
}

double vs_mixture_quantile(const vs_mixture *mixture, vs_side side, double probability,
                           double standard)
{
    /* The scale of one Student's t that has the mixture's variance. */
    const double scale = sqrt(mixture->within * (1 + mixture->between / mixture->within_variance));
    const double start = (double)side * mixture->centre + standard * scale;
    const double reach = scale + sqrt(mixture->between);
    const double inner = (double)side * solve(mixture, side, probability, start, reach);
    return mixture->shift + mixture->stretch * inner;
}

double vs_student_quantile(const vs_student *student, vs_isa isa, double probability)
{
    double weight[VS_MAX_LANES] = {1};
    double location[VS_MAX_LANES] = {0};
    double inverse[VS_MAX_LANES] = {1};
    vs_student_run run = {student, 0, 1};
    vs_mixture one = {.by_degrees = {&run, 1},
                      .isa = isa,
                      .count = 1,
                      .weight = weight,
                      .location = location,
                      .inverse_scale = inverse};
    vs_finish_mixture(&one);

    /* Solving again from the first answer adds digits. */
    const double first = solve(&one, VS_LOWER, probability, 0, 1);
    return solve(&one, VS_LOWER, probability, first, 1);
}

double vs_mixture_log_density(const vs_mixture *mixture, double x)
{
    const double inner = (x - mixture->shift) / mixture->stretch;
    return VS_DISPATCH(mixture->isa, vs_sum_log_density)(mixture, inner) - log(mixture->stretch);
}
