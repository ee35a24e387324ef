/* The loss is split in two, so that nothing large cancels at huge counts or as theta grows:
 * half the deviance at the given theta, and the loss of the saturated model, which has no mean.
 * With S the remainder of Stirling's formula for log Gamma, a row's shares of them are
 *
 *     (y + theta) log((mu + theta) / (y + theta)) - y log(mu / y)
 *     log(1 + alpha y) / 2 + S(theta) - S(theta + y) */
#include "family/glm/negative_binomial.h"

#include "family/glm/counts.h"

/* The dispersion that stands in for 0, which keeps theta finite and changes no digit. */
static const double LEAST_DISPERSION = 1e-30;

/* A function of alpha, with its first two derivatives. */
typedef struct {
    vs_vec value;
    vs_vec slope;
    vs_vec bend;
} curve;

VS_INLINE void add_curve(curve *sum, vs_vec weight, curve term)
{
    sum->value += weight * term.value;
    sum->slope += weight * term.slope;
    sum->bend += weight * term.bend;
}

/* A function of t = 1 / (theta + shift), from its derivatives in t. */
VS_INLINE curve in_alpha(curve in_t, vs_vec shift, vs_vec per_spread)
{
    const vs_vec t_slope = per_spread * per_spread;
    const vs_vec t_bend = -2 * shift * t_slope * per_spread;
    return (curve){in_t.value, in_t.slope * t_slope,
                   in_t.bend * t_slope * t_slope + in_t.slope * t_bend};
}

/* S(theta + shift), by its series. */
VS_INLINE curve stirling_remainder(double alpha, vs_vec shift)
{
    const vs_vec per_spread = 1 / (1 + alpha * shift);
    const vs_vec t = alpha * per_spread;
    const vs_vec u = t * t;
    const curve in_t = {t * (1.0 / 12 - u * (1.0 / 360 - u * (1.0 / 1260 - u * (1.0 / 1680)))),
                        1.0 / 12 - u * (1.0 / 120 - u * (1.0 / 252 - u * (1.0 / 240))),
                        -t * (1.0 / 60 - u * (1.0 / 63 - u * (1.0 / 40)))};
    return in_alpha(in_t, shift, per_spread);
}

/* S(x) - S(x + 1) = (x + 1/2) log(1 + 1 / x) - 1, at x = theta + shift. */
VS_INLINE curve stirling_step(double alpha, vs_vec shift)
{
    const vs_vec per_spread = 1 / (1 + alpha * shift);
    const vs_vec t = alpha * per_spread;
    const vs_vec x = 1 / alpha + shift;
    const vs_vec logarithm = vs_log1p(t);
    const vs_vec log_slope = 1 / (1 + t);
    const curve in_t = {(x + 0.5) * logarithm - 1, (x + 0.5) * log_slope - x * x * logarithm,
                        2 * x * x * (x * logarithm - log_slope) -
                            (x + 0.5) * log_slope * log_slope};
    return in_alpha(in_t, shift, per_spread);
}

/* Below the reach of Stirling's series, theta is first stepped up. */
static curve saturated_loss(const vs_count_table *table, double alpha)
{
    static const double STEPS[VS_STIRLING_FROM] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                   8, 9, 10, 11, 12, 13, 14, 15};
    const size_t steps = alpha * VS_STIRLING_FROM > 1 ? VS_STIRLING_FROM : 0;
    curve sum = {0};
    for (size_t j = 0; j < steps; j += VS_LANES)
        add_curve(&sum, vs_load(table->rows_above + j), stirling_step(alpha, vs_load(STEPS + j)));

    const vs_vec stepped = vs_splat((double)steps);
    const curve at_start = stirling_remainder(alpha, stepped);
    for (size_t i = 0; i < table->distinct; i += VS_LANES) {
        const vs_vec y = vs_load(table->values + i);
        const vs_vec frequency = vs_load(table->frequencies + i);
        const vs_vec slope = y / (1 + alpha * y);
        add_curve(&sum, frequency / 2, (curve){vs_log1p(alpha * y), slope, -slope * slope});
        add_curve(&sum, frequency, at_start);
        add_curve(&sum, -frequency, stirling_remainder(alpha, vs_max(y, stepped)));
    }
    return sum;
}

/* One vector of rows. */
typedef struct {
    vs_vec y;
    vs_vec log_ratio; /* the predictor */
    vs_vec ratio;
    vs_vec growth;     /* the ratio less 1 */
    vs_vec gap;        /* mu - y */
    vs_vec scaled_gap; /* over 1 + alpha mu */
} fitted;

