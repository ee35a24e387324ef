/* Checks of one model at its maximum: whether it separates the rows, and whether counts vary about
 * it more than the family allows. */
#ifndef VS_FAMILY_GLM_ADEQUACY_H
#define VS_FAMILY_GLM_ADEQUACY_H

#include "family/family.h"
#include "family/glm/rows.h"

/* The rows whose dispersion is wanted. */
typedef struct {
    vs_likelihood_kind kind;   /* only the binomial and Poisson have one to test */
    size_t count;              /* as in the family's observations */
    const double *frequencies; /* the times that each occurs, or NULL for ones */
} vs_counted_rows;

typedef struct {
    bool is_separated;

    /* Pearson's statistic over its degrees of freedom, except that a row counts in proportion to
     * its variance where that is below 1. Otherwise one rare event would decide the sum. */
    double dispersion;

    /* A score statistic for that, which is about standard normal if the family is right, and 0 if
     * there is nothing to test. */
    double z;
} vs_adequacy;

/* The problem's family must be one of family/glm/glm.h. */
vs_status vs_check_adequacy(vs_job *job, const vs_problem *problem, vs_model model,
                            vs_counted_rows counted, vs_adequacy *adequacy);

#endif
