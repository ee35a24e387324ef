/* Coefficient priors whose Bayes factor depends on a model only through its number of columns k
 * and Q = RSS / RSS(null): Zellner's g-prior, its mixtures over g, and BIC and AIC.
 *
 * Given g, B(g) = (1 + g)^((N - k) / 2) (1 + gQ)^(-N / 2), with N = n - k0.
 *
 * Other likelihoods have test-based Bayes factors (Johnson, 2008; Held, Sabanes Bove and
 * Gravestock, 2015), in the model's deviance z: B(g) = (1 + g)^(-k / 2) exp(z g / (2 (1 + g))).
 * There Q stands for 1 / (1 + z), which also falls from 1 as the fit improves. */
#ifndef VS_PRIOR_G_PRIOR_H
#define VS_PRIOR_G_PRIOR_H

#include "base/random.h"
#include "math/density.h"
#include "math/quadrature.h"

typedef enum {
    VS_G_FIXED,
    VS_G_EMPIRICAL_BAYES,
    VS_G_CRITERION, /* BIC or AIC */
    VS_G_ROBUST,
    VS_G_HYPER, /* hyper-g, with scale 1, and hyper-g/n, with scale n */
    VS_G_ZELLNER_SIOW,
    VS_G_INTRINSIC,
    VS_G_TABULATED
} vs_g_kind;

typedef struct {
    vs_g_kind kind;
    vs_isa isa;
    bool is_test_based;
    size_t n, k0;       /* rows (or trials, or events), and columns of the null model */
    size_t max_columns; /* larger models have no mass; below n - k0 unless test-based */
    double g;           /* fixed */
    double penalty;     /* criterion: per column */
    double a, b, rho;   /* robust, where a rho of 0 stands for 1 / (k + k0); `a` also for hyper */
    double scale;       /* hyper, Zellner-Siow */
    const vs_density *densities; /* tabulated: for k = 1, 2, ...; the last serves all larger k */
    size_t density_count;
    bool degrees_ignore_rank; /* criterion, in a fit saved in format 1: estimates keep N degrees */
} vs_g_prior;

static inline double vs_q_of_deviance(double z)
{
    return 1 / (1 + z);
}

static inline double vs_deviance_of_q(double q)
{
    return (1 - q) / q;
}

/* log of the integral of B(g) (1 + g)^-power p(g), at VS_INTEGRALS values of Q in (0, 1]. It is
 * quickest when they lie within a factor of 2 or so. Power 0 gives the Bayes factor; its ratios to
 * powers 1 and 2 are the posterior moments of 1 / (1 + g), the shrinkage towards zero. */
void vs_log_bayes_factors(const vs_g_prior *prior, size_t k, int power, const double *q,
                          double *log_bf);

/* The same at one Q. */
double vs_log_bayes_factor(const vs_g_prior *prior, size_t k, int power, double q);

/* Shows `visit` the posterior of g in a model with 1 <= k <= max_columns, as the nodes of a rule
 * that integrates smooth functions of g to 1e-12, each with the log of its mass before that is
 * normalised. Under BIC and AIC g is infinite. */
typedef void vs_g_visitor(void *data, double g, double log_mass);
void vs_visit_posterior_g(const vs_g_prior *prior, size_t k, double q, vs_g_visitor *visit,
                          void *data);

/* One draw from the prior itself, which empirical Bayes, BIC and AIC do not have. */
double vs_draw_prior_g(const vs_g_prior *prior, size_t k, vs_random *random);

#endif
