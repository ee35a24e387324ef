/* What every search is given. It never learns which named model prior it has.
 *
 * A model is a list of terms, and a term a run of columns. The model's *weight* is its Bayes factor
 * times e^-(its terms' costs). Its posterior mass is its weight times e^log_prior[its size]. */
#ifndef VS_SEARCH_PROBLEM_H
#define VS_SEARCH_PROBLEM_H

#include "math/matrix.h"
#include "prior/g_prior.h"

typedef struct {
    vs_matrix z;             /* packed: the candidate columns, then the response (data/reduce.h) */
    const double *min_pivot; /* by column (data/rank.h) */
    double q_floor;
    size_t n, k0;

    size_t terms;
    const size_t *first_column; /* terms + 1 of them */
    const size_t *first_parent; /* likewise, into `parents` */
    const size_t *parents;
    bool weak_heredity; /* a term needs any one of its parents, not all */

    const double *log_prior;       /* of one model, for sizes 0 to terms */
    const double *cost;            /* by term, or NULL */
    size_t max_terms, max_columns; /* no larger model has mass */

    const vs_g_prior *g_prior; /* NULL under FBF, which scores each model from its columns */
} vs_problem;

static inline size_t vs_term_width(const vs_problem *problem, size_t term)
{
    return problem->first_column[term + 1] - problem->first_column[term];
}

static inline double vs_term_cost(const vs_problem *problem, size_t term)
{
    return problem->cost ? problem->cost[term] : 0;
}

static inline size_t vs_response_column(const vs_problem *problem)
{
    return problem->z.columns - 1;
}

/* Whether heredity lets `term` stand beside the terms flagged in `present`. */
static inline bool vs_parents_allow(const vs_problem *problem, size_t term, const bool *present)
{
    const size_t first = problem->first_parent[term], end = problem->first_parent[term + 1];
    for (size_t i = first; i < end; i++)
        if (present[problem->parents[i]] == problem->weak_heredity)
            return problem->weak_heredity;
    return first == end || !problem->weak_heredity;
}

#endif
