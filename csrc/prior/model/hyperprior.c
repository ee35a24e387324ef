/* The mass of a model is an integral over t = log c, where a density that is infinite at c = 0 is
 * tame. As a function of k it is a Laplace transform, so its log is smooth: over a long run of
 * sizes we integrate only at Chebyshev nodes, and interpolate. */
#include "prior/model/hyperprior.h"

#include <float.h>

#include "math/chebyshev.h"
#include "math/matrix.h"
#include "math/quadrature.h"
#include "math/special.h"
#include "prior/model/sizes.h"

_Static_assert((int)VS_INTEGRALS == (int)VS_CHEBYSHEV_TERMS, "one integral for each node");

enum { SHARED_PANELS = 600 };

static const double TOLERANCE = 2e-12;

typedef struct {
    vs_job *job;
    const vs_density *density; /* NULL for the Gamma */
    double shape, log_mean;
    vs_integral integral;
    size_t d;
    double sizes[VS_INTEGRALS]; /* those being integrated; not always whole */
    size_t panels_left;         /* once there are none, the integrand is zero and the work ends */
    double *log_mass;
} mixing;

/* Up to a constant. The Gamma's is written about its mode, so that large shapes do not cancel. */
static double log_hyperprior(const mixing *self, double t)
{
    if (self->density)
        return vs_log_density_at(self->density, t);
    return self->shape * (t - self->log_mean - expm1(t - self->log_mean));
}

static void integrand(void *data, const double *t, double *log_value)
{
    mixing *self = data;
    if (self->panels_left == 0) {
        for (size_t i = 0; i < (size_t)VS_PANEL_NODES * VS_INTEGRALS; i++)
            log_value[i] = -INFINITY;
        return;
    }
    self->panels_left--;
    for (size_t i = 0; i < VS_PANEL_NODES; i++) {
        const double c = exp(t[i]);
        const double null_model = log_hyperprior(self, t[i]) - (double)self->d * log1p(exp(-c));
        for (size_t j = 0; j < VS_INTEGRALS; j++)
            log_value[i * VS_INTEGRALS + j] = null_model - c * self->sizes[j];
    }
}

/* Sizes share their nodes while their peaks lie together. Peaks far apart would use up the
 * integrator's splits on each other's slopes, so then each size is integrated by itself. */
static vs_status integrate(mixing *self, double *log_mass)
{
    self->panels_left = SHARED_PANELS + vs_least(self->integral.break_count, SHARED_PANELS);
    VS_DISPATCH(self->job->isa, vs_integrate)(&self->integral, log_mass);
    for (size_t j = 0; j < VS_INTEGRALS && self->panels_left == 0; j++) {
        mixing alone = *self;
        alone.integral.data = &alone;
        alone.panels_left = SIZE_MAX;
        for (size_t lane = 0; lane < VS_INTEGRALS; lane++)
            alone.sizes[lane] = self->sizes[j];
        double copies[VS_INTEGRALS];
        VS_DISPATCH(self->job->isa, vs_integrate)(&alone.integral, copies);
        log_mass[j] = copies[0];
        VS_TRY(vs_poll(self->job));
    }
    return vs_poll(self->job);
}

static vs_status fill_directly(mixing *self, size_t low, size_t high)
{
    double values[VS_INTEGRALS];
    for (size_t j = 0; j < VS_INTEGRALS; j++)
        self->sizes[j] = (double)(low + j < high ? low + j : high);
    VS_TRY(integrate(self, values));
    for (size_t k = low; k <= high; k++)
        self->log_mass[k] = values[k - low];
    return VS_OK;
}

static vs_status fill_sizes(mixing *self, size_t low, size_t high)
{
    if (high - low < VS_INTEGRALS)
        return fill_directly(self, low, high);

    /* The outermost nodes sit on the end sizes, so that no bend can hide beyond them. */
    const double start = vs_chebyshev_node(0);
    const double step = -2 * start / (double)(high - low);
    double values[VS_INTEGRALS];
    double series[VS_CHEBYSHEV_TERMS];
    for (int j = 0; j < VS_INTEGRALS; j++)
        self->sizes[j] = (double)low + (vs_chebyshev_node(j) - start) / step;
    VS_TRY(integrate(self, values));
    /* Masses fall as k grows, so the first has the least rounding to hide an error in. */
    const double offset = values[0];
    for (size_t j = 0; j < VS_INTEGRALS; j++)
        values[j] -= offset;
    if (vs_chebyshev_fit(values, series) > TOLERANCE + 8 * DBL_EPSILON * fabs(offset)) {
        const size_t middle = low + (high - low) / 2;
        VS_TRY(fill_sizes(self, low, middle));
        return fill_sizes(self, middle + 1, high);
    }
    for (size_t k = low; k <= high; k++) {
        const double x = start + step * (double)(k - low);
        double value = 0;
        VS_CHEBYSHEV_SUM(double, series, x, value);
        self->log_mass[k] = offset + value;
        VS_TRY(vs_poll_at_size(self->job, k));
    }
    return VS_OK;
}

static vs_status mix(mixing *self, double *log_mass)
{
    self->integral.log_integrand = integrand;
    self->integral.data = self;
    self->log_mass = log_mass;
    VS_TRY(fill_sizes(self, 0, self->d));
    return vs_truncate_sizes(self->job, self->d, self->d, log_mass); /* supplies the constant */
}

vs_status vs_gamma_hyperprior(vs_job *job, double shape, double rate, size_t d, double *log_mass)
{
    mixing self = {.job = job, .shape = shape, .log_mean = log(shape / rate), .d = d};
    /* The full model draws c down, as a rate larger by d would; the null model draws it up, until
     * d e^-c is small. */
    self.integral.low = log(shape / (rate + (double)d)) - 2 - 50 / shape;
    self.integral.high = log(100 * (shape + 1) / rate + 1000);
    self.integral.centre = log((shape + 1) / rate);
    self.integral.width = 4 / sqrt(shape + 1);
    return mix(&self, log_mass);
}

vs_status vs_tabulated_hyperprior(vs_job *job, const vs_density *density, size_t d,
                                  double *log_mass)
{
    mixing self = {.job = job, .density = density, .d = d};
    self.integral = (vs_integral){.low = -VS_DENSITY_REACH,
                                  .high = VS_DENSITY_REACH,
                                  .width = 4,
                                  .breaks = density->breaks,
                                  .break_count = density->break_count};
    return mix(&self, log_mass);
}
