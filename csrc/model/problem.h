/* What every search is given. It never learns which named model prior it has, nor which likelihood.
 *
 * A model is a list of terms, and a term a run of columns. The model's *cost* is the sum of its
 * terms' costs, less its log mass under the prior by order, plus what dilution adds
 * (model/dilution.h). Its *weight* is its Bayes factor times e^-cost. Its posterior mass is its
 * weight times e^log_prior[its size]. */
#ifndef VS_MODEL_PROBLEM_H
#define VS_MODEL_PROBLEM_H

#include "math/matrix.h"
#include "model/by_order.h"
#include "model/model.h"

typedef struct {
    vs_matrix z;             /* packed: the candidate columns, then the response (data/reduce.h) */
    const double *min_pivot; /* by column (data/rank.h) */
    double q_floor;
    size_t n, k0;

    size_t terms;
    const size_t *first_column; /* terms + 1 of them */
    vs_heredity heredity;

    /* By term: it has several columns, or a child that has, and may share directions with other
     * terms. A model is then scored by its rank. NULL if every model needs full rank. */
    const bool *may_overlap;

    const double *log_prior;       /* of one model, for sizes 0 to terms */
    const double *cost;            /* by term, or NULL */
    const vs_by_order *by_order;   /* or NULL */
    double dilution;               /* the power of the determinant, or 0 */
    size_t max_terms, max_columns; /* no model of more terms, or of a higher rank, has mass */

    const struct vs_family *family; /* what gives a model its Bayes factor (family/family.h) */
} vs_problem;

static inline size_t vs_term_width(const vs_problem *problem, size_t term)
{
    return problem->first_column[term + 1] - problem->first_column[term];
}

static inline double vs_term_cost(const vs_problem *problem, size_t term)
{
    return problem->cost ? problem->cost[term] : 0;
}

static inline bool vs_is_diluted(const vs_problem *problem)
{
    return problem->dilution > 0;
}

static inline size_t vs_response_column(const vs_problem *problem)
{
    return problem->z.columns - 1;
}

static inline bool vs_may_overlap(const vs_problem *problem, size_t term)
{
    return problem->may_overlap && problem->may_overlap[term];
}

static inline bool vs_has_wide_terms(const vs_problem *problem)
{
    return vs_response_column(problem) > problem->terms;
}

/* Whether models may have more columns than the rows have degrees of freedom, and so any rank. */
static inline bool vs_allows_saturation(const vs_problem *problem)
{
    return problem->max_columns > problem->n - problem->k0;
}

/* False for a term whose columns are too constant for any model with mass to hold it. */
bool vs_can_enter(const vs_problem *problem, size_t term);

/* How many columns a model has, and which, in the order of its terms. */
size_t vs_model_width(const vs_problem *problem, vs_model model);
void vs_list_columns(const vs_problem *problem, vs_model model, size_t *columns);

/* As defined above but for dilution, or infinity if heredity forbids the model. `present` is
 * scratch: a flag for each term, all false. */
double vs_model_cost(const vs_problem *problem, const size_t *terms, size_t size, bool *present);

#endif
