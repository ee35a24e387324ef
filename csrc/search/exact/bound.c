#include "search/exact/bound.h"

#include <math.h>

#include "math/linear.h"
#include "math/special.h"

/* Below this a bound on sums loses to that on single models nearly everywhere. */
static const double USEFUL_EIGENVALUE = 0.05;

static vs_status find_least_eigenvalue(vs_job *job, const vs_problem *problem, double *least)
{
    const size_t p = vs_response_column(problem);
    double *values = VS_NEW(job, double, p);
    VS_TRY(vs_job_status(job));
    *least = 0;
    if (p == 0 || p >= problem->z.rows)
        return VS_OK;
    VS_TRY(vs_singular_values(job, vs_packed(problem->z.data, problem->z.rows, p), values));
    const double eigenvalue = values[p - 1] * values[p - 1];
    *least = eigenvalue >= USEFUL_EIGENVALUE ? eigenvalue : 0;
    return VS_OK;
}

vs_status vs_bound_tables_start(vs_job *job, const vs_problem *problem, const vs_node *root,
                                vs_bound_tables *tables)
{
    const size_t stride = (problem->z.columns / VS_MAX_LANES + 2) * VS_MAX_LANES;
    *tables = (vs_bound_tables){.design = {.stride = stride, .narrowest_term = problem->z.columns},
                                .log_prior = VS_NEW(job, double, stride),
                                .log_count = VS_NEW(job, double, (root->free_terms + 1) * stride),
                                .place = VS_NEW(job, size_t, problem->terms)};
    VS_TRY(vs_job_status(job));
    for (size_t j = 0; j < stride; j++) {
        tables->log_prior[j] = j <= problem->max_terms ? problem->log_prior[j] : -INFINITY;
        tables->log_count[j] = j == 0 ? 0 : -INFINITY;
    }
    for (size_t m = 0; m < root->free_terms; m++) {
        const size_t term = root->free.terms[m];
        const size_t width = vs_term_width(problem, term);
        double *fewer = tables->log_count + m * stride;
        double *more = fewer + stride;
        for (size_t j = 1; j < stride; j++)
            more[j] = vs_log_add(fewer[j], fewer[j - 1] - vs_term_cost(problem, term));
        tables->place[term] = m;
        tables->design.widest_term =
            width > tables->design.widest_term ? width : tables->design.widest_term;
        tables->design.narrowest_term = vs_least(width, tables->design.narrowest_term);
        VS_TRY(vs_poll(job));
    }
    return find_least_eigenvalue(job, problem, &tables->design.least_eigenvalue);
}
