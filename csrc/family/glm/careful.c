#include "family/glm/careful.h"

#include <math.h>
#include <string.h>

#include "family/glm/products.h"
#include "math/cholesky.h"

enum { MOST_ROUNDS = 40 };

static vs_status fail_to_converge(vs_job *job)
{
    return vs_fail(job, "the likelihood of one model could not be maximised; look for extreme "
                        "values among the predictors and the offset");
}

static vs_status copy_start(vs_job *job, size_t rows, const vs_iterate *start, vs_careful_fit *fit)
{
    const size_t count = start->count;
    if (count >= fit->room) {
        vs_free(job, fit->columns.data);
        vs_free(job, fit->transform.data);
        fit->room = count + count / 4 + 2;
        fit->columns.data = vs_alloc(job, fit->room, rows * sizeof(double));
        fit->transform.data = vs_alloc(job, fit->room, fit->room * sizeof(double));
    }
    VS_TRY(vs_iterate_reserve(job, &fit->iterate, count));
    VS_TRY(vs_job_status(job));
    fit->columns = vs_packed(fit->columns.data, rows, count);
    fit->transform = vs_packed(fit->transform.data, count, count);
    memset(fit->transform.data, 0, count * count * sizeof(double));

    vs_iterate *iterate = &fit->iterate;
    iterate->count = count;
    iterate->watched = count;
    iterate->dispersion = start->dispersion;
    for (size_t j = 0; j < count; j++) {
        iterate->columns[j] = start->columns[j];
        iterate->extent[j] = start->extent[j];
        iterate->coefficients[j] = start->coefficients[j];
        *vs_at(fit->transform, j, j) = 1;
    }
    return VS_OK;
}

/* With the information as L D L', the columns X become X L'^-1 and the coefficients b become L' b.
 */
static vs_status orthogonalise(vs_job *job, vs_careful_fit *fit)
{
    vs_iterate *iterate = &fit->iterate;
    const size_t rows = fit->columns.rows;
    double *negated = iterate->work;
    VS_DISPATCH(job->isa, vs_factorise)(iterate);
    for (size_t j = 0; j < iterate->count; j++) {
        const double *multipliers = iterate->factor + vs_cholesky_start(j);
        for (size_t i = 0; i < j; i++) {
            negated[i] = -multipliers[i];
            iterate->coefficients[i] += multipliers[i] * iterate->coefficients[j];
            for (size_t row = 0; row <= i; row++)
                *vs_at(fit->transform, row, j) -= multipliers[i] * *vs_at(fit->transform, row, i);
        }
        double *column = vs_at(fit->columns, 0, j);
        const vs_column_list earlier = {iterate->columns, j};
        VS_DISPATCH(job->isa, vs_combine_columns)
        (earlier, negated, iterate->columns[j], rows, column);
        iterate->columns[j] = column;
        iterate->extent[j] = vs_extent_of(column, rows);
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

vs_status vs_fit_carefully(vs_solver *solver, const vs_iterate *start, vs_careful_fit *fit)
{
    vs_job *job = solver->at.job;
    VS_TRY(copy_start(job, solver->at.rows->count, start, fit));
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        vs_newton_outcome outcome = VS_STALLED;
        VS_TRY(VS_DISPATCH(job->isa, vs_survey)(solver, &fit->iterate));
        VS_TRY(VS_DISPATCH(job->isa, vs_maximise)(solver, &fit->iterate, &outcome));
        if (outcome == VS_CONVERGED)
            return VS_OK;
        VS_TRY(orthogonalise(job, fit));
    }
    return fail_to_converge(job);
}

void vs_careful_coefficients(const vs_careful_fit *fit, double *coefficients)
{
    const vs_iterate *iterate = &fit->iterate;
    for (size_t i = 0; i < iterate->count; i++) {
        coefficients[i] = 0;
        for (size_t j = i; j < iterate->count; j++)
            coefficients[i] +=
                *vs_at(fit->transform, i, j) * (iterate->coefficients[j] + iterate->step[j]);
    }
}

vs_status vs_find_least_loss(vs_solver *solver, vs_iterate *iterate, vs_careful_fit *spare,
                             double *loss)
{
    vs_newton_outcome outcome = VS_STALLED;
    VS_TRY(VS_DISPATCH(solver->at.job->isa, vs_maximise)(solver, iterate, &outcome));
    *loss = iterate->least_loss;
    if (outcome == VS_CONVERGED)
        return VS_OK;

    /* Larger models must not inherit a factor with a raised pivot. */
    iterate->factored = 0;
    VS_TRY(vs_fit_carefully(solver, iterate, spare));
    *loss = spare->iterate.least_loss;
    return VS_OK;
}

vs_status vs_settle(vs_solver *solver, vs_iterate *iterate)
{
    const vs_isa isa = solver->at.job->isa;
    for (size_t j = 0; j < iterate->count; j++) {
        iterate->coefficients[j] += iterate->step[j];
        iterate->step[j] = 0;
    }
    iterate->dispersion += iterate->dispersion_step;
    iterate->dispersion_step = 0;
    VS_TRY(VS_DISPATCH(isa, vs_survey)(solver, iterate));
    VS_DISPATCH(isa, vs_factorise)(iterate);
    return VS_OK;
}

vs_status vs_find_mode(vs_solver *solver, const double *penalty, vs_iterate *iterate)
{
    vs_job *job = solver->at.job;
    vs_newton_outcome outcome = VS_STALLED;
    solver->penalty = penalty;
    for (size_t round = 0; round < MOST_ROUNDS && outcome != VS_CONVERGED; round++) {
        VS_TRY(VS_DISPATCH(job->isa, vs_survey)(solver, iterate));
        VS_TRY(VS_DISPATCH(job->isa, vs_maximise)(solver, iterate, &outcome));
    }
    VS_TRY(outcome == VS_CONVERGED ? vs_settle(solver, iterate) : fail_to_converge(job));
    solver->penalty = NULL;
    return VS_OK;
}
