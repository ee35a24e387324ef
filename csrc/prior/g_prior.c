#include "prior/g_prior.h"

#include <math.h>

#include "math/matrix.h"
#include "prior/g_mixture.h"

/* Beyond its peak the integrand of a built-in prior falls at least as fast as e^(-|t| / 2). */
static const double TAIL_LENGTH = 64;

static double residual_degrees(const vs_g_prior *prior, size_t k)
{
    return (double)(prior->n - prior->k0 - k);
}

/* Times (1 - Q) / Q this is k F, or the deviance of a test-based Bayes factor. */
static double statistic_scale(const vs_g_prior *prior, size_t k)
{
    return prior->is_test_based ? 1 : residual_degrees(prior, k);
}

/* Bayarri et al. (2012): a [rho (b + n)]^a (g + b)^(-a - 1), above rho (b + n) - b. */
static vs_g_density robust_density(const vs_g_prior *prior, size_t k)
{
    const double rho = prior->rho > 0 ? prior->rho : 1 / (double)(k + prior->k0);
    const double start = fmax(rho * (prior->b + (double)prior->n), prior->b);
    return (vs_g_density){.lower = start - prior->b,
                          .constant = log(prior->a) + prior->a * log(start),
                          .slope = 1,
                          .decay = prior->a + 1,
                          .shift = prior->b};
}

/* Liang et al. (2008): (a - 2) / (2 scale) (1 + g / scale)^(-a / 2). */
static vs_g_density hyper_density(const vs_g_prior *prior)
{
    const double tail = prior->a / 2 - 1;
    return (vs_g_density){.constant = log(tail) + tail * log(prior->scale),
                          .slope = 1,
                          .decay = tail + 1,
                          .shift = prior->scale};
}

/* Inverse-Gamma(1/2, scale n / 2). */
static vs_g_density zellner_siow_density(const vs_g_prior *prior)
{
    const double rate = prior->scale * (double)prior->n / 2;
    return (vs_g_density){.constant = log(rate / M_PI) / 2, .slope = -0.5, .barrier = rate};
}

/* g = lower / sin^2 of a uniform angle has the density sqrt(lower / (g - lower)) / (pi g). */
static vs_g_density intrinsic_density(const vs_g_prior *prior, size_t k)
{
    const double lower = (double)prior->n / ((double)k + 2);
    return (vs_g_density){
        .lower = lower, .constant = log(sqrt(lower) / M_PI), .slope = 0.5, .decay = 1};
}

static vs_g_density tabulated_density(const vs_g_prior *prior, size_t k)
{
    const vs_density *table = &prior->densities[vs_least(k, prior->density_count) - 1];
    return (vs_g_density){.lower = table->lower, .table = table};
}

static vs_g_density density_of(const vs_g_prior *prior, size_t k)
{
    switch (prior->kind) {
    case VS_G_ROBUST:
        return robust_density(prior, k);
    case VS_G_HYPER:
        return hyper_density(prior);
    case VS_G_ZELLNER_SIOW:
        return zellner_siow_density(prior);
    case VS_G_INTRINSIC:
        return intrinsic_density(prior, k);
    default:
        return tabulated_density(prior, k);
    }
}

static bool is_mixture(const vs_g_prior *prior)
{
    return prior->kind >= VS_G_ROBUST;
}

/* The one value of g under a prior that is no mixture. */
static double point_g(const vs_g_prior *prior, size_t k, double q)
{
    if (prior->kind == VS_G_EMPIRICAL_BAYES)
        return fmax((1 - q) / (double)k / (q / statistic_scale(prior, k)) - 1, 0);
    return prior->kind == VS_G_FIXED ? prior->g : INFINITY;
}

static double point_log_bf(const vs_g_prior *prior, size_t k, int power, double q)
{
    if (prior->kind == VS_G_CRITERION) {
        const double deviance =
            prior->is_test_based ? vs_deviance_of_q(q) : -(double)prior->n * log(q);
        return power > 0 ? -INFINITY : (deviance - (double)k * prior->penalty) / 2;
    }
    const double g = point_g(prior, k, q);
    const double for_power = power > 0 ? power * log1p(g) : 0;
    if (prior->is_test_based)
        return (vs_deviance_of_q(q) * g / (1 + g) - (double)k * log1p(g)) / 2 - for_power;
    const double gain = residual_degrees(prior, k) * log1p(g * (1 - q) / (1 + g * q));
    return (gain - (double)k * log1p(g * q)) / 2 - for_power;
}

/* With a density that falls as g^(-3/2), the integrand peaks where 1 + g is near the model's F
 * statistic, or else just above the prior's lower end. */
