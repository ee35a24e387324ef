#include "model/least_squares.h"

#include <math.h>
#include <string.h>

#include "math/householder.h"
#include "model/overlap.h"

static vs_status gather_columns(vs_model_fit *fit, const size_t *terms, size_t size)
{
    const vs_problem *problem = fit->problem;
    const size_t rows = problem->z.rows;
    const vs_model model = {(size_t *)terms, size};
    fit->count = vs_model_width(problem, model);
    if (fit->count >= fit->room) {
        vs_free(fit->job, fit->columns);
        vs_free(fit->job, fit->r.data);
        fit->room = fit->count + fit->count / 2 + 8;
        fit->columns = VS_NEW(fit->job, size_t, 2 * fit->room);
        fit->r.data = vs_alloc(fit->job, fit->room, rows * sizeof(double));
        VS_TRY(vs_job_status(fit->job));
        fit->basis = fit->columns + fit->room;
    }
    fit->r = vs_packed(fit->r.data, rows, fit->count + 1);
    vs_list_columns(problem, model, fit->columns);
    fit->columns[fit->count] = vs_response_column(problem);
    for (size_t j = 0; j <= fit->count; j++)
        memcpy(vs_at(fit->r, 0, j), vs_at(problem->z, 0, fit->columns[j]), rows * sizeof(double));
    return VS_OK;
}

static vs_status find_redundant_term(vs_model_fit *fit, const size_t *terms, size_t size)
{
    fit->singular = false;
    for (size_t i = 0, first = 0; i < size && !fit->singular; i++) {
        const size_t width = vs_term_width(fit->problem, terms[i]);
        VS_TRY(vs_is_redundant(fit, first, width, &fit->singular));
        first += width;
    }
    return VS_OK;
}

vs_status vs_fit_model(vs_model_fit *fit, const size_t *terms, size_t size)
{
    const vs_problem *problem = fit->problem;
    VS_TRY(gather_columns(fit, terms, size));
    fit->rank = 0;
    for (size_t j = 0; j < fit->count; j++) {
        if (vs_square_below(fit->r, fit->rank, j) <= problem->min_pivot[fit->columns[j]])
            continue;
        VS_TRY(vs_reflect(fit->job, fit->r, fit->rank, j));
        fit->basis[fit->rank++] = j;
    }
    const double residual = fit->rank > 0 ? vs_square_below(fit->r, fit->rank, fit->count) : 1;
    fit->q = fmin(fmax(residual, problem->q_floor), 1);

    fit->singular = fit->rank < fit->count;
    if (fit->singular && problem->may_overlap && fit->rank <= problem->max_columns)
        return find_redundant_term(fit, terms, size);
    return VS_OK;
}
