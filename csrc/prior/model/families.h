/* Model priors with closed forms. Each fills log_mass[0..d] with the log mass of one model of each
 * size among d terms. Equation numbers are those of Villa and Lee (2019). */
#ifndef VS_PRIOR_MODEL_FAMILIES_H
#define VS_PRIOR_MODEL_FAMILIES_H

#include "base/job.h"

/* The loss-based prior (eq. 12). Every Bernoulli prior is one, with c = log((1 - omega) / omega).
 */
vs_status vs_loss_prior(vs_job *job, double c, size_t d, double *log_mass);

/* Its mixture over a Generalised Beta (eq. 17), for any positive p and q. */
vs_status vs_generalised_beta_prior(vs_job *job, double p, double q, size_t d, double *log_mass);

/* The Beta-Binomial prior (eq. 6). */
vs_status vs_beta_binomial_prior(vs_job *job, double a, double b, size_t d, double *log_mass);

#endif
