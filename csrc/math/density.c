#include "math/density.h"

#include <float.h>
#include <math.h>

#include "math/quadrature.h"

enum { TERMS = VS_CHEBYSHEV_TERMS, MAX_SEGMENTS = 4000 };

static const double TOLERANCE = 1e-11;
static const double NARROWEST = 1e-11;   /* a segment that holds a jump */
static const double SMOOTH_WIDTH = 0.75; /* a narrower segment marks a feature */
static const double PEAK_STEP = 1e-3;    /* for second differences */
static const double LEAST_DECAY = 0.04;  /* in t; slower tails have mass beyond the reach */

typedef struct {
    vs_job *job;
    vs_log_density *function;
    void *data;
    double lower;
    vs_segment *segments;
    size_t count, room;
} builder;

static double segment_at(const vs_segment *segment, double t)
{
    if (segment->coefficients[0] == -INFINITY)
        return -INFINITY;
    const double x = (2 * t - segment->low - segment->high) / (segment->high - segment->low);
    double value = 0;
    VS_CHEBYSHEV_SUM(double, segment->coefficients, x, value);
    return value;
}

/* The change in the log density per unit of t, going outwards from the table's end. */
static double outward_slope(const vs_segment *segment, double end)
{
    const double inner = segment->low + segment->high - end;
    const double change = segment_at(segment, end) - segment_at(segment, inner);
    return isnan(change) ? -INFINITY : change / (segment->high - segment->low);
}

double vs_log_density_at(const vs_density *density, double t)
{
    const vs_segment *first = density->segments;
    const vs_segment *last = first + density->count - 1;
    if (t < first->low)
        return segment_at(first, first->low) + outward_slope(first, first->low) * (first->low - t);
    if (t > last->high)
        return segment_at(last, last->high) + outward_slope(last, last->high) * (t - last->high);
    while (first < last) {
        const vs_segment *middle = first + (last - first) / 2;
        if (t > middle->high)
            first = middle + 1;
        else
            last = middle;
    }
    return segment_at(first, t);
}

static vs_status append(builder *table, const vs_segment *segment)
{
    if (table->count == MAX_SEGMENTS)
        return vs_fail(table->job,
                       "log_density is too rough to tabulate in %d pieces; it must be "
                       "smooth between a few kinks or jumps",
                       MAX_SEGMENTS);
    if (table->count == table->room) {
        table->room = 2 * table->room + 48;
        table->segments =
            vs_grow(table->job, table->segments, table->count, table->room, sizeof *segment);
        VS_TRY(vs_job_status(table->job));
    }
    table->segments[table->count++] = *segment;
    return vs_poll(table->job);
}

/* What the function's own rounding leaves uncertain: x - lower loses digits near `lower`, and a
 * density that was worked out before its log was taken loses them as it underflows. */
static double noise(const builder *table, double low, double least, double most)
{
    const double size = fmax(fabs(least), fabs(most));
    const bool underflows = least - low > -746 && least - low < -700;
    return 64 * DBL_EPSILON * (size + table->lower * exp(-low)) + (underflows ? 1 : 0);
}

static vs_status add_range(builder *table, double low, double high)
{
    double values[TERMS];
    double ends[2];
    double least = INFINITY;
    double most = -INFINITY;
    /* The ends are checked too: a jump could hide between them and the outermost nodes. */
    for (int i = 0; i < TERMS + 2; i++) {
        const double x = i < TERMS ? vs_chebyshev_node(i) : 2 * (i - TERMS) - 1;
        const double t = (low + high) / 2 + x * (high - low) / 2;
        double *value = i < TERMS ? &values[i] : &ends[i - TERMS];
        VS_TRY(table->function(table->data, table->lower + exp(t), value));
        *value += t;
        least = fmin(least, *value);
        most = fmax(most, *value);
    }
    vs_segment segment = {.low = low, .high = high, .coefficients = {least}};
    if (most == -INFINITY || high - low < NARROWEST)
        return append(table, &segment);
    if (least > -INFINITY) {
        const double error = vs_chebyshev_fit(values, segment.coefficients) +
                             fabs(segment_at(&segment, low) - ends[0]) / 4 +
                             fabs(segment_at(&segment, high) - ends[1]) / 4;
        if (error <= TOLERANCE + noise(table, low, least, most))
            return append(table, &segment);
    }
    VS_TRY(add_range(table, low, (low + high) / 2));
    return add_range(table, (low + high) / 2, high);
}

