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

static vs_status factorise(vs_model_fit *fit, const size_t *terms, size_t size)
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
    return VS_OK;
}

/* Whether a term that adds no rank to the whole model adds none to what is left without its
 * children either. How much of a parent its children span depends on their reference levels, so
 * only this counts. */
static vs_status is_redundant_parent(vs_model_fit *fit, const size_t *terms, size_t size,
                                     size_t parent, bool *redundant)
{
    const vs_problem *problem = fit->problem;
    if (!fit->smaller) {
        fit->smaller = VS_NEW(fit->job, vs_model_fit, 1);
        fit->smaller_terms = VS_NEW(fit->job, size_t, problem->terms);
        VS_TRY(vs_job_status(fit->job));
        *fit->smaller = (vs_model_fit){.job = fit->job, .problem = problem};
    }
    size_t kept = 0;
    fit->smaller_terms[kept++] = parent;
    for (size_t i = 0; i < size; i++)
        if (terms[i] != parent && !vs_is_parent_of(&problem->heredity, parent, terms[i]))
            fit->smaller_terms[kept++] = terms[i];
    if (kept == size)
        return VS_OK;
    VS_TRY(factorise(fit->smaller, fit->smaller_terms, kept));
    return vs_adds_no_rank(fit->smaller, 0, vs_term_width(problem, parent), redundant);
}

static vs_status find_redundant_term(vs_model_fit *fit, const size_t *terms, size_t size)
{
    fit->singular = false;
    for (size_t i = 0, first = 0; i < size && !fit->singular; i++) {
        const size_t width = vs_term_width(fit->problem, terms[i]);
        VS_TRY(vs_adds_no_rank(fit, first, width, &fit->singular));
        if (fit->singular && vs_may_overlap(fit->problem, terms[i]))
            VS_TRY(is_redundant_parent(fit, terms, size, terms[i], &fit->singular));
        first += width;
    }
    return VS_OK;
}

vs_status vs_fit_model(vs_model_fit *fit, const size_t *terms, size_t size)
{
    VS_TRY(factorise(fit, terms, size));
    fit->singular = fit->rank < fit->count;
    if (fit->singular && fit->problem->may_overlap && fit->rank <= fit->problem->max_columns)
        return find_redundant_term(fit, terms, size);
    return VS_OK;
}