/* Half the deviance. Where y is above theta the two change roles, which avoids a cancellation. */
VS_INLINE curve half_deviance(const fitted *row, double alpha, double theta)
{
    const vs_mask is_large = row->y > theta;
    const vs_vec divisor = vs_select(is_large, row->ratio, vs_splat(1));
    const vs_vec reciprocal = 1 / ((1 + alpha * row->y) * divisor);
    const vs_vec logarithm =
        vs_log1p(vs_select(is_large, -row->growth, alpha * row->gap) * reciprocal);
    const vs_vec value = (row->y + theta) * logarithm +
                         vs_select(is_large, vs_splat(theta), -row->y) * row->log_ratio;

    /* With v = (mu - y) / (mu + theta), the slope is theta^2 (v + log(1 - v)). */
    const vs_vec v = alpha * row->scaled_gap;
    const vs_vec square = row->scaled_gap * row->scaled_gap;
    const vs_vec per_spread = divisor * reciprocal;
    const vs_vec whole_logarithm = vs_select(is_large, logarithm + row->log_ratio, logarithm);
    const vs_vec slope = theta * theta * (v - whole_logarithm);
    const vs_vec bend = -theta * (2 * slope + square * per_spread);

    const vs_mask is_near = vs_abs(v) < 0.01;
    const vs_vec series = 1.0 / 3 + v * (1.0 / 4 + v * (1.0 / 5 + v * (1.0 / 6)));
    const vs_vec near_slope = -square * (0.5 + v * series);
    const vs_vec near_bend = square * (row->y * per_spread + 2 * row->scaled_gap * series);
    return (curve){value, vs_select(is_near, near_slope, slope),
                   vs_select(is_near, near_bend, bend)};
}

static vs_status evaluate(vs_evaluation *at)
{
    const vs_rows *rows = at->rows;
    const vs_count_table *table = rows->own;
    const double alpha = vs_alpha_of(rows, fmax(at->dispersion, LEAST_DISPERSION));
    const double theta = 1 / alpha;
    const double alpha_slope = alpha + 1 / table->typical_count; /* and its bend, too */

    vs_find_ratios(at->predictor, rows->count, at->curvature);
    curve loss = saturated_loss(table, alpha);
    for (size_t i = 0; i < rows->count; i += VS_LANES) {
        const vs_vec weight = vs_load(rows->weight + i);
        const vs_vec predictor = vs_load(at->predictor + i);
        fitted row = {.y = vs_load(rows->y + i), .log_ratio = vs_limited_log_ratio(predictor)};
        const vs_mask is_positive = row.y > 0;

        /* Out there the loss is linear. */
        const vs_vec beyond = predictor - row.log_ratio;
        const vs_vec above = weight * vs_max(beyond, vs_splat(0)) * theta;
        loss.value += above - weight * vs_min(beyond, vs_splat(0)) * row.y;
        loss.slope -= above * theta;
        loss.bend += above * (2 * theta * theta);

        row.ratio = vs_load(at->curvature + i);
        row.growth = vs_exp_above_tangent(row.log_ratio, row.ratio) + row.log_ratio;
        row.gap = vs_select(is_positive, row.y * row.growth, row.ratio);
        const vs_vec mean = vs_max(row.y, vs_splat(1)) * row.ratio;
        const vs_vec per_spread = 1 / (1 + alpha * mean);
        row.scaled_gap = row.gap * per_spread;

        const vs_vec expected_curvature = weight * mean * per_spread;
        vs_store(at->residual + i, -weight * row.scaled_gap);
        vs_store(at->curvature + i, expected_curvature * (1 + alpha * row.y) * per_spread);
        vs_store(at->coupling + i, -alpha_slope * expected_curvature * row.scaled_gap);
        add_curve(&loss, weight, half_deviance(&row, alpha, theta));
    }
    at->loss = vs_sum(loss.value);
    at->dispersion_score = -vs_sum(loss.slope) * alpha_slope;
    at->dispersion_information =
        vs_sum(loss.bend) * alpha_slope * alpha_slope - at->dispersion_score;
    return VS_OK;
}

const vs_likelihood *VS_PER_ISA(vs_negative_binomial_likelihood)(void)
{
    static const vs_likelihood NEGATIVE_BINOMIAL = {.prepare = vs_prepare_negative_binomial,
                                                    .evaluate = evaluate,
                                                    .has_intercept = true,
                                                    .has_dispersion = true,
                                                    .relative_cost = 3};
    return &NEGATIVE_BINOMIAL;
}