static vs_integral integral_of(const vs_g_prior *prior, vs_g_mixture *mixture)
{
    const vs_g_density *density = &mixture->density;
    const double q = mixture->q[VS_INTEGRALS / 2];
    const double shape = mixture->half_k + 0.5;
    const double f = mixture->half_residual * (1 - q) / (shape * q);
    const double centre =
        log(fmax(f - 1 - density->lower, 0) + (1 + density->lower + density->barrier) / shape);
    const bool far = density->table || mixture->half_k == 0;
    return (vs_integral){
        .log_integrand = VS_DISPATCH(prior->isa, vs_g_mixture_integrand),
        .data = mixture,
        .low = far ? -VS_DENSITY_REACH
                   : fmin(centre, log(density->shift + density->barrier + density->lower)) -
                         TAIL_LENGTH,
        .high =
            far ? VS_DENSITY_REACH : fmax(centre, log(fmax(1 / q, density->shift))) + TAIL_LENGTH,
        .centre = centre,
        .width = fmin(2.5, 8 / sqrt(shape)),
        .breaks = density->table ? density->table->breaks : NULL,
        .break_count = density->table ? density->table->break_count : 0};
}

static vs_g_mixture mixture_of(const vs_g_prior *prior, size_t k, int power, const double *q)
{
    return (vs_g_mixture){.density = density_of(prior, k),
                          .half_residual = statistic_scale(prior, k) / 2,
                          .half_k = (double)k / 2,
                          .power = power,
                          .q = q,
                          .is_test_based = prior->is_test_based};
}

void vs_log_bayes_factors(const vs_g_prior *prior, size_t k, int power, const double *q,
                          double *log_bf)
{
    if (k > 0 && k <= prior->max_columns && is_mixture(prior)) {
        vs_g_mixture mixture = mixture_of(prior, k, power, q);
        const vs_integral integral = integral_of(prior, &mixture);
        VS_DISPATCH(prior->isa, vs_integrate)(&integral, log_bf);
        for (size_t j = 0; prior->is_test_based && j < VS_INTEGRALS; j++)
            log_bf[j] += vs_deviance_of_q(q[j]) / 2;
        return;
    }
    for (size_t j = 0; j < VS_INTEGRALS; j++)
        log_bf[j] = k == 0                   ? 0
                    : k > prior->max_columns ? -INFINITY
                                             : point_log_bf(prior, k, power, q[j]);
}

static void repeat(double q, double *copies)
{
    for (size_t j = 0; j < VS_INTEGRALS; j++)
        copies[j] = q;
}

double vs_log_bayes_factor(const vs_g_prior *prior, size_t k, int power, double q)
{
    double copies[VS_INTEGRALS];
    double log_bf[VS_INTEGRALS];
    repeat(q, copies);
    vs_log_bayes_factors(prior, k, power, copies, log_bf);
    return log_bf[0];
}

/* Systematic sampling: draw i is the node at which the running mass passes (i + offset) / count. */
typedef struct {
    vs_g_mixture mixture;
    double log_total, passed, offset;
    size_t drawn, count;
    double *g;
} sampler;

static void take_draws(void *data, double t, double log_mass)
{
    sampler *self = data;
    self->passed += (double)self->count * exp(log_mass - self->log_total);
    while (self->drawn < self->count && (double)self->drawn + self->offset < self->passed)
        self->g[self->drawn++] = self->mixture.density.lower + exp(t);
}

static void draw_mixture(const vs_g_prior *prior, vs_g_mixture mixture, vs_random *random,
                         size_t count, double *g)
{
    sampler self = {
        .mixture = mixture, .offset = vs_random_uniform(random), .count = count, .g = g};
    vs_integral integral = integral_of(prior, &self.mixture);
    double log_total[VS_INTEGRALS];
    VS_DISPATCH(prior->isa, vs_integrate)(&integral, log_total);
    self.log_total = log_total[0];
    integral.visit = take_draws;
    VS_DISPATCH(prior->isa, vs_integrate)(&integral, log_total);
    for (; self.drawn < count; self.drawn++) /* rounding can leave the last one out */
        g[self.drawn] = mixture.density.lower + exp(integral.centre);
    for (size_t i = count; i > 1; i--) {
        const size_t other = vs_random_below(random, i);
        const double kept = g[i - 1];
        g[i - 1] = g[other];
        g[other] = kept;
    }
}

typedef struct {
    vs_g_mixture mixture;
    vs_g_visitor *visit;
    void *data;
} guide;

static void show_node(void *data, double t, double log_mass)
{
    const guide *self = data;
    self->visit(self->data, self->mixture.density.lower + exp(t), log_mass);
}

void vs_visit_posterior_g(const vs_g_prior *prior, size_t k, double q, vs_g_visitor *visit,
                          void *data)
{
    if (!is_mixture(prior)) {
        visit(data, point_g(prior, k, q), 0);
        return;
    }
    double copies[VS_INTEGRALS];
    double log_total[VS_INTEGRALS];
    repeat(q, copies);
    guide self = {mixture_of(prior, k, 0, copies), visit, data};
    vs_integral integral = integral_of(prior, &self.mixture);
    integral.visit = show_node;
    VS_DISPATCH(prior->isa, vs_integrate)(&integral, log_total);
}

double vs_draw_prior_g(const vs_g_prior *prior, size_t k, vs_random *random)
{
    double g = prior->g;
    double copies[VS_INTEGRALS];
    repeat(1, copies);
    if (is_mixture(prior))
        draw_mixture(prior, (vs_g_mixture){.density = density_of(prior, k), .q = copies}, random, 1,
                     &g);
    return g;
}
