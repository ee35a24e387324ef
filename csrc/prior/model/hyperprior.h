/* The loss-based prior mixed over a density on c. Each function fills log_mass[0..d] with the log
 * mass of one model of each size. */
#ifndef VS_PRIOR_MODEL_HYPERPRIOR_H
#define VS_PRIOR_MODEL_HYPERPRIOR_H

#include "math/density.h"

vs_status vs_gamma_hyperprior(vs_job *job, double shape, double rate, size_t d, double *log_mass);

/* The table's t is log c. */
vs_status vs_tabulated_hyperprior(vs_job *job, const vs_density *density, size_t d,
                                  double *log_mass);

#endif
