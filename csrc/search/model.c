#include "search/model.h"

#include <math.h>
#include <string.h>

#include "math/householder.h"

static vs_status gather_columns(vs_model_fit *fit, const size_t *terms, size_t size)
{
    const vs_problem *problem = fit->problem;
    const size_t rows = problem->z.rows;
    fit->count = 0;
    for (size_t i = 0; i < size; i++)
        fit->count += vs_term_width(problem, terms[i]);
    if (fit->count >= fit->room) {
        vs_free(fit->job, fit->columns);
        vs_free(fit->job, fit->r.data);
        fit->room = fit->count + fit->count / 2 + 8;
        fit->columns = VS_NEW(fit->job, size_t, fit->room);
        fit->r.data = vs_alloc(fit->job, fit->room, rows * sizeof(double));
        VS_TRY(vs_job_status(fit->job));
    }
    fit->r = vs_packed(fit->r.data, rows, fit->count + 1);
    size_t *next = fit->columns;
    for (size_t i = 0; i < size; i++)
        for (size_t j = problem->first_column[terms[i]]; j < problem->first_column[terms[i] + 1];
             j++)
            *next++ = j;
    *next = vs_response_column(problem);
    for (size_t j = 0; j <= fit->count; j++)
        memcpy(vs_at(fit->r, 0, j), vs_at(problem->z, 0, fit->columns[j]), rows * sizeof(double));
    return VS_OK;
}

vs_status vs_fit_model(vs_model_fit *fit, const size_t *terms, size_t size)
{
    VS_TRY(gather_columns(fit, terms, size));
    fit->rank = 0;
    for (size_t j = 0; j < fit->count; j++)
        if (vs_square_below(fit->r, fit->rank, j) > fit->problem->min_pivot[fit->columns[j]])
            VS_TRY(vs_reflect(fit->job, fit->r, fit->rank++, j));
    const double residual = fit->rank > 0 ? vs_square_below(fit->r, fit->rank, fit->count) : 1;
    fit->q = fmin(fmax(residual, fit->problem->q_floor), 1);
    return VS_OK;
}

static vs_status fbf_log_bf(const vs_model_fit *fit, double *log_bf)
{
    const vs_fbf_data data = vs_fbf_data_of(fit->problem);
    *log_bf = -INFINITY;
    if (fit->rank < vs_least(fit->count, data.degrees))
        return VS_OK;
    vs_fbf_model model;
    VS_TRY(vs_fbf_measure(fit->job, &data, fit->columns, fit->count, &model));
    *log_bf = vs_fbf_log_bf(&model);
    return VS_OK;
}

vs_status vs_model_log_bf(vs_model_fit *fit, double *log_bf)
{
    if (!fit->problem->g_prior)
        return fbf_log_bf(fit, log_bf);
    *log_bf = fit->rank < fit->count
                  ? -INFINITY
                  : vs_log_bayes_factor(fit->problem->g_prior, fit->count, 0, fit->q);
    return VS_OK;
}

bool vs_model_is_legal(const vs_problem *problem, const size_t *terms, size_t size, bool *present)
{
    bool legal = true;
    for (size_t i = 0; i < size; i++)
        present[terms[i]] = true;
    for (size_t i = 0; i < size; i++)
        legal = legal && vs_parents_allow(problem, terms[i], present);
    for (size_t i = 0; i < size; i++)
        present[terms[i]] = false;
    return legal;
}
