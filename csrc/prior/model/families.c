/* The mixtures are built from ratios of neighbouring masses, which are exact to rounding however
 * large the parameters are. Differences of log-betas are not. */
#include "prior/model/families.h"

#include "math/special.h"
#include "prior/model/sizes.h"

vs_status vs_loss_prior(vs_job *job, double c, size_t d, double *log_mass)
{
    const double log_in = -vs_log1p_exp(c);
    const double log_out = -vs_log1p_exp(-c);
    for (size_t k = 0; k <= d; k++) {
        log_mass[k] = (double)k * log_in + (double)(d - k) * log_out;
        VS_TRY(vs_poll_at_size(job, k));
    }
    return VS_OK;
}

/* log E[u^d] for u ~ Beta(a, b). */
static vs_status log_beta_moment(vs_job *job, double a, double b, size_t d, vs_running_sum *moment)
{
    for (size_t i = 0; i < d; i++) {
        vs_running_add(moment, -log1p(b / (a + (double)i)));
        VS_TRY(vs_poll_at_size(job, i));
    }
    return VS_OK;
}

/* Eq. 18 alternates in sign and cancels. Instead, the derivative of
 * w^(k + p) (1 - w)^(d - k - 1) (1 - 2w)^q integrates to zero over (0, 1/2), so the masses obey
 *
 *     (k + p) (m[k] - m[k + 1]) = (d - k - 1) (m[k + 1] - m[k + 2]) + 2q m[k + 1].
 *
 * Run down from the full model, this adds only positive terms. */
vs_status vs_generalised_beta_prior(vs_job *job, double p, double q, size_t d, double *log_mass)
{
    vs_running_sum mass = {0};
    VS_TRY(log_beta_moment(job, p, q, d, &mass));
    log_mass[d] = vs_running_add(&mass, -(double)d * M_LN2);
    double excess = 0; /* m[k] / m[k + 1] - 1 */
    for (size_t k = d; k-- > 0;) {
        excess = ((double)(d - k - 1) * (excess / (1 + excess)) + 2 * q) / ((double)k + p);
        log_mass[k] = vs_running_add(&mass, log1p(excess));
        VS_TRY(vs_poll_at_size(job, k));
    }
    return VS_OK;
}

vs_status vs_beta_binomial_prior(vs_job *job, double a, double b, size_t d, double *log_mass)
{
    vs_running_sum mass = {0};
    VS_TRY(log_beta_moment(job, b, a, d, &mass));
    log_mass[0] = vs_running_add(&mass, 0);
    for (size_t k = 0; k < d; k++) {
        log_mass[k + 1] = vs_running_add(&mass, log((a + (double)k) / (b + (double)(d - k - 1))));
        VS_TRY(vs_poll_at_size(job, k));
    }
    return VS_OK;
}
