/* Credible sets (Wang, Sarkar, Carbonetto and Stephens, 2020): small sets of correlated terms, each
 * of which very probably holds a term of the model.
 *
 * A set grows from a *lead*, the most probable term left. Each step adds the term that covers most
 * of the posterior not yet covered, among those that keep the purity. No term is in two sets,
 * and near copies that make a set by themselves are kept for it. */
#ifndef VS_MODEL_CREDIBLE_H
#define VS_MODEL_CREDIBLE_H

#include "model/problem.h"
#include "model/set.h"

typedef struct {
    vs_model_set sample; /* of the posterior; its weights sum to 1 */

    /* By term. These are more accurate than the sample's own, so they give the lead's share of a
     * set's coverage, and their sum bounds it. */
    const double *inclusion;
    vs_model ranked; /* all the terms, the most probable first */

    double coverage; /* the least probability that the model holds a member */
    double purity;   /* the least correlation of two members (model/correlation.h) */
} vs_credible_request;

typedef struct {
    vs_model_set members; /* each set's terms in the order they joined, weighted by its coverage */
    double *purity;       /* by set */
} vs_credible_sets;

/* The sets come in the order of their leads. Their memory belongs to the job. */
vs_status vs_find_credible_sets(vs_job *job, const vs_problem *problem,
                                const vs_credible_request *request, vs_credible_sets *sets);

#endif