/* By ternary search. A segment is smooth enough to have one peak at most. */
static double highest_point(const vs_segment *segment)
{
    double low = segment->low;
    double high = segment->high;
    while (high - low > PEAK_STEP / 100) {
        const double third = (high - low) / 3;
        if (segment_at(segment, low + third) < segment_at(segment, high - third))
            low += third;
        else
            high -= third;
    }
    return (low + high) / 2;
}

static bool is_sharp_peak(const vs_density *density, double t)
{
    const double top = vs_log_density_at(density, t);
    const double left = top - vs_log_density_at(density, t - PEAK_STEP);
    const double right = top - vs_log_density_at(density, t + PEAK_STEP);
    return left > 0 && right > 0 && left + right > pow(PEAK_STEP / SMOOTH_WIDTH, 2);
}

/* A narrow bump is a parabola here, and fits in a wide segment. The integrator, which has a node
 * at every break, would step over it unless its top were one. */
static vs_status find_breaks(vs_job *job, vs_density *density)
{
    double *breaks = VS_NEW(job, double, 2 * density->count);
    VS_TRY(vs_job_status(job));
    density->breaks = breaks;
    for (size_t i = 0; i < density->count; i++) {
        const vs_segment *segment = &density->segments[i];
        const vs_segment *last = i > 0 ? segment - 1 : NULL;
        if (last && fmin(last->high - last->low, segment->high - segment->low) < SMOOTH_WIDTH)
            breaks[density->break_count++] = segment->low;
        const double top = highest_point(segment);
        if (is_sharp_peak(density, top))
            breaks[density->break_count++] = top;
    }
    return VS_OK;
}

static void density_on_panel(void *data, const double *t, double *log_value)
{
    for (size_t i = 0; i < VS_PANEL_NODES; i++) {
        const double value = vs_log_density_at(data, t[i]);
        for (size_t j = 0; j < VS_INTEGRALS; j++)
            log_value[i * VS_INTEGRALS + j] = value;
    }
}

static vs_status normalise(vs_job *job, vs_segment *segments, vs_density *density)
{
    const vs_segment *last = &segments[density->count - 1];
    if (outward_slope(segments, segments->low) > -LEAST_DECAY)
        return vs_fail(job, "log_density does not integrate: towards its lower end the density "
                            "must grow more slowly than the power -0.96 of the distance");
    if (outward_slope(last, last->high) > -LEAST_DECAY)
        return vs_fail(job, "log_density does not integrate: for large arguments the density must "
                            "fall faster than their power -1.04");
    const vs_integral whole = {.log_integrand = density_on_panel,
                               .data = density,
                               .low = -VS_DENSITY_REACH,
                               .high = VS_DENSITY_REACH,
                               .width = 4,
                               .breaks = density->breaks,
                               .break_count = density->break_count};
    double log_mass[VS_INTEGRALS];
    VS_DISPATCH(job->isa, vs_integrate)(&whole, log_mass);
    if (!isfinite(log_mass[0]))
        return vs_fail(job, "log_density does not integrate: the density is zero wherever it was "
                            "tried, and must be positive on some interval");
    for (size_t i = 0; i < density->count; i++)
        segments[i].coefficients[0] -= log_mass[0];
    return VS_OK;
}

vs_status vs_tabulate_density(vs_job *job, vs_log_density *function, void *data, double lower,
                              vs_density *density)
{
    /* Nearer to `lower` than this, x - lower has too few digits. Segments start narrow over the
     * range where priors have their features. */
    const double start = lower > 0 ? fmax(log(lower) - 18, -60) : -60;
    const double end = fmax(start, 0) + 120;
    builder table = {.job = job, .function = function, .data = data, .lower = lower};
    for (double low = start; table.count == 0 || low < end;) {
        const double high = low + (low > -16 && low < 24 ? 2 : 8);
        VS_TRY(add_range(&table, low, high));
        low = high;
    }
    *density = (vs_density){.lower = lower, .segments = table.segments, .count = table.count};
    VS_TRY(find_breaks(job, density));
    return normalise(job, table.segments, density);
}
