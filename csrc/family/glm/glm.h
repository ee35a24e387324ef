/* The binomial, Poisson, negative binomial and Cox likelihoods, under test-based Bayes factors
 * (prior/g_prior.h). Those depend on a model only through its rank and its *deviance*: twice its
 * gain in maximised log likelihood over the null model.
 *
 * The problem's z is the reduction of the null model's working problem (family/glm/null_model.h).
 * It settles ranks, overlaps and the order of the search. Every score comes from the rows. */
#ifndef VS_FAMILY_GLM_GLM_H
#define VS_FAMILY_GLM_GLM_H

#include "data/reduce.h"
#include "family/family.h"
#include "family/glm/rows.h"
#include "prior/g_prior.h"

typedef struct {
    vs_observations observed;
    vs_standard_columns columns;
    const vs_reduction *reduction; /* that they were standardised by; z and rank are not read */
    size_t fixed;                  /* columns of the design */
    const vs_g_prior *prior;
} vs_glm_source;

/* Fits the null model. The prior and the columns must outlive the family. NULL when the job has
 * failed. */
const vs_family *vs_glm_family(vs_job *job, const vs_glm_source *source);

#endif
