/* The integrand of a mixture over g, in t = log(g - lower). For prior/g_prior.c alone. */
#ifndef VS_PRIOR_G_MIXTURE_H
#define VS_PRIOR_G_MIXTURE_H

#include "prior/g_prior.h"

/* Every built-in prior has the log density, in t,
 *     constant + slope t - decay log(g + shift) - barrier / g. */
typedef struct {
    double lower, constant, slope, decay, shift, barrier;
    const vs_density *table; /* replaces the formula */
} vs_g_density;

/* The likelihood is ((1 + g) / (1 + gQ))^half_residual (1 + gQ)^-half_k (1 + g)^-power. In this
 * form no two large logarithms cancel, whether k is near 0 or near N. A test-based one is
 * e^(-z / (2 (1 + g))) (1 + g)^(-half_k - power), which leaves out the large factor e^(z / 2). */
typedef struct {
    vs_g_density density;
    double half_residual, half_k, power;
    const double *q; /* VS_INTEGRALS of them */
    bool is_test_based;
} vs_g_mixture;

/* A vs_integral's log_integrand, whose data start with a vs_g_mixture. */
VS_DECLARE_PER_ISA(void, vs_g_mixture_integrand,
                   (void *mixture, const double *t, double *log_value));

#endif
