/* Normal errors, under the coefficient priors whose Bayes factor depends on a model only through
 * its rank and Q (prior/g_prior.h). */
#ifndef VS_FAMILY_GAUSSIAN_GAUSSIAN_H
#define VS_FAMILY_GAUSSIAN_GAUSSIAN_H

#include "family/family.h"
#include "prior/g_prior.h"

/* The prior must outlive the family. NULL when the job has failed. */
const vs_family *vs_gaussian_family(vs_job *job, const vs_g_prior *prior);

#endif
